/**
 * Spends a false-alarm budget. Near its end, which rule looks best hangs on one survivor or two, so the choice is made
 * on many resamples of the lives. A rule is trusted as far as those choices agree on the lives that it flags.
 */
import { randomPoisson } from "d3-random";
import { seeded } from "../../../core/random.ts";
import { mean } from "../../../core/statistics.ts";
import type { Atom, Formula } from "../../logic/syntax/syntax.ts";
import { contrast, LEAST_EVIDENCE } from "./evidence.ts";
import type { Alarms } from "./lanes.ts";
import { LEAST_WORTH, type Leads, type Ledger, withAlarms } from "./ledger.ts";
import { both, lengthOf } from "./shapes.ts";
import type { Workbench } from "./workbench.ts";

const RESAMPLES = 32;
/** The atoms that are tried in pairs, and the words that their pairs may read. */
const MAX_ATOMS = 128;
const PAIR_WORDS = 2e8;
/** A rule is taken to cause this many more false alarms than it shows, so that a narrow one does not look free. */
const UNSEEN_ALARMS = 3;
/** In failures, for each nat of a rule's length. */
const LENGTH_PRICE = 0.1;
/** In failures: what a rule must add to the others. More than one, whose warning could be chance. */
const LEAST_GAIN = 1.5;

interface Option {
  readonly formula: Formula;
  readonly alarms: Alarms;
  readonly cost: number;
}

/** `found` are the search's formulas. With the `prior` alarms, the rules trouble `allowed` survivors at most. */
export function byConsensus(
  bench: Workbench,
  atoms: readonly Atom[],
  found: readonly Formula[],
  prior: Leads,
  allowed: number,
): Formula[] {
  const { ledger, vocabulary, goal } = bench;
  const spare = allowed - ledger.falseAlarmsOf(prior);
  const options = [...found, ...plainRules(bench, atoms, prior, allowed)].flatMap((formula, at) => {
    const [alarms, length] = [bench.findAlarms(formula), lengthOf(formula, vocabulary)];
    const { credit, falseAlarms } = ledger.gainOf(alarms, prior);
    // Of so many pairs, some flag a few failures and no survivor by chance.
    const evidence = contrast(credit, ledger.failures, falseAlarms, ledger.survivors);
    const isReal = at < found.length || evidence >= length + LEAST_EVIDENCE;
    return isReal && falseAlarms <= spare ? { formula, alarms, cost: LENGTH_PRICE * length } : [];
  });
  const copies = randomPoisson.source(seeded(goal.seed))(1);
  const [picks, votes] = [new Set<Option>(), new Float64Array(prior.length)];
  for (let resample = 0; resample < RESAMPLES; resample++) {
    const { chosen, leads } = bestBuys(options, ledger, prior, spare, Uint8Array.from(prior, copies));
    for (const option of chosen) picks.add(option);
    for (let life = 0; life < leads.length; life++) votes[life] += +(leads[life] >= 0);
  }
  const trustIn = ({ alarms }: Option) => mean(alarms.lives.map((life) => votes[life]));
  const ranked = [...picks].sort((first, second) => trustIn(second) - trustIn(first));
  return admitted(ranked, ledger, prior, allowed).map(({ formula }) => formula);
}

/** In their order, those that add something and that the budget has room for. */
function admitted(ranked: readonly Option[], ledger: Ledger, prior: Leads, allowed: number): Option[] {
  let rules: Option[] = [];
  const gainBeside = (others: readonly Option[], { alarms }: Option) => {
    const before = others.map((other) => other.alarms).reduce(withAlarms, prior);
    return { before, ...ledger.gainOf(alarms, before) };
  };
  for (const option of ranked) {
    const { before, credit, falseAlarms } = gainBeside(rules, option);
    if (credit <= LEAST_GAIN || ledger.falseAlarmsOf(before) + falseAlarms > allowed) continue;
    rules.push(option);
    // A wider rule may make narrower ones needless.
    for (const rule of rules) {
      const others = rules.filter((other) => other !== rule);
      if (gainBeside(others, rule).credit <= LEAST_GAIN) rules = others;
    }
  }
  return rules;
}

/** Atoms, alone and in pairs. The search passes over those that flag few failures, though hardly any survivor. */
function plainRules(bench: Workbench, given: readonly Atom[], prior: Leads, allowed: number): Formula[] {
  const { ledger, columns, truths } = bench;
  const atoms = truths
    .distinct(given)
    .map((atom) => ({ atom, ...ledger.gainOf(bench.alarmsOf(atom), prior) }))
    .filter(({ credit }) => credit > LEAST_WORTH)
    .sort(
      (first, second) => second.credit / (second.falseAlarms + allowed) - first.credit / (first.falseAlarms + allowed),
    )
    .slice(0, Math.min(MAX_ATOMS, Math.sqrt((2 * PAIR_WORDS) / truths.lanes.words)))
    .map(({ atom }) => ({ atom, signal: columns.signalOf(atom.name) }));
  return atoms.flatMap(({ atom, signal }, at) => [
    atom,
    ...atoms.slice(at + 1).flatMap((other) => (other.signal === signal ? [] : both(atom, other.atom))),
  ]);
}

/** Takes the most warnings for a false alarm, again and again, with each life counted as often as `copies` says. */
function bestBuys(options: readonly Option[], ledger: Ledger, prior: Leads, budget: number, copies: Uint8Array) {
  const chosen: Option[] = [];
  for (let [leads, spare, left] = [prior, budget, options]; ; ) {
    let best: { option: Option; falseAlarms: number; value: number } | undefined;
    left = left.filter((option) => {
      const { credit, falseAlarms } = ledger.gainOf(option.alarms, leads, copies);
      const value = (credit - option.cost) / (falseAlarms + UNSEEN_ALARMS);
      if (falseAlarms <= spare && value > (best?.value ?? 0)) best = { option, falseAlarms, value };
      return falseAlarms <= spare && value > 0;
    });
    if (!best) return { chosen, leads };
    chosen.push(best.option);
    leads = withAlarms(leads, best.option.alarms);
    spare -= best.falseAlarms;
  }
}
