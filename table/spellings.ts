/** Knows a text from its bytes. Making a string of it costs ten times as much. */

const MOST_SPELLINGS = 1 << 16;

/** What the texts seen so far stand for. */
export class Spellings<Meaning> {
  private readonly byHash = new Map<number, { readonly bytes: string; readonly meaning: Meaning }>();

  /** Undefined for a new text. */
  recall(bytes: Buffer, start: number, end: number): Meaning | undefined {
    const known = this.byHash.get(hashOf(bytes, start, end));
    if (known?.bytes.length !== end - start) return undefined;
    for (let at = start; at < end; at++) if (bytes[at] !== known.bytes.charCodeAt(at - start)) return undefined;
    return known.meaning;
  }

  remember(bytes: Buffer, start: number, end: number, meaning: Meaning): void {
    if (this.byHash.size >= MOST_SPELLINGS) this.byHash.clear();
    this.byHash.set(hashOf(bytes, start, end), { bytes: bytes.toString("latin1", start, end), meaning });
  }
}

/** FNV-1a, cut to the integers that V8 keeps unboxed. */
function hashOf(bytes: Buffer, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
  return hash >> 2;
}
