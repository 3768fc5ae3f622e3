/** Whether a pool's rules make sense. A refusal rests on a proof; where no proof is found, the rule passes. */
import { InputError } from "../../../core/input-error.ts";
import { list, quoted, quotedList } from "../../../core/wording.ts";
import { requireDfa, windowDfa } from "../automata/automata.ts";
import { doubtsAbout, refuse, remark } from "../syntax/places.ts";
import { formulasOf, looksAhead, namesIn, type Pool, partsOf, type Rule } from "../syntax/syntax.ts";
import { Neighbours } from "./neighbours.ts";
import { pastOf, Reasoner } from "./reasoner.ts";

/** Rules come in very many pairs and groups, so each kind of comparison stops after this many steps. */
const MAX_CONFLICT_STEPS = 5_000_000;
const MAX_ENTAILMENT_STEPS = 30_000_000;
const MOST_LIMITS = 3;

/** Throws an `InputError` at the first unsound rule. Returns remarks on what is allowed but probably not meant. */
export function checkPool(pool: Pool): string[] {
  for (const rule of pool.rules) checkAutomata(rule, pool);
  const reasoner = new Reasoner(pool);
  const remarks = pool.rules.flatMap((rule) => checkRule(reasoner, rule));
  const requires = pool.rules.filter((rule) => rule.kind === "require");
  const conflict = findConflict(reasoner, requires);
  if (conflict) refuseConflict(shrunk(reasoner, conflict));
  // Rules of different lives see different pasts, and each rule of normal behaviour has a signal to itself.
  const compared = pool.rules.filter(({ part }) => part !== "normal");
  const owners = [...new Set(compared.map(({ component }) => component))];
  const overlaps = owners.flatMap((owner) =>
    entailments(
      reasoner,
      compared.filter(({ component }) => component === owner),
    ),
  );
  return [...pool.signals.flatMap(doubtsAbout), ...remarks, ...overlaps];
}

/** False only with a proof, which knows the values that the pool's channels can take. */
export function canFire(pool: Pool, rule: Rule): boolean {
  return !new Reasoner({ ...pool, rules: [rule] }).neverFires(rule);
}

/** Whether every run on which the pool's rules stay silent sooner or later makes `rule` fire. */
export function contradicts(pool: Pool, rule: Rule): boolean {
  const reasoner = new Reasoner(pool);
  const related = new Neighbours(pool.rules).of(rule);
  return [related, pool.rules].some((rules) => reasoner.conflict([...rules, rule]) && !reasoner.conflict(rules));
}

function checkRule(reasoner: Reasoner, rule: Rule): string[] {
  const subject = subjectOf(rule);
  if (reasoner.neverFires(rule)) refuse(rule, `${subject} ${whyNever(rule)}${limitsOf(reasoner, rule)}`);
  if (reasoner.mustFire(rule, "every frame")) {
    const cause = rule.kind === "require" ? "no readings can satisfy it" : "it holds whatever the readings";
    refuse(rule, `${subject} always fires: ${cause}${limitsOf(reasoner, rule)}`);
  }
  if (reasoner.mustFire(rule, "old life")) {
    return [remark(rule, `${subject} fires whatever the readings, once a life is longer than its bounds`)];
  }
  if (reasoner.mustFire(rule, "first frame")) {
    return [remark(rule, `${subject} fires at the first frame of every life, where there is no past to look at`)];
  }
  const firstFrameOnly = rule.kind === "require" && !looksAhead(rule.formula);
  return firstFrameOnly ? [remark(rule, `${subject} stops checking once it is met; did you mean always (...)?`)] : [];
}

/** Builds the rule's automata, so that one past its limits is refused by name before any search meets it. */
function checkAutomata(rule: Rule, pool: Pool): void {
  try {
    if (rule.kind === "require") requireDfa(rule.formula, pool);
    for (const part of pastOf(rule)) if (part.kind === "window") windowDfa(part.operand, pool);
  } catch (error) {
    if (error instanceof InputError) refuse(rule, `${subjectOf(rule)} is too complex: ${error.reason}`);
    throw error;
  }
}

const subjectOf = (rule: Rule) => `the ${rule.kind} ${quoted(rule.name)}`;

/** The end of a refusal that a channel's range may explain. */
function limitsOf({ ranges }: Reasoner, rule: Rule): string {
  const limits = [...namesIn(formulasOf(rule))].flatMap((name) => {
    const [low, high] = ranges.named(name).map((end) => Number(end.toPrecision(4)));
    const ends = [Number.isFinite(low) && `at least ${low}`, Number.isFinite(high) && `at most ${high}`].filter(
      Boolean,
    );
    return ends.length > 0 ? [`${quoted(name)} is always ${ends.join(" and ")}`] : [];
  });
  return limits.length > 0 ? ` (${list(limits, MOST_LIMITS)})` : "";
}

function whyNever(rule: Rule): string {
  if (rule.kind !== "require") return "can never fire: no readings satisfy it";
  const waits = (part: { kind: string; bounds?: unknown }) =>
    ["eventually", "until"].includes(part.kind) && !part.bounds;
  const cause = partsOf(rule.formula).some(waits)
    ? "whatever has happened, later frames could still satisfy it; set a deadline, as in eventually[0,20]"
    : "no readings can violate it";
  return `has no bad prefix, so it can never fire: ${cause}`;
}

/** All the rules at once, and then small groups of related ones, on which a search gets further. */
function findConflict(reasoner: Reasoner, rules: readonly Rule[]): readonly Rule[] | undefined {
  const overall = reasoner.conflict(rules);
  if (overall) return rules;
  const limit = reasoner.spent + MAX_CONFLICT_STEPS;
  const neighbours = new Neighbours(rules);
  function* groups(): Generator<Rule[]> {
    for (const rule of rules) {
      const names = namesIn(overall === undefined ? formulasOf(rule) : pastOf(rule));
      const invariants = neighbours.testing(names).filter((other) => other !== rule && reasoner.isInvariant(other));
      if (invariants.length > 0 || overall === undefined) yield [...invariants, rule];
    }
    if (overall !== undefined) return;
    for (const rule of rules) for (const other of neighbours.before(rule)) yield [other, rule];
    for (const rule of rules) yield [...neighbours.of(rule), rule];
  }
  for (const group of groups()) {
    if (reasoner.spent > limit) break;
    if (reasoner.conflict(group)) return rules.filter((rule) => group.includes(rule));
  }
  return undefined;
}

/** Leaves out ever shorter runs of rules, as long as the rest still conflict. */
function shrunk(reasoner: Reasoner, conflicting: readonly Rule[]): readonly Rule[] {
  let rules = conflicting;
  for (let run = rules.length >> 1; run > 0; run >>= 1) {
    for (let start = 0; start < rules.length; ) {
      const rest = rules.toSpliced(start, run);
      if (reasoner.conflict(rest)) rules = rest;
      else start += run;
    }
  }
  return rules;
}

function refuseConflict(rules: readonly Rule[]): never {
  const rule = rules[rules.length - 1];
  const subject = subjectOf(rule);
  if (rules.length === 1) refuse(rule, `${subject} always fires sooner or later: no readings can keep to it`);
  const others = quotedList(rules.slice(0, -1).map(({ name }) => name));
  const all = rules.length > 2 ? "them all" : "both";
  return refuse(rule, `${subject} contradicts ${others}: no readings can satisfy ${all}`);
}

const TOO_MANY_PAIRS = "from here on, rules were not compared with the others: there are too many pairs";

/** One remark for each rule that adds nothing. Of rules that are alike, the first is taken to be the wanted one. */
function entailments(reasoner: Reasoner, rules: readonly Rule[]): string[] {
  const neighbours = new Neighbours(rules);
  const limit = reasoner.spent + MAX_ENTAILMENT_STEPS;
  const remarks: string[] = [];
  for (const rule of rules) {
    if (reasoner.spent > limit) return [...remarks, remark(rule, TOO_MANY_PAIRS)];
    const covers = (other: Rule) => reasoner.covers(other, rule);
    const wider =
      neighbours.before(rule).find(covers) ??
      neighbours.after(rule).find((other) => covers(other) && !reasoner.covers(rule, other));
    if (wider) remarks.push(remark(rule, entailment(rule, wider, reasoner.covers(rule, wider))));
  }
  return remarks;
}

function entailment(rule: Rule, wider: Rule, mutual: boolean): string {
  const [name, other] = [quoted(rule.name), quoted(wider.name)];
  if (mutual) return `${name} and ${other} entail each other: they first fire at the same frame`;
  if (rule.kind === "require") return `${name} is entailed by ${other}, which has always fired by the time it does`;
  const when = wider.kind === "require" ? "has always fired by the time" : "fires whenever";
  return `${name} entails ${other}, which ${when} it does`;
}
