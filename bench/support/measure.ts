/** Timing and reporting for the benchmarks. Times differ between machines, so every finding is a ratio from one run. */

/** The least time that each job took, in nanoseconds. Jobs take turns, so that a busy spell hits them alike. */
export async function race<Name extends string>(
  jobs: Record<Name, () => unknown>,
  rounds = 15,
): Promise<Record<Name, number>> {
  const names = Object.keys(jobs) as Name[];
  const best = Object.fromEntries(names.map((name) => [name, Number.POSITIVE_INFINITY])) as Record<Name, number>;
  for (let round = 0; round < rounds; round++) {
    for (const name of names) {
      const began = performance.now();
      await jobs[name]();
      best[name] = Math.min(best[name], (performance.now() - began) * 1e6);
    }
  }
  return best;
}

export type Target = { readonly atMost: number } | { readonly atLeast: number };

/** Prints one finding, and whether it meets its target. */
export function report(what: string, value: number, unit: string, target?: Target): void {
  const figure = value.toLocaleString("en", { maximumSignificantDigits: 3 }).padStart(12);
  console.log(`  ${what.padEnd(66)}${figure} ${unit}${target ? judge(value, target) : ""}`);
}

function judge(value: number, target: Target): string {
  return `  (${wordsFor(target)}: ${isMet(value, target) ? "met" : "MISSED"})`;
}

export function isMet(value: number, target: Target): boolean {
  return "atMost" in target ? value <= target.atMost : value >= target.atLeast;
}

export function wordsFor(target: Target): string {
  return "atMost" in target ? `at most ${target.atMost}` : `at least ${target.atLeast}`;
}

export function skip(what: string, reason: string): void {
  console.log(`  ${what}: skipped, ${reason}`);
}
