/**
 * The sum that the remaining life is read from: a straight line in the views, and trees for all that bends. After
 * each new tree, every leaf and weight is fitted afresh, so that few trees do the work of many.
 */
import type { Formula, Quantity, Tree } from "../logic/syntax.ts";
import { fit, simplify } from "./fitting.ts";
import type { HealthLoss } from "./health.ts";
import type { Ladder } from "./ladders.ts";
import { covariances, solver } from "./least-squares.ts";
import type { Lessons } from "./lessons.ts";
import { type Index, Scorecard } from "./scorecard.ts";
import { spreadOf } from "./spread.ts";
import { type Branch, type Errors, growTree, TESTS_PER_TREE } from "./trees.ts";
import { quantity, roundedFor, significant, weightedSum } from "./writing.ts";

export const MOST_TREES = 40;
/** What a test adds to the sum for each unit of its weight. The less it is, the more the penalty shrinks the leaves. */
const STEP = 0.3;
/** A test must take this share off the loss of one failure. */
const TEST_WORTH = 0.05;

/** In frames, where a life is near the wanted lead. */
export interface Written {
  readonly line: Quantity;
  readonly trees: readonly Tree<Quantity>[];
}

export class Forest {
  private readonly card: Scorecard;
  private readonly index: Index;
  /** The views come first among the card's inputs, then a constant, then a column for each test. */
  private readonly scales: { readonly name: string; readonly mean: number; readonly deviation: number }[];
  private readonly roots: Branch[] = [];
  private readonly columns = new Map<Branch, number>();

  constructor(
    private readonly lessons: Lessons,
    private readonly loss: HealthLoss,
    views: ReadonlyMap<string, Float32Array>,
    budget: { readonly terms: number; readonly trees: number },
  ) {
    this.scales = [...views].map(([name, values]) => ({ name, ...spreadOf(values) }));
    const standard = [...views.values()].map((values, at) => {
      const { mean, deviation } = this.scales[at];
      return values.map((value) => (value - mean) / deviation || 0);
    });
    const inputs = views.size + 1 + budget.trees * TESTS_PER_TREE;
    const ages = new Float32Array(lessons.rows.length);
    const viewed = new Float32Array(ages.length * inputs);
    for (const [input, column] of [...standard, ages.map(() => 1)].entries()) {
      for (let row = 0; row < ages.length; row++) viewed[row * inputs + input] = column[row];
    }
    this.card = new Scorecard({ inputs, views: 1, viewed, ages, loss, failures: lessons.failures });
    const guess = new Float64Array(inputs);
    guess.set(straightFit(standard, loss));
    this.index = this.card.addIndex(guess, [...standard.keys()]);
    fit(this.card, 6);
    simplify(this.card, budget.terms);
    this.index.terms.push(views.size);
    fit(this.card, 3);
  }

  /** False if no test would help. */
  grow(ladders: readonly Ladder[], tests: number): boolean {
    const { inputs, viewed } = this.card.evidence;
    const { errors, loss } = this.errors();
    const root = growTree(ladders, errors, tests, (TEST_WORTH * loss) / this.lessons.failures);
    if (!root) return false;
    this.roots.push(root);
    const waiting = [root];
    for (const branch of waiting) {
      if (!branch.fork) continue;
      const column = this.scales.length + 1 + this.columns.size;
      for (const row of branch.fork.yes.rows) viewed[row * inputs + column] = STEP;
      for (const row of branch.fork.no.rows) viewed[row * inputs + column] = -STEP;
      this.columns.set(branch, column);
      this.index.terms.push(column);
      waiting.push(branch.fork.yes, branch.fork.no);
    }
    fit(this.card, 1);
    return true;
  }

  /** Each tree's highest leaf is zero, so the others say how many frames their tests take off. */
  write(): Written {
    const { lead } = this.lessons.goal;
    const { gain, offset } = this.inFrames();
    const weightOf = (input: number) => gain * this.card.parameters[this.index.at + input];
    const views = this.scales.flatMap((scale, input) =>
      this.index.terms.includes(input) ? { ...scale, weight: significant(weightOf(input) / scale.deviation) } : [],
    );
    let constant = offset + weightOf(this.scales.length);
    for (const { weight, mean } of views) constant -= weight * mean;
    const stepAt = (branch: Branch) => STEP * weightOf(this.columns.get(branch) ?? Number.NaN);
    const highest = (branch: Branch): number =>
      branch.fork ? Math.max(highest(branch.fork.yes) + stepAt(branch), highest(branch.fork.no) - stepAt(branch)) : 0;
    const treeOf = (branch: Branch, value: number): Tree<Quantity> => {
      if (!branch.fork) return { leaf: quantity(roundedFor(lead, value)) };
      const { test, yes, no } = branch.fork;
      return withFallback(test, treeOf(yes, value + stepAt(branch)), treeOf(no, value - stepAt(branch)));
    };
    for (const root of this.roots) constant += highest(root);
    return {
      line: weightedSum(
        roundedFor(lead, constant),
        views.map(({ weight, name }) => [weight, name]),
      ),
      trees: this.roots.map((root) => treeOf(root, -highest(root))),
    };
  }

  /** The straight line that turns the sum into frames, where a failure is about the wanted lead away. */
  private inFrames(): { gain: number; offset: number } {
    const { rows, goal } = this.lessons;
    const near = [...rows.keys()].filter((row) => rows[row].left <= 1.5 * goal.lead);
    const sums = Float32Array.from(near, (row) => this.card.viewAt(this.index, 0, this.card.parameters, row));
    const [ofSums, ofLefts] = [sums, Float32Array.from(near, (row) => rows[row].left)].map(spreadOf);
    const gain = ofSums.deviation > 0 ? ofLefts.deviation / ofSums.deviation : goal.lead;
    return { gain, offset: ofLefts.mean - gain * ofSums.mean };
  }

  private errors(): { errors: Errors; loss: number } {
    const { card, index } = this;
    const { weights } = this.loss;
    const errors = { descent: new Float64Array(weights.length), curvature: new Float64Array(weights.length) };
    // The constant input is 1, so the derivative by its weight is that by the sum itself.
    const constant = index.terms.indexOf(this.scales.length);
    let loss = 0;
    for (let row = 0; row < weights.length; row++) {
      const residual = this.loss.residual(row, card.healthAt(card.parameters, row));
      const slope = this.loss.slope * card.derivatives[constant];
      errors.descent[row] = weights[row] * slope * residual;
      errors.curvature[row] = weights[row] * slope * slope;
      loss += weights[row] * residual * residual;
    }
    return { errors, loss };
  }
}

/** A lost view makes the whole sum unknown anyway, but a lost category must not. */
function withFallback(test: Formula, yes: Tree<Quantity>, no: Tree<Quantity>): Tree<Quantity> {
  return test.kind === "category" ? { test, yes, no, unknown: no } : { test, yes, no };
}

/** Weights that give a sum with a deviation of about 1. */
function straightFit(columns: readonly Float32Array[], { truths, weights }: HealthLoss): Float64Array {
  const matrix = covariances([...columns, truths], weights);
  const [target] = matrix.splice(-1);
  return solver(matrix, 0.01)(target).map((weight) => weight / Math.sqrt(target[columns.length]));
}
