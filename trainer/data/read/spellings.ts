/** Knows a text from its bytes. Making a string of it costs ten times as much. */

const MOST_SPELLINGS = 1 << 16;

/** What the texts seen so far in one column were stored as. */
export class Spellings {
  private readonly byHash = new Map<number, { readonly bytes: Uint8Array; readonly cell: number }>();

  /** NaN for a new text. */
  recall(bytes: Buffer, start: number, end: number): number {
    const known = this.byHash.get(hashOf(bytes, start, end));
    if (known?.bytes.length !== end - start) return Number.NaN;
    for (let at = start; at < end; at++) if (bytes[at] !== known.bytes[at - start]) return Number.NaN;
    return known.cell;
  }

  remember(bytes: Buffer, start: number, end: number, cell: number): void {
    if (this.byHash.size >= MOST_SPELLINGS) this.byHash.clear();
    this.byHash.set(hashOf(bytes, start, end), { bytes: Buffer.from(bytes.subarray(start, end)), cell });
  }
}

/** FNV-1a, cut to the integers that V8 keeps unboxed. */
function hashOf(bytes: Buffer, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
  return hash >> 2;
}
