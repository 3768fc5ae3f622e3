/**
 * A rule that loses a signal is unknown, and then the monitor is blind. That is right for a signal that the pool
 * depends on. Where the other rules can do without one, its channels take a value that fires nothing while it is
 * dead, and the monitor says that it is degraded.
 */
import { call } from "../fleet/writing.ts";
import { type Channel, type Formula, operandsOf, opposite } from "../logic/syntax.ts";
import type { Conditioned } from "./conditioning.ts";
import type { Cover } from "./cover.ts";

/** A pool can do without a signal if its other rules keep this share of its worth. */
const DISPENSABLE = 0.6;

type Comparing = Extract<Formula, { kind: "compare" }>;

/** The channels that the cover's formulas test. */
export function channelsOf(cover: Cover, conditioned: readonly Conditioned[]): Channel[] {
  return conditioned.flatMap(({ name, value, signal }) => {
    const tests = cover.formulas.flatMap(testsIn).filter((test) => test.name === name);
    if (tests.length === 0) return [];
    const lost = new Set(conditioned.filter((other) => other.signal === signal).map((other) => other.name));
    const others = cover.formulas.filter((formula) => !testsIn(formula).some((test) => lost.has(test.name)));
    const quiet = cover.creditWith(others) >= DISPENSABLE * cover.credit ? quietValue(tests) : undefined;
    return { name, value: quiet === undefined ? value : call("otherwise", value, quiet) };
  });
}

/** Its comparisons, each turned so that its truth can only help the formula to hold. */
function testsIn(formula: Formula): Comparing[] {
  if (formula.kind === "compare") return [formula];
  const tests = operandsOf(formula).flatMap(testsIn);
  return formula.kind === "not" ? tests.flatMap((test) => testsIn(opposite(test))) : tests;
}

/** One that passes none of the tests, if there is one. */
function quietValue(tests: readonly Comparing[]): number | undefined {
  const passes = (reading: number, { comparison, value }: Comparing) =>
    reading === value
      ? comparison.endsWith("=") && comparison !== "!="
      : comparison === "!=" || comparison[0] === (reading < value ? "<" : ">");
  const choices = [0, ...tests.flatMap(({ value }) => [value, Math.ceil(value + Math.abs(value) + 1)])];
  return choices.find((reading) => !tests.some((test) => passes(reading, test)));
}
