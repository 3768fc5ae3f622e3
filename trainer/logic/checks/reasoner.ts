/**
 * Answers questions about a pool's rules, for lives with no missing readings. Every search has a budget, counted in
 * steps so that the answers never depend on the machine. A question that outruns its budget is answered "no".
 */
import { requireDfa } from "../automata/automata.ts";
import { ALWAYS, type Condition, Diagrams, ifTractable, NEVER } from "../automata/diagram.ts";
import { Propositions } from "../automata/propositions.ts";
import { chainOf, type Formula, formulasOf, isPast, type Pool, partsOf, type Rule } from "../syntax/syntax.ts";
import { type Behaviour, behaviourOf, canAllHold, isCovered } from "./behaviour.ts";
import { Ranges } from "./ranges.ts";
import { asksMore, isInside, neededOnce, neededThroughout } from "./spans.ts";
import { MAX_UNROLLED_FRAMES, Unrolling } from "./unrolling.ts";

/** One question may take this many steps, and all of one kind about a pool this many. */
const QUESTION_STEPS = 200_000;
const POOL_STEPS = 4_000_000;
/** Larger pools look less far back, so that each rule still gets its share. */
const MOST_RULES_UNROLLED_FULLY = 100;
const SHALLOW_FRAMES = 6;
const STEPS_PER_PART = 100;
const STEPS_PER_RULE_IN_SEARCH = 1000;
const STEPS_PER_QUESTION = 10;
const VERY_OLD_FRAMES = 1 << 30;

export class Reasoner {
  private readonly diagrams = new Diagrams(0);
  readonly ranges: Ranges;
  private readonly propositions: Propositions;
  /** The deepest first. The last sees only the present frame. */
  private readonly unrollings: readonly Unrolling[];
  private readonly behaviours = new Map<Rule, Behaviour | undefined>();
  /** Steps taken by all questions so far. */
  spent = 0;

  constructor(private readonly pool: Pool) {
    this.ranges = new Ranges(pool);
    this.propositions = new Propositions(this.diagrams, pool, (name) => this.ranges.named(name));
    const depths = [...(pool.rules.length > MOST_RULES_UNROLLED_FULLY ? [] : [MAX_UNROLLED_FRAMES]), SHALLOW_FRAMES, 0];
    this.unrollings = depths.map((depth) => new Unrolling(this.propositions, depth));
  }

  neverFires(rule: Rule): boolean {
    if (rule.kind === "alarm" && this.ask(() => this.spansClash(rule.formula))) return true;
    const behaviour = this.behaviour(rule);
    if (behaviour) return !behaviour.states[0].canFire;
    return rule.kind === "require" && !requireDfa(rule.formula, this.pool).accepting.includes(1);
  }

  /** Whether the rule asks the same of every frame. */
  isInvariant(rule: Rule): boolean {
    return this.behaviour(rule)?.states.length === 1;
  }

  /** Whether the rule fires at such frames whatever the readings. An old life is one that is past every bound. */
  mustFire(rule: Rule, at: "every frame" | "first frame" | "old life"): boolean {
    const states = this.behaviour(rule)?.states ?? [];
    const holds = () => {
      if (at === "old life") return states.every(({ fires }) => this.diagrams.implies(this.oldLife(), fires));
      return this.diagrams.implies(at === "first frame" ? this.firstFrame() : ALWAYS, states[0].fires);
    };
    return states.length > 0 && this.ask(holds) === true;
  }

  /** Whether no run meets all these rules for good. Undefined if the search ran out of steps. */
  conflict(rules: readonly Rule[]): boolean | undefined {
    const behaviours = rules.flatMap((rule) => this.behaviour(rule) ?? []);
    const steps = QUESTION_STEPS + STEPS_PER_RULE_IN_SEARCH * rules.length;
    const search = (hasty: boolean) => this.ask(() => !canAllHold(this.diagrams, behaviours, hasty), steps);
    const found = search(true) === false ? false : search(false);
    if (found || rules.every((rule) => pastOf(rule).length === 0)) return found;
    // That search takes each frame's past as a given, so it cannot see that the rules also bind that past.
    const clashLater = (unrolling: Unrolling) => this.ask(() => this.clashLater(rules, unrolling));
    const [deepest, next] = this.unrollings;
    return this.clashAtStart(rules) || (clashLater(deepest) ?? clashLater(next)) || found;
  }

  /** Whether `other` has fired by the frame at which `rule` first does; among alarms and trees, at that very frame. */
  covers(other: Rule, rule: Rule): boolean {
    const [mine, theirs] = [this.behaviour(rule), this.behaviour(other)];
    if (!mine || !theirs) return false;
    const covered = () => {
      if (rule.kind === "require" || other.kind === "require") return isCovered(this.diagrams, mine, theirs);
      if (this.diagrams.implies(mine.states[0].fires, theirs.states[0].fires)) return true;
      return rule.kind === "alarm" && other.kind === "alarm" && this.follows(rule.formula, other.formula);
    };
    return this.ask(covered) === true;
  }

  /** Whether the rules cannot all be silent at a life's first frame, though each of them can. */
  private clashAtStart(rules: readonly Rule[]): boolean {
    const { diagrams } = this;
    const hopeful = rules.filter((rule) => !this.mustFire(rule, "first frame"));
    const firings = hopeful.map((rule) => this.behaviour(rule)?.states[0].fires ?? NEVER);
    const silent = () => firings.reduceRight((rest, fires) => diagrams.choose(fires, NEVER, rest), this.firstFrame());
    return this.ask(silent) === NEVER;
  }

  /** Whether, in an old life, the rules cannot all have been silent at every frame that the unrolling sees. */
  private clashLater(rules: readonly Rule[], unrolling: Unrolling): boolean {
    const { diagrams, propositions } = this;
    let silent = this.oldLife();
    for (let lag = unrolling.depth; lag >= 0; lag--) {
      for (const rule of rules) {
        const moves = behaviourOf(rule, unrolling, lag).states.flatMap((state) => state.moves);
        silent = diagrams.and(silent, propositions.joined("or", [...new Set(moves.map(({ when }) => when))]));
      }
    }
    return silent === NEVER;
  }

  private firstFrame(): Condition {
    return this.diagrams.not(this.unrollings[0].reaches(0, 1));
  }

  private oldLife(): Condition {
    return this.unrollings[0].reaches(0, VERY_OLD_FRAMES);
  }

  /** Looking as far back as the rule's share of steps allows. */
  private behaviour(rule: Rule): Behaviour | undefined {
    if (!this.behaviours.has(rule)) {
      const size = formulasOf(rule).flatMap(partsOf).length;
      const share = Math.min(POOL_STEPS / this.pool.rules.length, QUESTION_STEPS) + STEPS_PER_PART * size;
      let behaviour: Behaviour | undefined;
      for (const unrolling of this.unrollings) behaviour ??= this.ask(() => behaviourOf(rule, unrolling), share);
      this.behaviours.set(rule, behaviour);
    }
    return this.behaviours.get(rule);
  }

  /** Whether one conjunct needs at some frame what another rules out at all of those frames. */
  private spansClash(formula: Formula): boolean {
    const conjuncts = formula.kind === "and" ? chainOf(formula) : [];
    const lasting = conjuncts.flatMap((part) => neededThroughout(part) ?? []);
    const passing = lasting.length > 0 ? conjuncts.flatMap((part) => neededOnce(part) ?? []) : [];
    return passing.some(({ operand, bounds }) =>
      lasting.some(
        (rival) =>
          isInside(bounds, rival.bounds) &&
          this.diagrams.and(this.atPresent(operand), this.atPresent(rival.operand)) === NEVER,
      ),
    );
  }

  private atPresent(formula: Formula): Condition {
    return this.unrollings[this.unrollings.length - 1].at(formula, 0);
  }

  /** Whether `weak` holds wherever `strong` does, by their shapes. This sees through bounds of any length. */
  private follows(strong: Formula, weak: Formula): boolean {
    this.diagrams.spend(1);
    if (strong.kind === "or") return this.follows(strong.right, weak) && this.follows(strong.left, weak);
    if (weak.kind === "and") return this.follows(strong, weak.right) && this.follows(strong, weak.left);
    if (strong.kind === "and") return this.follows(strong.right, weak) || this.follows(strong.left, weak);
    if (weak.kind === "or") return this.follows(strong, weak.right) || this.follows(strong, weak.left);
    if ("name" in strong && "name" in weak && strong.name !== weak.name) return false;
    return this.diagrams.implies(this.atPresent(strong), this.atPresent(weak)) || this.followsInKind(strong, weak);
  }

  private followsInKind(strong: Formula, weak: Formula): boolean {
    if (strong.kind === "not" && weak.kind === "not") return this.follows(weak.operand, strong.operand);
    if (strong.kind === "since" && weak.kind === "since") {
      const parts = () => this.follows(strong.left, weak.left) && this.follows(strong.right, weak.right);
      return isInside(strong.bounds, weak.bounds) && parts();
    }
    return (
      "operand" in strong && "operand" in weak && asksMore(strong, weak) && this.follows(strong.operand, weak.operand)
    );
  }

  private ask<Answer>(question: () => Answer, steps = QUESTION_STEPS): Answer | undefined {
    this.diagrams.steps = steps;
    const answer = ifTractable(question);
    this.spent += steps - this.diagrams.steps + STEPS_PER_QUESTION;
    return answer;
  }
}

/** The parts of a rule that look at earlier frames. */
export function pastOf(rule: Rule): Formula[] {
  const parts = formulasOf(rule).flatMap(partsOf);
  return parts.filter((part) => isPast(part) || part.kind === "window");
}
