/** Small trees over temporal formulas, each fitted to what the scorecard and the earlier trees still get wrong. */
import { quantile } from "../evaluation/statistics.ts";
import type { Formula, Quantity, Tree } from "../logic/syntax.ts";
import type { HealthLoss } from "./health.ts";
import type { Lessons } from "./lessons.ts";
import { sortedPresent } from "./spread.ts";
import { quantity, roundedFor } from "./writing.ts";

const BANDS = 6;
const TESTS_PER_TREE = 3;
const SHRINKAGE = 0.5;
/** Frames of one life err together, so a test's gain is measured in lives: this is its least t statistic, squared. */
const LEAST_EVIDENCE = 4;
/** A leaf rests on at least this share of the weight. */
const SMALLEST_LEAF = 0.03;

export interface Test {
  readonly formula: Formula;
  /** At each row: 1, 0, or NaN for unknown. */
  readonly truths: Float32Array;
}

/** Is the channel above each cut between its equally likely bands: now, throughout a span, or at some time in one? */
export function testsOn(name: string, nearFailure: Float32Array, span: number): Formula[] {
  const sorted = sortedPresent(nearFailure);
  const width = quantile(sorted, 1) - quantile(sorted, 0);
  if (!(width > 0)) return [];
  const cuts = Array.from({ length: BANDS - 1 }, (_, cut) => roundedFor(width, quantile(sorted, (cut + 1) / BANDS)));
  const bounds = { from: 0, to: span };
  return [...new Set(cuts)].flatMap((value): Formula[] => {
    const operand: Formula = { kind: "compare", name, comparison: ">", value };
    return [operand, { kind: "historically", bounds, operand }, { kind: "once", bounds, operand }];
  });
}

export function flagOf(test: Formula): Quantity {
  return { kind: "tree", tree: { test, yes: { leaf: quantity(1) }, no: { leaf: quantity(0) } } };
}

interface Node {
  readonly rows: Int32Array;
  split?: Split;
  children?: [yes: Node, no: Node];
}

interface Split {
  readonly test: Test;
  readonly gain: number;
}

export class Booster {
  readonly used = new Set<Test>();
  private readonly descent: Float64Array;
  private readonly curvature: Float64Array;

  /** `health` is the estimate so far at each row, in points; each tree is added to it. */
  constructor(
    private readonly lessons: Lessons,
    private readonly loss: HealthLoss,
    private readonly tests: readonly Test[],
    private readonly health: Float32Array,
  ) {
    this.descent = new Float64Array(health.length);
    this.curvature = new Float64Array(health.length);
  }

  /** Undefined if no test is borne out by enough lives. Where a test is unknown, the tree adds nothing. */
  grow(mostFormulas: number): Tree<Quantity> | undefined {
    const root: Node = { rows: this.rowsInError() };
    const smallest = SMALLEST_LEAF * totalOf(this.curvature, root.rows);
    const leaves = [root];
    for (let tests = 0; tests < TESTS_PER_TREE; tests++) {
      const allowed = this.used.size < mostFormulas ? this.tests : [...this.used];
      for (const leaf of leaves) {
        if (!leaf.split || !allowed.includes(leaf.split.test))
          leaf.split = this.bestSplit(leaf.rows, allowed, smallest);
      }
      const best = leaves.reduce((first, second) =>
        (second.split?.gain ?? 0) > (first.split?.gain ?? 0) ? second : first,
      );
      if (!best.split) break;
      const { truths } = best.split.test;
      best.children = [
        { rows: best.rows.filter((row) => truths[row] === 1) },
        { rows: best.rows.filter((row) => truths[row] === 0) },
      ];
      leaves.splice(leaves.indexOf(best), 1, ...best.children);
      this.used.add(best.split.test);
    }
    return root.children && this.settle(root, Int32Array.from(this.health.keys()));
  }

  private rowsInError(): Int32Array {
    const { loss, health, descent, curvature } = this;
    const rows: number[] = [];
    for (let row = 0; row < health.length; row++) {
      const residual = loss.residual(row, health[row] / 100);
      descent[row] = loss.weights[row] * loss.slope * residual;
      curvature[row] = loss.weights[row] * loss.slope ** 2;
      if (curvature[row] > 0) rows.push(row);
    }
    return Int32Array.from(rows);
  }

  private bestSplit(rows: Int32Array, tests: readonly Test[], smallest: number): Split | undefined {
    const { descent, curvature } = this;
    const [allDescent, allCurvature] = [totalOf(descent, rows), totalOf(curvature, rows)];
    let best: Split | undefined;
    for (const test of tests) {
      const { truths } = test;
      let [yesDescent, yesCurvature] = [0, 0];
      for (let at = 0; at < rows.length; at++) {
        const row = rows[at];
        const truth = +(truths[row] === 1);
        yesDescent += truth * descent[row];
        yesCurvature += truth * curvature[row];
      }
      const noCurvature = allCurvature - yesCurvature;
      if (Math.min(yesCurvature, noCurvature) < smallest) continue;
      const gain =
        yesDescent ** 2 / yesCurvature + (allDescent - yesDescent) ** 2 / noCurvature - allDescent ** 2 / allCurvature;
      if (gain > (best?.gain ?? 0)) best = { test, gain };
    }
    return best && this.evidenceFor(best.test, rows) >= LEAST_EVIDENCE ? best : undefined;
  }

  /** The squared t statistic of the test's effect, with each life as one observation. */
  private evidenceFor({ truths }: Test, rows: Int32Array): number {
    const { descent, curvature } = this;
    const mass = totalOf(curvature, rows);
    const share =
      totalOf(
        curvature,
        rows.filter((row) => truths[row] === 1),
      ) / mass;
    const step = totalOf(descent, rows) / mass;
    const byLife = new Map<unknown, number>();
    for (const row of rows) {
      const { life } = this.lessons.rows[row].run;
      const effect = (+(truths[row] === 1) - share) * (descent[row] - step * curvature[row]);
      byLife.set(life, (byLife.get(life) ?? 0) + effect);
    }
    let [total, squares] = [0, 0];
    for (const effect of byLife.values()) [total, squares] = [total + effect, squares + effect ** 2];
    return total ** 2 / squares;
  }

  /** Writes the tree out, and adds its leaves to the health of the rows that reach them. */
  private settle({ rows, split, children }: Node, reached: Int32Array): Tree<Quantity> {
    if (!split || !children) {
      const points = roundedFor(10, (100 * SHRINKAGE * totalOf(this.descent, rows)) / totalOf(this.curvature, rows));
      for (const row of reached) this.health[row] += points;
      return { leaf: quantity(points) };
    }
    const { formula, truths } = split.test;
    const [yes, no] = children.map((child, side) =>
      this.settle(
        child,
        reached.filter((row) => truths[row] === 1 - side),
      ),
    );
    return { test: formula, yes, no, unknown: { leaf: quantity(0) } };
  }
}

function totalOf(values: Float64Array, rows: Int32Array): number {
  let total = 0;
  for (let at = 0; at < rows.length; at++) total += values[rows[at]];
  return total;
}
