/**
 * The sum that the remaining life is read from: a straight line in the views, and trees for all that bends. After
 * each new tree, every leaf and weight is fitted afresh, so that few trees do the work of many.
 */
import { isDeepStrictEqual } from "node:util";
import { covariances, solver } from "../../../core/least-squares.ts";
import { sum } from "../../../core/statistics.ts";
import type { Formula, Quantity, Tree } from "../../logic/syntax/syntax.ts";
import { type Spread, spreadOf } from "../features/spread.ts";
import { quantity, roundedFor, significant, weightedSum } from "../pool/writing.ts";
import type { Lessons } from "../sample/lessons.ts";
import { refine, simplify } from "./fitting.ts";
import type { HealthLoss } from "./health.ts";
import type { Ladder } from "./ladders.ts";
import { type Column, type Index, Scorecard, type Term } from "./scorecard.ts";
import { type Branch, growTree } from "./trees.ts";

/** What a test adds to the sum for each unit of its weight. The less it is, the more the penalty shrinks the leaves. */
const STEP = 0.2;
/** A test must take this share off the loss of one failure. */
const TEST_WORTH = 0.05;

export class Forest {
  private readonly card: Scorecard;
  private readonly index: Index;
  /** The terms of the line. Their columns are in deviations from the mean. */
  private readonly views: (Spread & { readonly name: string; readonly term: Term })[];
  private readonly constant: Term;
  private readonly roots: Branch[] = [];
  private readonly steps = new Map<Branch, Term>();
  /** The rows near a failure, and the spread of the frames left at them. */
  private readonly nearRows: readonly number[];
  private readonly lefts: Spread;

  constructor(
    private readonly lessons: Lessons,
    loss: HealthLoss,
    views: ReadonlyMap<string, Column>,
    mostTerms: number,
  ) {
    const { rows, goal } = lessons;
    this.nearRows = [...rows.keys()].filter((row) => rows[row].left <= 1.5 * goal.lead);
    this.lefts = spreadOf(new Float32Array(this.nearRows.map((row) => rows[row].left)));
    const spreads = [...views.values()].map(spreadOf);
    const columns = [...views.values()].map((values, at) =>
      values.map((value) => (value - spreads[at].mean) / spreads[at].deviation || 0),
    );
    this.card = new Scorecard(loss, lessons.failures);
    this.index = this.card.addIndex(
      columns.map((column) => [column]),
      straightFit(columns, loss),
    );
    const all = [...views.keys()].map((name, at) => ({ name, ...spreads[at], term: this.index.terms[at] }));
    refine(this.card, 6);
    simplify(this.card, mostTerms);
    this.views = all.filter(({ term }) => this.index.terms.includes(term));
    this.constant = this.card.addTerm(this.index, [new Float32Array(rows.length).fill(1)]);
    refine(this.card, 3);
  }

  get trees(): number {
    return this.roots.length;
  }

  get tests(): Formula[] {
    return [...this.steps.keys()].flatMap(({ fork }) => fork?.test ?? []);
  }

  /** At each row. */
  get health(): Float32Array {
    return this.card.read().health;
  }

  /** Adds a tree of at most that many tests. False if none would help. */
  grow(ladders: readonly Ladder[], tests: number): boolean {
    const { health, placings } = this.card.read();
    const { loss, descent, curvature } = this.card.loss.errorsOf(health);
    // A tree moves the sum, which reaches the health through the one curve.
    for (const { slopes } of placings.values()) passThrough(slopes, descent, curvature);
    const root = growTree(ladders, { descent, curvature }, tests, (TEST_WORTH * loss) / this.lessons.failures);
    if (!root) return false;
    this.addSteps(root);
    const helps = refine(this.card, 1);
    if (helps) this.roots.push(root);
    return helps;
  }

  /** In frames, near the wanted lead. Each tree's highest leaf is zero, so the others say what their tests take off. */
  write(): { line: Quantity; trees: Tree<Quantity>[] } {
    const { lead } = this.lessons.goal;
    const { gain, offset } = this.inFrames();
    const weightOf = (term?: Term) => (term ? gain * this.card.parameters[term.at] : 0);
    const stepAt = (branch: Branch) => STEP * weightOf(this.steps.get(branch));
    const highest = (branch: Branch): number =>
      branch.fork ? Math.max(highest(branch.fork.yes) + stepAt(branch), highest(branch.fork.no) - stepAt(branch)) : 0;
    const treeOf = (branch: Branch, value: number): Tree<Quantity> => {
      if (!branch.fork) return { leaf: quantity(roundedFor(lead, value)) };
      const { test } = branch.fork;
      const [yes, no] = [
        treeOf(branch.fork.yes, value + stepAt(branch)),
        treeOf(branch.fork.no, value - stepAt(branch)),
      ];
      if (isDeepStrictEqual(yes, no)) return yes;
      // A lost view makes the whole sum unknown anyway, but a lost category must not.
      return test.kind === "category" ? { test, yes, no, unknown: no } : { test, yes, no };
    };
    const terms = this.views.map(
      ({ name, term, deviation }) => [significant(weightOf(term) / deviation), name] as const,
    );
    const means = sum(terms.map(([weight], at) => weight * this.views[at].mean));
    const constant = offset + weightOf(this.constant) + sum(this.roots.map(highest)) - means;
    return {
      line: weightedSum(roundedFor(lead, constant), terms),
      trees: this.roots.map((root) => treeOf(root, -highest(root))).filter((tree) => "test" in tree),
    };
  }

  private addSteps(branch: Branch): void {
    if (!branch.fork) return;
    const column = new Float32Array(this.lessons.rows.length);
    fillRows(column, branch.fork.yes.rows, STEP);
    fillRows(column, branch.fork.no.rows, -STEP);
    this.steps.set(branch, this.card.addTerm(this.index, [column]));
    this.addSteps(branch.fork.yes);
    this.addSteps(branch.fork.no);
  }

  /** The straight line that gives the sum the mean and the deviation of the frames left, near a failure. */
  private inFrames(): { gain: number; offset: number } {
    const { nearRows, lefts } = this;
    const all = this.card.sumOf(this.index, 0);
    const sums = spreadOf(new Float32Array(nearRows.map((row) => all[row])));
    const gain = sums.deviation > 0 ? lefts.deviation / sums.deviation : this.lessons.goal.lead;
    return { gain, offset: lefts.mean - gain * sums.mean };
  }
}

function passThrough(slopes: Column, descent: Column, curvature: Column): void {
  for (let row = 0; row < slopes.length; row++) {
    descent[row] *= slopes[row];
    curvature[row] *= slopes[row] * slopes[row];
  }
}

function fillRows(column: Column, rows: Int32Array, value: number): void {
  for (let at = 0; at < rows.length; at++) column[rows[at]] = value;
}

/** Weights that give a sum with a deviation of about 1. */
function straightFit(columns: readonly Column[], { truths, weights }: HealthLoss): Float64Array {
  const matrix = covariances([...columns, truths], weights);
  const [target] = matrix.splice(-1);
  return solver(matrix, 0.01)(target).map((weight) => weight / Math.sqrt(target[columns.length]) || 0);
}
