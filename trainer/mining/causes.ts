/** The temporal half of the default warmup: alarms for the failures that follow events rather than gradual wear. */
import { Monitor } from "../../host/monitor.ts";
import { compile } from "../compiler/compile.ts";
import type { Fleet } from "../data/fleet.ts";
import { firstAlarms } from "../evaluation/leads.ts";
import { summarise } from "../evaluation/summary.ts";
import { outcomeOf } from "../fleet/level.ts";
import type { Goal } from "../learning/learner.ts";
import { withoutUnused } from "../learning/names.ts";
import type { Channel, Rule } from "../logic/syntax.ts";
import { Cover, LEAST_WORTH } from "./cover.ts";
import { UNTIMELY } from "./ledger.ts";
import { channelsOf } from "./standing-in.ts";
import { Workbench } from "./workbench.ts";

/** A pool that warns of fewer failures than this on time may have misread the fleet, and is worth replacing. */
const TRUSTED_SHARE = 0.6;
/** Such a pool is kept only if it adds more than this share to what the rules do alone, since it may by luck. */
const LUCK = 0.08;

export interface PoolSoFar {
  /** Formulas left in the budget. */
  readonly formulas: number;
  /** For each life, the frame of the pool's first alarm, from 0; -1 for none. Absent if the pool has no alarm. */
  readonly firstAlarms?: Int32Array;
}

export interface Causes {
  readonly channels: readonly Channel[];
  readonly rules: readonly Rule[];
  readonly formulas: number;
  /** The rules replace the alarms of the pool so far: they do better, and keep the false-alarm budget, without them. */
  readonly alone: boolean;
  /** Of these rules by themselves, through the compiled table. */
  readonly firstAlarms: Int32Array;
}

export function mineCauses(fleet: Fleet, goal: Goal, pool: PoolSoFar): Causes {
  const silence = new Int32Array(fleet.lives.length).fill(-1);
  const nothing = { channels: [], rules: [], formulas: 0, alone: false, firstAlarms: silence };
  const outcomes = fleet.lives.map((life, at) => outcomeOf(life, (pool.firstAlarms ?? silence)[at]));
  const { failures, onTime, late, misses } = summarise(outcomes, goal);
  // More rules can only make a first alarm earlier.
  const worthJoining = pool.firstAlarms !== undefined && misses + late * (1 - UNTIMELY) > LEAST_WORTH;
  const worthReplacing = onTime < TRUSTED_SHARE * failures;
  if (pool.formulas < 1 || !(worthJoining || worthReplacing)) return nothing;

  const bench = new Workbench(fleet, goal);
  const joined = new Cover(bench, pool.firstAlarms);
  const fresh = new Cover(bench);
  if (worthReplacing) fresh.fill(pool.formulas);
  const margin = Math.max(LEAST_WORTH, LUCK * fresh.credit);
  if (worthJoining && fresh.credit + margin < joined.ledger.failures) joined.fill(pool.formulas);
  const alone = fresh.formulas.length > 0 && (!pool.firstAlarms || fresh.credit + margin > joined.credit);
  const cover = alone ? fresh : joined;
  if (cover.formulas.length === 0) return nothing;

  const rules = cover.formulas.map(
    (formula, at): Rule => ({ kind: "alarm", name: `cause_${at + 1}`, learned: true, formula }),
  );
  const channels = channelsOf(cover, bench.channels);
  const monitor = Monitor.loadSync(compile(withoutUnused({ signals: fleet.signals, channels, bands: [], rules })));
  const frames = Int32Array.from(firstAlarms(monitor, fleet), ({ alarmFrame = 0 }) => alarmFrame - 1);
  return { channels, rules, formulas: rules.length, alone, firstAlarms: frames };
}
