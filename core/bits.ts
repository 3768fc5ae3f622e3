/** Sets, a bit for each member, as an engine gives its verdicts. A plain array takes a fifth of the memory of a short typed one. */

export function noBits(count: number): number[] {
  return Array(Math.ceil(count / 32)).fill(0);
}

export function hasBit(words: readonly number[], index: number): boolean {
  return (words[index >> 5] & (1 << index)) !== 0;
}

export function setBit(words: number[] | Uint32Array, index: number, value: boolean): void {
  if (value) words[index >> 5] |= 1 << index;
  else words[index >> 5] &= ~(1 << index);
}

/** The position of the lowest bit that is set. */
export function lowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}
