/**
 * What a user would do without a pool: alarm on one smoothed signal, or service at a fixed age. Each is a learner
 * whose result is a pool of one rule, so it is compiled and measured exactly as ours is.
 */
import { least } from "d3-array";
import { sortedPresent } from "../../core/columns.ts";
import { InputError } from "../../core/input-error.ts";
import { sum } from "../../core/statistics.ts";
import type { Fleet } from "../data/fleet.ts";
import { featuresOf } from "../learn/features/features.ts";
import type { Goal, Learned, Learner } from "../learn/goal/goal.ts";
import { claimName, withoutUnused } from "../learn/pool/names.ts";
import { call } from "../learn/pool/writing.ts";
import { replay } from "../learn/sample/replay.ts";
import { type Run, wholeRunsOf } from "../learn/sample/runs.ts";
import { Sample } from "../learn/sample/sample.ts";
import type { Channel, Formula, Rule } from "../logic/syntax/syntax.ts";
import { gradeOfLead } from "../scoring/summary.ts";
import { failuresOf } from "./folds.ts";

const SMOOTHING_FRAMES = 7;
/** No alarm is raised while the smoothing rests on fewer frames than this. */
const SETTLING_FRAMES = 10;
/** Few lives tell few levels apart. */
const LEVELS = { most: 300, perLife: 20 };
/**
 * The share of failures that each may miss for the sake of its lead error. A miss costs only the wanted lead, so by
 * lead error alone a vague alarm does best by never sounding. The interval is thus a B10 life.
 */
const TOLERATED_MISSES = { threshold: 0.3, service: 0.1 };

/** An alarm where `sign * channel >= level`, and how it did on the training lives. */
interface Setting {
  readonly name: string;
  readonly sign: 1 | -1;
  readonly level: number;
  readonly squaredError: number;
  readonly misses: number;
  readonly falseAlarms: number;
}

/** The channels on which a baseline may set its level. */
interface Choices {
  readonly candidates: readonly Channel[];
  readonly beneath: readonly Channel[];
  readonly signs: readonly (1 | -1)[];
}

/** It may use the pool's regimes and spike filters, so that the comparison is with the best that one signal can do. */
export const learnThreshold: Learner = (fleet, goal) =>
  learnLevel(fleet, goal, "threshold", (sample, taken) => {
    const { features, clocks, channels } = featuresOf(sample, taken);
    const candidates = [...features.filter(({ source }) => !source), ...clocks].map(({ name }) => ({
      name: claimName(`${name}_smooth`, taken),
      value: call("smooth", name, SMOOTHING_FRAMES),
    }));
    return { candidates, beneath: channels, signs: [1, -1] };
  });

export const learnInterval: Learner = (fleet, goal) =>
  learnLevel(fleet, goal, "service", (_, taken) => ({
    candidates: [{ name: claimName("frames_in_service", taken), value: call("age") }],
    beneath: [],
    signs: [1],
  }));

function learnLevel(
  fleet: Fleet,
  goal: Goal,
  name: keyof typeof TOLERATED_MISSES,
  offer: (sample: Sample, taken: Set<string>) => Choices,
): Learned {
  if (failuresOf(fleet) === 0) throw new InputError("there is no failure to tune a baseline on");
  const sample = new Sample(fleet, goal, wholeRunsOf(fleet, goal));
  const taken = new Set(fleet.signals.map((signal) => signal.name));
  const choices = offer(sample, taken);
  const best = choose(trySettings(sample, choices), sample, TOLERATED_MISSES[name]);
  const age = { name: claimName("frames_seen", taken), value: call("age") };
  const channels = [...choices.beneath, ...choices.candidates, age];
  const rules: Rule[] = best ? [{ kind: "alarm", name, formula: formulaOf(best, age.name) }] : [];
  const pool = withoutUnused({ signals: fleet.signals, channels, bands: [], rules });
  const stopped = best ? "every level was tried" : "no level keeps within the false alarms allowed";
  // A monitor needs a signal to count frames by, even if it reads none.
  return { pool: { ...pool, signals: fleet.signals }, rounds: [], stopped, warnings: [] };
}

function formulaOf({ name, sign, level }: Setting, age: string): Formula {
  return {
    kind: "and",
    left: { kind: "compare", name, comparison: sign > 0 ? ">=" : "<=", value: sign * level },
    right: { kind: "compare", name: age, comparison: ">", value: SETTLING_FRAMES },
  };
}

/** One pass over the lives tries every level. */
function trySettings(sample: Sample, { candidates, beneath, signs }: Choices): Setting[] {
  if (candidates.length === 0) return [];
  const [channels, names] = [[...beneath, ...candidates], candidates.map(({ name }) => name)];
  const sweeps = sample
    .trace(channels, names)
    .map((values) => levelsOf(values, Math.min(LEVELS.most, LEVELS.perLife * sample.lives)))
    .map((levels, column) => signs.map((sign) => new LevelSweep(names[column], sign, levels, sample.goal)));
  replay(sample.fleet, sample.runs, channels, names, (run, first, traced) => {
    for (const [column, values] of traced.entries()) {
      for (const sweep of sweeps[column]) sweep.climb(run, first, values);
    }
  });
  return sweeps.flat().flatMap((sweep) => sweep.settings());
}

/** Rising levels of `sign * channel`. A life climbs them once, and the frame that reaches a level is its alarm. */
class LevelSweep {
  private readonly levels: Float32Array;
  private readonly squaredErrors: Float64Array;
  private readonly misses: Float64Array;
  private readonly falseAlarms: Float64Array;
  /** The lowest level that the life has yet to reach. */
  private next = 0;

  constructor(
    private readonly name: string,
    private readonly sign: 1 | -1,
    levels: readonly number[],
    private readonly goal: Goal,
  ) {
    this.levels = Float32Array.from(levels, (level) => sign * level).sort();
    [this.squaredErrors, this.misses, this.falseAlarms] = [0, 0, 0].map(() => new Float64Array(levels.length));
  }

  /** `values` is the stretch of the run from frame `first` on. */
  climb(run: Run, first: number, values: Float32Array): void {
    const { levels, sign } = this;
    for (let at = Math.max(0, SETTLING_FRAMES - first); at < values.length && this.next < levels.length; at++) {
      let reached = this.next;
      while (reached < levels.length && sign * values[at] >= levels[reached]) reached++;
      if (reached > this.next) this.count(run, first + at + 1, reached);
    }
    if (first + values.length < run.life.frameCount) return;
    this.count(run, undefined, levels.length);
    this.next = 0;
  }

  settings(): Setting[] {
    const { name, sign, squaredErrors, misses, falseAlarms } = this;
    return Array.from(this.levels, (level, at) => {
      return { name, sign, level, squaredError: squaredErrors[at], misses: misses[at], falseAlarms: falseAlarms[at] };
    });
  }

  /** Counts one outcome for each level from the next to below `end`. */
  private count({ life: { ending, frameCount }, weight }: Run, alarmFrame: number | undefined, end: number) {
    const { goal, squaredErrors, misses, falseAlarms } = this;
    const lead = alarmFrame && frameCount - alarmFrame;
    const grade = gradeOfLead(ending, lead, goal);
    const squaredError = ending === "failed" ? weight * ((lead ?? 0) - goal.lead) ** 2 : 0;
    const faults = grade === "missed" ? misses : grade === "false alarm" ? falseAlarms : undefined;
    for (let level = this.next; level < end; level++) {
      squaredErrors[level] += squaredError;
      if (faults) faults[level] += weight;
    }
    this.next = end;
  }
}

function levelsOf(values: Float32Array, count: number): number[] {
  const sorted = sortedPresent(values);
  const picks = Math.min(count, sorted.length);
  const levels = Array.from({ length: picks }, (_, pick) => sorted[Math.floor(((pick + 0.5) * sorted.length) / picks)]);
  return [...new Set(levels)];
}

/** The least lead error that the false alarms and misses allow. */
function choose(settings: readonly Setting[], { runs, goal }: Sample, toleratedMisses: number): Setting | undefined {
  const lives = (failed: boolean) =>
    sum(runs.map(({ life, weight }) => ((life.ending === "failed") === failed ? weight : 0)));
  const [failures, survivors] = [lives(true), lives(false)];
  const excess = ({ misses }: Setting) => Math.max(0, misses - toleratedMisses * failures);
  const allowed = settings.filter(({ falseAlarms }) => falseAlarms <= goal.falseAlarms * survivors);
  return least(allowed, (one, other) => excess(one) - excess(other) || one.squaredError - other.squaredError);
}
