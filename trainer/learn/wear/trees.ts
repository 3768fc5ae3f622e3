/** Chooses the tests of one small tree, to fit what the pool still gets wrong. Its leaves get their values later. */
import { sum } from "../../../core/statistics.ts";
import type { Formula } from "../../logic/syntax/syntax.ts";
import type { Errors } from "./health.ts";
import type { Ladder } from "./ladders.ts";

export const TESTS_PER_TREE = 3;
/** A leaf rests on at least this share of the weight. */
const SMALLEST_LEAF = 0.03;

type Slopes = Pick<Errors, "descent" | "curvature">;

export interface Branch {
  /** The rows that reach it. */
  readonly rows: Int32Array;
  fork?: { readonly test: Formula; readonly yes: Branch; readonly no: Branch };
}

interface Split {
  readonly ladder: Ladder;
  readonly rung: number;
  readonly gain: number;
}

/** Best split first, while one takes at least `leastGain` off the loss. Undefined if none does. */
export function growTree(ladders: readonly Ladder[], errors: Slopes, tests: number, leastGain: number) {
  const root: Branch = { rows: new Int32Array(errors.descent.length).map((_, row) => row) };
  const smallest = SMALLEST_LEAF * sum(errors.curvature);
  const splits = new Map<Branch, Split | undefined>();
  let leaves = [root];
  for (let test = 0; test < tests; test++) {
    for (const leaf of leaves) if (!splits.has(leaf)) splits.set(leaf, bestSplit(ladders, errors, leaf.rows, smallest));
    const gainAt = (leaf: Branch) => splits.get(leaf)?.gain ?? 0;
    const [best, ...others] = leaves.toSorted((first, second) => gainAt(second) - gainAt(first));
    const split = splits.get(best);
    if (!split || split.gain < leastGain) break;
    const { ladder, rung } = split;
    best.fork = { test: ladder.rungs[rung], ...divided(best.rows, ladder.heights, rung) };
    leaves = [...others, best.fork.yes, best.fork.no];
  }
  return root.fork && root;
}

function divided(rows: Int32Array, heights: Uint8Array, rung: number): { yes: Branch; no: Branch } {
  const yes: number[] = [];
  const no: number[] = [];
  for (let at = 0; at < rows.length; at++) (heights[rows[at]] > rung ? yes : no).push(rows[at]);
  return { yes: { rows: new Int32Array(yes) }, no: { rows: new Int32Array(no) } };
}

function bestSplit(ladders: readonly Ladder[], errors: Slopes, reached: Int32Array, smallest: number) {
  const rows = reached.filter((row) => errors.curvature[row] > 0);
  let best: Split | undefined;
  for (const ladder of ladders) {
    const { rungs, heights } = ladder;
    const descents = new Float64Array(rungs.length + 1);
    const curvatures = new Float64Array(rungs.length + 1);
    addByHeight(descents, curvatures, errors, rows, heights);
    for (let height = 1; height <= rungs.length; height++) {
      descents[height] += descents[height - 1];
      curvatures[height] += curvatures[height - 1];
    }
    const allDescent = descents[rungs.length];
    const allCurvature = curvatures[rungs.length];
    for (let rung = 0; rung < rungs.length; rung++) {
      const below = curvatures[rung];
      const above = allCurvature - below;
      if (!(Math.min(below, above) > smallest)) continue;
      const gain =
        (descents[rung] / below - (allDescent - descents[rung]) / above) ** 2 * ((below * above) / allCurvature);
      if (gain > (best?.gain ?? 0)) best = { ladder, rung, gain };
    }
  }
  return best;
}

function addByHeight(
  descents: Float64Array,
  curvatures: Float64Array,
  { descent, curvature }: Slopes,
  rows: Int32Array,
  heights: Uint8Array,
): void {
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    const height = heights[row];
    descents[height] += descent[row];
    curvatures[height] += curvature[row];
  }
}
