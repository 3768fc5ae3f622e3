/** The temporal half of the default warmup: alarms for the failures that follow events rather than gradual wear. */
import { Monitor } from "../../host/monitor.ts";
import { compile } from "../compiler/compile.ts";
import type { Fleet, Life } from "../data/fleet.ts";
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
/** Half of that will do if this share of its warnings are on time: it has found one of several ways to fail. */
const EXACT_SHARE = 0.9;
/** Such a pool is kept only if it adds more than this share to what the rules do alone, since it may by luck. */
const LUCK = 0.08;
/** Rules may alarm in up to this share of running units, in their last frames, if they earn nearly all the credit. */
const MOST_PENDING = 0.25;
const NEARLY_ALL = 0.95;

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
  /** Running units that alarm beyond the budget, because they look about to fail. The user must be told. */
  readonly pending: readonly Life[];
}

export function mineCauses(fleet: Fleet, goal: Goal, pool: PoolSoFar): Causes {
  const silence = new Int32Array(fleet.lives.length).fill(-1);
  const nothing = { channels: [], rules: [], formulas: 0, alone: false, firstAlarms: silence, pending: [] };
  const outcomes = fleet.lives.map((life, at) => outcomeOf(life, (pool.firstAlarms ?? silence)[at]));
  const { failures, onTime, late, misses, survivors } = summarise(outcomes, goal);
  const trustedShare = onTime >= EXACT_SHARE * (failures - misses) ? TRUSTED_SHARE / 2 : TRUSTED_SHARE;
  const ways = {
    // More rules can only make a first alarm earlier.
    join: pool.firstAlarms !== undefined && misses + late * (1 - UNTIMELY) > LEAST_WORTH,
    replace: onTime < trustedShare * failures,
  };
  if (pool.formulas < 1 || !(ways.join || ways.replace)) return nothing;
  const written = ({ cover, alone }: Choice) =>
    cover.formulas.length === 0 ? nothing : { ...nothing, ...rulesOf(cover, fleet), alone };

  const strict = choose(new Workbench(fleet, goal), pool, ways);
  if (survivors === 0 || !strict.heldBack) return written(strict);
  // The records of some units may end between the cause and the failure. Their last frames then refute nothing.
  const lives = fleet.lives.map((life): Life => (life.ending === "open" ? { ...life, ending: "repaired" } : life));
  const lenient = choose(new Workbench({ ...fleet, lives }, goal), pool, ways);
  const causes = written(lenient);
  const pending = fleet.lives.filter(({ ending }, at) => ending === "open" && causes.firstAlarms[at] >= 0);
  const isCredible = lenient.cover.credit >= NEARLY_ALL * lenient.cover.ledger.failures;
  return isCredible && pending.length <= MOST_PENDING * survivors ? { ...causes, pending } : written(strict);
}

interface Choice {
  readonly cover: Cover;
  readonly alone: boolean;
  /** One formula would warn of nearly all failures on time, and the budget has cost many of them. */
  readonly heldBack: boolean;
}

function choose(bench: Workbench, pool: PoolSoFar, ways: { join: boolean; replace: boolean }): Choice {
  const [joined, fresh] = [new Cover(bench, pool.firstAlarms), new Cover(bench)];
  const { failures } = fresh.ledger;
  if (ways.replace) fresh.fill(pool.formulas);
  const margin = Math.max(LEAST_WORTH, LUCK * fresh.credit);
  if (ways.join && fresh.credit + margin < failures) joined.fill(pool.formulas);
  const alone = fresh.formulas.length > 0 && fresh.credit + margin > joined.credit;
  const cover = alone ? fresh : joined;
  const unlimited = Math.max(joined.creditAtAnyPrice, fresh.creditAtAnyPrice);
  return { cover, alone, heldBack: unlimited >= NEARLY_ALL * failures && cover.credit < UNTIMELY * unlimited };
}

function rulesOf(cover: Cover, fleet: Fleet): Omit<Causes, "alone" | "pending"> {
  const rules = cover.formulas.map(
    (formula, at): Rule => ({ kind: "alarm", name: `cause_${at + 1}`, learned: true, formula }),
  );
  const channels = channelsOf(cover, cover.bench.channels);
  const monitor = Monitor.loadSync(compile(withoutUnused({ signals: fleet.signals, channels, bands: [], rules })));
  const frames = Int32Array.from(firstAlarms(monitor, fleet), ({ alarmFrame = 0 }) => alarmFrame - 1);
  return { channels, rules, formulas: rules.length, firstAlarms: frames };
}
