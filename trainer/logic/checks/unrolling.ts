/**
 * A formula as a condition on the readings of the last few frames. Up to `depth` frames back it is exact. What an
 * operator sees beyond that is a free variable, so a condition allows all that can happen and perhaps more: what is
 * impossible here is impossible in every life.
 */
import { windowDfa } from "../automata/automata.ts";
import type { Dfa } from "../automata/dfa.ts";
import { ALWAYS, type Condition, type Diagrams, NEVER } from "../automata/diagram.ts";
import { UNBOUNDED } from "../automata/progression.ts";
import { compared, FRAME_VARIABLES, type Propositions, type Temporal } from "../automata/propositions.ts";
import { printFormula } from "../syntax/print.ts";
import type { Bounds, Formula, Tree } from "../syntax/syntax.ts";

export const MAX_UNROLLED_FRAMES = 40;

const WHOLE_LIFE: Bounds = { from: 0, to: UNBOUNDED };
/** Past this many table look-ups, a window's automaton is taken to be in any of its states. */
const MAX_WINDOW_LOOKUPS = 1 << 21;
const LOOKUPS_PER_STEP = 64;

/** A condition, given how many frames ago it is asked. */
type Lagged = (lag: number) => Condition;

export class Unrolling {
  readonly diagrams: Diagrams;
  private readonly conditions = new Map<Formula, Condition[]>();
  private readonly automata = new Map<Formula, Dfa>();

  constructor(
    readonly propositions: Propositions,
    readonly depth: number,
  ) {
    this.diagrams = propositions.diagrams;
  }

  /** Whether the formula held `lag` frames ago, given that the life is that old. */
  at(formula: Formula, lag: number): Condition {
    return this.remembered(formula, lag, () =>
      this.propositions.condition(formula, lag, (part) => this.remembered(part, lag, () => this.temporal(part, lag))),
    );
  }

  tree(tree: Tree<boolean>, lag: number): Condition {
    if ("leaf" in tree) return tree.leaf ? ALWAYS : NEVER;
    return this.diagrams.choose(this.at(tree.test, lag), this.tree(tree.yes, lag), this.tree(tree.no, lag));
  }

  automaton(formula: Formula, build: typeof windowDfa): Dfa {
    const dfa = this.automata.get(formula) ?? build(formula, this.propositions.pool);
    this.automata.set(formula, dfa);
    return dfa;
  }

  /** The condition that `outcome` gives for the class of the letter that the automaton read `lag` frames ago. */
  byClass(dfa: Dfa, lag: number, outcome: (letterClass: number) => Condition): Condition {
    const split = (bit: number, letter: number): Condition => {
      this.diagrams.spend(1);
      if (bit === dfa.inputs.length) return outcome(dfa.classOf[letter]);
      const [yes, no] = [split(bit + 1, letter | (1 << bit)), split(bit + 1, letter)];
      return this.diagrams.choose(this.at(dfa.inputs[bit], lag), yes, no);
    };
    return split(0, 0);
  }

  /** Given that the life reaches `lag` frames back, whether it reaches `oldest` frames back. */
  reaches(lag: number, oldest: number): Condition {
    const { diagrams, depth } = this;
    const age = this.propositions.variable("age", MAX_UNROLLED_FRAMES + 1);
    let result = oldest > depth + 1 ? diagrams.not(diagrams.atMost(age, oldest - 1)) : ALWAYS;
    for (let frame = Math.min(oldest, depth + 1); frame > lag; frame--) result = this.ifExists(frame, result);
    return result;
  }

  private ifExists(lag: number, condition: Condition): Condition {
    return this.diagrams.and(this.diagrams.atMost(lag * FRAME_VARIABLES, 0), condition);
  }

  /** Whether the unknown number that `key` names, of the frames beyond the depth, is at most `limit`. */
  private beyond(key: string, limit: number): Condition {
    return this.diagrams.atMost(this.propositions.variable(key, this.depth + 1), limit);
  }

  private remembered(formula: Formula, lag: number, work: () => Condition): Condition {
    const byLag = this.conditions.get(formula) ?? [];
    this.conditions.set(formula, byLag);
    byLag[lag] ??= work();
    return byLag[lag];
  }

  private temporal(formula: Temporal, lag: number): Condition {
    const { diagrams } = this;
    const anything = () => ALWAYS;
    const lagged = (part: Formula) => (ago: number) => this.at(part, ago);
    switch (formula.kind) {
      case "previously":
        return this.since(anything, lagged(formula.operand), lag, { from: 1, to: 1 });
      case "once":
        return this.since(anything, lagged(formula.operand), lag, formula.bounds);
      case "since":
        return this.since(lagged(formula.left), lagged(formula.right), lag, formula.bounds);
      case "historically": {
        const broken = this.since(anything, (ago) => diagrams.not(this.at(formula.operand, ago)), lag, formula.bounds);
        return diagrams.choose(broken, NEVER, this.reaches(lag, lag + (formula.bounds?.to ?? 0)));
      }
      case "count": {
        const atMost = (limit: number) =>
          diagrams.not(this.count(lagged(formula.operand), limit + 1, lag, formula.bounds));
        return compared(diagrams, formula.comparison, formula.value, atMost);
      }
      case "window":
        return diagrams.and(
          this.reaches(lag, lag + formula.frames - 1),
          this.window(formula.operand, formula.frames, lag),
        );
      default:
        throw new Error(`"${formula.kind}" stands outside any window`);
    }
  }

  private since(left: Lagged, right: Lagged, lag: number, { from, to } = WHOLE_LIFE): Condition {
    const { diagrams, depth } = this;
    const last = Math.min(to, depth - lag);
    let result = NEVER;
    if (to > last && right(depth) !== NEVER) {
      // The variable is the distance to the nearest witness, so a short span implies a longer one.
      const key = `since ${left(depth)} ${right(depth)} ${Math.max(from - last, 1)}`;
      const certain = left(depth) === ALWAYS && right(depth) === ALWAYS;
      result = certain ? this.reaches(depth + 1, lag + from) : this.beyond(key, to === UNBOUNDED ? to : to - last);
    }
    for (let step = last; step >= 0; step--) {
      if (result !== NEVER) result = diagrams.and(left(lag + step), this.ifExists(lag + step + 1, result));
      if (step >= from) result = diagrams.or(right(lag + step), result);
    }
    return result;
  }

  /** Whether the operand held at least `times` times. */
  private count(operand: Lagged, times: number, lag: number, { from, to } = WHOLE_LIFE): Condition {
    const { diagrams, depth } = this;
    const known = new Map<string, Condition>();
    const fromStep = (step: number, needed: number): Condition => {
      const first = Math.max(step, from);
      if (needed <= 0) return ALWAYS;
      if (needed > to - first + 1) return NEVER;
      let result = known.get(`${step} ${needed}`);
      if (result !== undefined) return result;
      if (lag + step > depth) {
        const key = `count ${operand(depth)} ${first - step} ${to === UNBOUNDED ? "all" : to - step}`;
        result = operand(depth) === NEVER ? NEVER : diagrams.not(this.beyond(key, needed - 1));
      } else {
        const counts = step >= from ? operand(lag + step) : NEVER;
        result = diagrams.choose(counts, fromStep(step + 1, needed - 1), fromStep(step + 1, needed));
      }
      if (step > 0) result = this.ifExists(lag + step, result);
      known.set(`${step} ${needed}`, result);
      return result;
    };
    return fromStep(0, times);
  }

  /** The automaton reads the frames within the depth. Before them, it is in any state that it can have reached. */
  private window(operand: Formula, frames: number, lag: number): Condition {
    const dfa = this.automaton(operand, windowDfa);
    const seen = Math.min(frames, this.depth - lag + 1);
    const known = new Map<number, Condition>();
    const accepts = (state: number, left: number): Condition => {
      if (left === 0) return dfa.accepting[state] ? ALWAYS : NEVER;
      const key = left * dfa.stateCount + state;
      const result =
        known.get(key) ??
        this.byClass(dfa, lag + left - 1, (letter) => accepts(dfa.next[letter * dfa.stateCount + state], left - 1));
      known.set(key, result);
      return result;
    };
    const key = `window ${frames - seen} ${printFormula(operand)}`;
    return this.statesAfter(dfa, frames - seen)
      .map((state) => ({ state, condition: accepts(state, seen) }))
      .reduceRight((higher, { state, condition }) => ({
        state,
        condition: this.diagrams.choose(this.beyond(key, state), condition, higher.condition),
      })).condition;
  }

  /** In rising order. */
  private statesAfter({ next, stateCount, classCount }: Dfa, frames: number): number[] {
    const states = Array.from({ length: stateCount }, (_, state) => state);
    if (frames * next.length > MAX_WINDOW_LOOKUPS) return states;
    this.diagrams.spend((frames * next.length) / LOOKUPS_PER_STEP);
    let reached = new Uint8Array(stateCount).fill(1, 0, 1);
    for (let frame = 0; frame < frames; frame++) {
      const after = new Uint8Array(stateCount);
      for (let letter = 0; letter < classCount; letter++) {
        for (let state = 0; state < stateCount; state++) after[next[letter * stateCount + state]] |= reached[state];
      }
      reached = after;
    }
    return states.filter((state) => reached[state]);
  }
}
