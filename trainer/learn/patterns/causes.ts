/** The temporal half of the default warmup: alarms for the failures that follow events rather than gradual wear. */

import { counted } from "../../../core/wording.ts";
import { Monitor } from "../../../host/runtime/monitor.ts";
import { compile } from "../../compiler/compile.ts";
import type { Fleet } from "../../data/fleet.ts";
import { type Channel, type Formula, partsOf, type Rule } from "../../logic/syntax/syntax.ts";
import { firstAlarms } from "../../scoring/leads.ts";
import { type Summary, summarise } from "../../scoring/summary.ts";
import type { Goal } from "../goal/goal.ts";
import { withoutUnused } from "../pool/names.ts";
import { outcomesOf } from "../selection/level.ts";
import { Cover } from "./cover.ts";
import { LEAST_WORTH, UNTIMELY } from "./ledger.ts";
import { channelsOf, rulesOf } from "./rules.ts";
import { isSharp } from "./shapes.ts";
import type { Vocabulary } from "./vocabulary.ts";
import { Workbench } from "./workbench.ts";

/** A pool that warns of fewer failures than this on time may have misread the fleet, and is worth replacing. */
const TRUSTED_SHARE = 0.6;
/** Half of that will do if this share of its warnings are on time: it has found one of several ways to fail. */
const EXACT_SHARE = 0.9;
/** With no more timely warnings than this, it may have been fitted to noise. */
const FEW_TO_TRUST = 30;
/** In frames. The search's time grows with the lead, and beyond this a mere doubt is not worth it. */
const LONG_LEAD = 250;
/** One pool is better than another if it adds more than this share to it, since less may be luck. */
const LUCK = 0.08;
/** The user is told of a rule that rests on fewer failures than this. */
const FEW_TO_SETTLE = 15;

export interface PoolSoFar {
  /** Formulas left in the budget. */
  readonly formulas: number;
  /** For each life, the frame of the pool's first alarm, from 0; -1 for none. Absent if the pool has no alarm. */
  readonly firstAlarms?: Int32Array;
  /** The same, were false alarms free. A pool that only the budget makes late has not misread the fleet. */
  readonly unrestrained?: Int32Array;
}

export interface Causes {
  readonly channels: readonly Channel[];
  readonly rules: readonly Rule[];
  /** The rules replace the alarms of the pool so far: they do better, and keep the false-alarm budget, without them. */
  readonly alone: boolean;
  /** Of these rules by themselves, through the compiled table. */
  readonly firstAlarms: Int32Array;
  /** The same of a better rule, if there is one that the false-alarm budget forbids. */
  readonly unrestrained?: Int32Array;
  readonly warnings: readonly string[];
}

export function mineCauses(fleet: Fleet, goal: Goal, pool: PoolSoFar): Causes {
  const silence = new Int32Array(fleet.lives.length).fill(-1);
  const nothing = { channels: [], rules: [], alone: false, firstAlarms: silence, warnings: [] };
  const doubts = doubtsAbout(pool, fleet, goal);
  if (pool.formulas < 1 || !(doubts.mayJoin || doubts.mayReplace)) return nothing;
  const bench = new Workbench(fleet, goal);
  const { cover, alone, forbidden } = choose(bench, pool, doubts);
  const unrestrained = forbidden && alarmsOf([forbidden], bench, fleet);
  if (cover.formulas.length === 0) return { ...nothing, unrestrained };
  const rules = rulesOf(cover);
  return {
    channels: channelsOf(cover.formulas, bench),
    rules,
    alone,
    firstAlarms: alarmsOf(cover.formulas, bench, fleet),
    unrestrained,
    warnings: cover.formulas.flatMap((formula, at) => ofScarcity(rules[at].name, bench.warningsOf(formula).length)),
  };
}

function doubtsAbout({ firstAlarms, unrestrained }: PoolSoFar, { lives }: Fleet, goal: Goal) {
  const [kept, free] = [firstAlarms, unrestrained].map((alarms) => summarise(outcomesOf(lives, alarms), goal));
  const isExact = ({ onTime, failures, misses }: Summary) => onTime >= EXACT_SHARE * (failures - misses);
  const isSound = (summary: Summary) =>
    summary.onTime >= (isExact(summary) ? TRUSTED_SHARE / 2 : TRUSTED_SHARE) * summary.failures;
  const { misses, late } = isSound(free) ? free : kept;
  return {
    isTrusted: isSound(kept) || isSound(free),
    mayReplace: !isSound(kept) || !isExact(kept) || (kept.onTime <= FEW_TO_TRUST && goal.lead <= LONG_LEAD),
    // More rules can only make a first alarm earlier.
    mayJoin: misses + late * (1 - UNTIMELY) > LEAST_WORTH,
  };
}

/** Between rules that stand alone, and rules that join the pool so far. */
function choose(bench: Workbench, pool: PoolSoFar, { isTrusted, mayReplace, mayJoin }: ReturnType<typeof doubtsAbout>) {
  const { vocabulary } = bench;
  const joined = new Cover(bench, vocabulary.atoms, pool.firstAlarms);
  const fresh = new Cover(
    bench,
    vocabulary.atoms.filter((atom) => !isTrusted || isEvent(atom, vocabulary)),
  );
  if (mayReplace) fresh.fill(pool.formulas);
  const margin = Math.max(LEAST_WORTH, LUCK * fresh.credit);
  // An event that warns as well is the plainer account. A threshold is more likely a crude view of the same wear.
  const rivals = namesEvents(fresh)
    ? fresh.credit >= (1 - LUCK) * joined.credit
    : !isTrusted && fresh.credit > joined.credit + margin;
  const mayGain = rivals ? joined.edgeOver(fresh) > margin : isTrusted || fresh.edgeOver(joined) > LEAST_WORTH;
  if (mayJoin && mayGain) joined.fill(pool.formulas);
  const alone = rivals && fresh.credit + margin > joined.credit;
  const cover = alone ? fresh : joined;
  return { cover, alone, forbidden: fresh.forbidden(cover.credit + margin) };
}

function namesEvents({ formulas, bench }: Cover): boolean {
  return formulas.length > 0 && formulas.flatMap(partsOf).every((part) => isEvent(part, bench.vocabulary));
}

/** Whole numbers with no gap among them may be a coarse sensor's readings. */
function isEvent(part: Formula, vocabulary: Vocabulary): boolean {
  return part.kind !== "compare" || (vocabulary.gaps.has(part.name) && isSharp(part, vocabulary));
}

function alarmsOf(formulas: readonly Formula[], bench: Workbench, fleet: Fleet): Int32Array {
  const rules = formulas.map((formula, at): Rule => ({ kind: "alarm", name: `rule_${at}`, formula }));
  const pool = withoutUnused({ signals: fleet.signals, channels: channelsOf(formulas, bench), bands: [], rules });
  return Int32Array.from(firstAlarms(Monitor.loadSync(compile(pool)), fleet), ({ alarmFrame = 0 }) => alarmFrame - 1);
}

function ofScarcity(rule: string, failures: number): string[] {
  const warning =
    `The rule ${rule} rests on only ${counted(failures, "failure")}. Its bounds may be off, and it may lack a ` +
    "condition that they never put to the test.";
  return failures < FEW_TO_SETTLE ? [warning] : [];
}
