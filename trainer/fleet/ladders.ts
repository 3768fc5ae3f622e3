/**
 * The formulas that trees may test, in ladders: each rung implies the one below, so one small number a row gives the
 * truth of them all. Their thresholds are SAX breakpoints, which cut the frames near a failure into equal shares.
 */
import { quantile } from "../evaluation/statistics.ts";
import type { Formula, Quantity } from "../logic/syntax.ts";
import type { Indices } from "./indices.ts";
import type { Lessons } from "./lessons.ts";
import { sortedPresent } from "./spread.ts";
import { flagOf, roundedFor, weightedSum } from "./writing.ts";

const BANDS = 16;
/** Temporal formulas take every so-manyth breakpoint. */
const TEMPORAL_STEP = 3;
/** Of a temporal formula, as a share of the time scale. */
const SPAN = 0.3;

export interface Ladder {
  readonly rungs: readonly Formula[];
  /** At each row, how many of them hold. An unknown one does not. */
  readonly heights: Uint8Array;
}

/** `views` are the named channels with their values at each row. Each of `flags` is a ladder of one rung. */
export function laddersOf(
  lessons: Lessons,
  { channels, age }: Indices,
  views: ReadonlyMap<string, Float32Array>,
  flags: readonly Formula[],
): Ladder[] {
  const bounds = { from: 0, to: lessons.frames(SPAN) };
  const ladders = [...views].flatMap(([name, values]): Formula[][] => {
    const atoms = breakpoints(values.filter((_, row) => lessons.rows[row].left < lessons.reach)).map(
      (value): Formula => ({ kind: "compare", name, comparison: ">", value }),
    );
    const some = atoms.filter((_, band) => band % TEMPORAL_STEP === 1);
    const over = (kind: "historically" | "once") => some.map((operand): Formula => ({ kind, bounds, operand }));
    return name === age ? [atoms] : [atoms, over("historically"), over("once")];
  });
  const all = [...ladders, ...flags.map((flag) => [flag])].filter((rungs) => rungs.length > 0);
  const heightOf = (rungs: Formula[]): Quantity =>
    weightedSum(
      0,
      rungs.map((rung) => [1, flagOf(rung)]),
    );
  const heights = lessons.evaluate(channels, all.map(heightOf));
  return all.map((rungs, at) => ({ rungs, heights: new Uint8Array(heights[at]) }));
}

function breakpoints(values: Float32Array): number[] {
  const sorted = sortedPresent(values);
  const width = quantile(sorted, 1) - quantile(sorted, 0);
  if (!(width > 0)) return [];
  const cuts = Array.from({ length: BANDS - 1 }, (_, cut) => roundedFor(width, quantile(sorted, (cut + 1) / BANDS)));
  return [...new Set(cuts)];
}
