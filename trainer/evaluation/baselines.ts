/**
 * What a user would do without a pool: alarm on one smoothed signal, or service at a fixed age. Each is a learner
 * whose result is a pool of one rule, so it is compiled and measured exactly as ours is.
 */
import { InputError } from "../../firmware-bridge/input-error.ts";
import type { Fleet } from "../data/fleet.ts";
import { conditionSignals } from "../fleet/inputs.ts";
import { Lessons, replay } from "../fleet/lessons.ts";
import { sortedPresent } from "../fleet/spread.ts";
import { call } from "../fleet/writing.ts";
import type { Goal, Learned, Learner } from "../learning/learner.ts";
import { claimName, withoutUnused } from "../learning/names.ts";
import type { Channel, Formula, Rule } from "../logic/syntax.ts";
import { failuresOf } from "./folds.ts";
import { sum } from "./statistics.ts";
import { gradeOf, leadOf, type Outcome } from "./summary.ts";

const SMOOTHING_FRAMES = 7;
/** No alarm is raised while the smoothing rests on fewer frames than this. */
const SETTLING_FRAMES = 10;
const LEVELS = 300;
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
  squaredError: number;
  misses: number;
  falseAlarms: number;
}

/** The channels on which a baseline may set its level. */
interface Choices {
  readonly candidates: readonly Channel[];
  readonly beneath: readonly Channel[];
  readonly signs: readonly (1 | -1)[];
}

/** It may use the pool's regimes and spike filters, so that the comparison is with the best that one signal can do. */
export const learnThreshold: Learner = (fleet, goal) =>
  learnLevel(fleet, goal, "threshold", (lessons, taken) => {
    const { inputs, channels } = conditionSignals(lessons, taken);
    const candidates = [
      ...inputs.filter(({ kind }) => kind !== "derived"),
      ...fleet.signals.filter(({ categories }) => !categories),
    ].map(({ name }) => ({ name: claimName(`${name}_smooth`, taken), value: call("smooth", name, SMOOTHING_FRAMES) }));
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
  offer: (lessons: Lessons, taken: Set<string>) => Choices,
): Learned {
  if (failuresOf(fleet) === 0) throw new InputError("there is no failure to tune a baseline on");
  const lessons = new Lessons(fleet, goal);
  const taken = new Set(fleet.signals.map((signal) => signal.name));
  const choices = offer(lessons, taken);
  const best = choose(trySettings(lessons, choices), lessons, TOLERATED_MISSES[name]);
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

/** One pass over the lives tries every level: a ladder of rising levels is climbed once in each. */
function trySettings(lessons: Lessons, { candidates, beneath, signs }: Choices): Setting[] {
  if (candidates.length === 0) return [];
  const [channels, names] = [[...beneath, ...candidates], candidates.map(({ name }) => name)];
  const ladders = lessons
    .trace(channels, names)
    .map(levelsOf)
    .flatMap((rising, column) =>
      signs.map((sign) => {
        const signed = sign > 0 ? rising : rising.map((level) => -level).reverse();
        const settings = signed.map((level) => newSetting(names[column], sign, level));
        return { column, sign, settings, next: 0 };
      }),
    );
  const runs = lessons.runs.filter(({ start }) => start === 0);
  replay(lessons.fleet, runs, channels, names, ({ life, weight }, first, traced) => {
    const { unit, ending, frameCount } = life;
    const note = (setting: Setting, alarmFrame?: number) =>
      count(setting, { unit, ending, frameCount, alarmFrame }, weight, lessons.goal);
    for (const ladder of ladders) {
      const { sign, settings } = ladder;
      const values = traced[ladder.column];
      let at = Math.max(0, SETTLING_FRAMES - first);
      for (; ladder.next < settings.length; ladder.next++) {
        at = firstReaching(values, sign, settings[ladder.next].level, at);
        if (at >= values.length) break;
        note(settings[ladder.next], first + at + 1);
      }
      if (first + values.length < frameCount) continue;
      if (ending === "failed") for (const unreached of settings.slice(ladder.next)) note(unreached);
      ladder.next = 0;
    }
  });
  return ladders.flatMap(({ settings }) => settings);
}

/** The position from `from` on at which `sign * value` first reaches the level, or one past the end. */
function firstReaching(values: Float32Array, sign: number, level: number, from: number): number {
  let at = from;
  while (at < values.length && !(sign * values[at] >= level)) at++;
  return at;
}

function levelsOf(values: Float32Array): number[] {
  const sorted = sortedPresent(values);
  const picks = Math.min(LEVELS, sorted.length);
  const levels = Array.from({ length: picks }, (_, pick) => sorted[Math.floor(((pick + 0.5) * sorted.length) / picks)]);
  return [...new Set(levels)];
}

function newSetting(name: string, sign: 1 | -1, level: number): Setting {
  return { name, sign, level, squaredError: 0, misses: 0, falseAlarms: 0 };
}

function count(setting: Setting, outcome: Outcome, weight: number, goal: Goal): void {
  const [lead, grade] = [leadOf(outcome), gradeOf(outcome, goal)];
  if (outcome.ending === "failed") setting.squaredError += weight * (lead - goal.lead) ** 2;
  if (grade === "missed") setting.misses += weight;
  if (grade === "false alarm") setting.falseAlarms += weight;
}

/** The least lead error that the false alarms and misses allow. */
function choose(settings: readonly Setting[], { runs, goal }: Lessons, toleratedMisses: number): Setting | undefined {
  const lives = (failed: boolean) =>
    sum(runs.map(({ start, life, weight }) => (start === 0 && (life.ending === "failed") === failed ? weight : 0)));
  const [failures, survivors] = [lives(true), lives(false)];
  const excess = ({ misses }: Setting) => Math.max(0, misses - toleratedMisses * failures);
  return settings
    .filter(({ falseAlarms }) => falseAlarms <= goal.falseAlarms * survivors)
    .sort((one, other) => excess(one) - excess(other) || one.squaredError - other.squaredError)
    .at(0);
}
