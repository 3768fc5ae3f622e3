/**
 * The formulas that trees may test, in ladders: each rung implies the one below, so one small number a row gives the
 * truth of them all. Their thresholds are SAX breakpoints, which cut the frames near a failure into equal shares.
 */

import type { Formula, Quantity } from "../../logic/syntax/syntax.ts";
import { sortedPresent } from "../features/spread.ts";
import { breakpointsOf } from "../pool/breakpoints.ts";
import { flagOf, weightedSum } from "../pool/writing.ts";
import type { Lessons } from "../sample/lessons.ts";
import type { Indices } from "./indices.ts";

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
  const { rows, reach } = lessons;
  const bounds = { from: 0, to: lessons.frames(SPAN) };
  const plain: Ladder[] = [];
  const replayed = flags.map((flag) => [flag]);
  for (const [name, values] of views) {
    const cuts = breakpointsOf(sortedPresent(values.filter((_, row) => rows[row].left < reach)), BANDS);
    const rungs = cuts.map((value): Formula => ({ kind: "compare", name, comparison: ">", value }));
    plain.push({ rungs, heights: heightsAmong(Float32Array.from(cuts), values) });
    const some = rungs.filter((_, band) => band % TEMPORAL_STEP === 1);
    if (name === age || some.length === 0) continue;
    replayed.push(some.map((operand) => ({ kind: "historically", bounds, operand })));
  }
  const heightOf = (rungs: Formula[]): Quantity =>
    weightedSum(
      0,
      rungs.map((rung) => [1, flagOf(rung)]),
    );
  const heights = lessons.evaluate(channels, replayed.map(heightOf));
  return [...plain, ...replayed.map((rungs, at) => ({ rungs, heights: new Uint8Array(heights[at]) }))];
}

function heightsAmong(cuts: Float32Array, values: Float32Array): Uint8Array {
  const heights = new Uint8Array(values.length);
  for (let row = 0; row < values.length; row++) while (values[row] > cuts[heights[row]]) heights[row]++;
  return heights;
}
