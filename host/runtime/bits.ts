/** Sets of rules, a bit each, as an engine gives its verdicts. */

export function hasBit(words: Uint32Array, index: number): boolean {
  return (words[index >> 5] & (1 << index)) !== 0;
}

export function setBit(words: Uint32Array, index: number, value: boolean): void {
  if (value) words[index >> 5] |= 1 << index;
  else words[index >> 5] &= ~(1 << index);
}
