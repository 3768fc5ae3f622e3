import { randomLcg } from "d3-random";

/** Uniform in [0, 1). */
export type Random = () => number;

/** The only source of chance in the trainer, so that a seed decides every byte. */
export function seeded(seed: number): Random {
  // Neighbouring seeds start a linear generator at neighbouring values, so they are spread first.
  return randomLcg(Math.imul(seed + 1, 0x9e3779b1) >>> 0);
}

export function shuffled<Item>(items: readonly Item[], random: Random): Item[] {
  const result = [...items];
  for (let last = result.length - 1; last > 0; last--) {
    const pick = Math.floor(random() * (last + 1));
    [result[last], result[pick]] = [result[pick], result[last]];
  }
  return result;
}
