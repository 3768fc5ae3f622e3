/** Knows a text from its bytes. Making a string of it costs ten times as much. */

const MOST_SPELLINGS = 1 << 16;

interface Spelling<Meaning> {
  readonly bytes: string;
  readonly meaning: Meaning;
}

/** What the texts seen so far stand for. */
export class Spellings<Meaning> {
  private readonly byHash = new Map<number, Spelling<Meaning>>();
  /** For each column, the last that was found. It is often the next too, as a unit's name is. */
  private readonly latest: (Spelling<Meaning> | undefined)[];

  constructor(columnCount = 1) {
    this.latest = Array(columnCount).fill(undefined);
  }

  /** Undefined for a new text. */
  recall(bytes: Buffer, start: number, end: number, column = 0): Meaning | undefined {
    const latest = this.latest[column];
    if (latest && isSpelt(latest.bytes, bytes, start, end)) return latest.meaning;
    const known = this.byHash.get(hashOf(bytes, start, end));
    if (!known || !isSpelt(known.bytes, bytes, start, end)) return undefined;
    this.latest[column] = known;
    return known.meaning;
  }

  remember(bytes: Buffer, start: number, end: number, meaning: Meaning): void {
    if (this.byHash.size >= MOST_SPELLINGS) this.byHash.clear();
    this.byHash.set(hashOf(bytes, start, end), { bytes: bytes.toString("latin1", start, end), meaning });
  }
}

function isSpelt(spelling: string, bytes: Buffer, start: number, end: number): boolean {
  if (spelling.length !== end - start) return false;
  for (let at = start; at < end; at++) if (bytes[at] !== spelling.charCodeAt(at - start)) return false;
  return true;
}

/** FNV-1a, cut to the integers that V8 keeps unboxed. */
function hashOf(bytes: Buffer, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
  return hash >> 2;
}
