/** What the wear model learns from: runs of the monitor over lives, and a bounded sample of their frames. */
import { MAX_READING } from "../../../assembly/layout.ts";
import { type Random, seeded, shuffled } from "../../../core/random.ts";
import { deviation, mean, quantile, sum } from "../../../core/statistics.ts";
import type { Engine } from "../../../host/runtime/engine.ts";
import { Monitor } from "../../../host/runtime/monitor.ts";
import { compile } from "../../compiler/compile.ts";
import type { Fleet, Life } from "../../data/fleet.ts";
import type { Channel, Quantity } from "../../logic/syntax/syntax.ts";
import type { Goal } from "../goal/goal.ts";

const ENOUGH_FAILURES = 10;
/** Each for the failed lives and for the rest. More would cost time and change little. */
const MOST_LIVES = 600;
const MOST_FRAMES = 1_500_000;
const FEWEST_LIVES = 20;
const ROWS_PER_LIFE = 50;
const ROWS = { fewest: 3000, most: 24_000 };
/** The share of rows spent on frames that are further from a failure than the model looks. */
const FAR_ROWS = 0.3;
/** Gateways are also fitted to engines in mid-life, so each life is run again with part of its start cut off. */
const MID_LIFE = { weight: 0.3, leastCut: 0.1, mostCut: 0.6 };
/** The time scale is at most this share of a usual life. */
const LIFE_SHARE = 1 / 6;
const GOLDEN_RATIO = 0.618034;
const TRACED_AT_ONCE = 16_384;

/** The monitor, switched on at frame `start` of a life. */
export interface Run {
  readonly life: Life;
  readonly start: number;
  readonly weight: number;
}

/** One sampled frame of a run. */
export interface Row {
  readonly run: Run;
  /** From 0 at the start of the life. */
  readonly frame: number;
  /** Frames until the failure; infinite where it is only known to be out of reach. */
  readonly left: number;
  /** The frames that it stands for, times the weight of its run. */
  readonly weight: number;
}

export class Lessons {
  readonly runs: readonly Run[];
  /** In the order of the runs, and of the frames within each. */
  readonly rows: readonly Row[];
  /** For each row, the position of its life. Frames of one life are much alike, so only lives count as evidence. */
  readonly witnesses: Int32Array;
  readonly failures: number;
  /** So few lives failed that whatever could tell them apart by chance is left out of the model. */
  readonly scarce: boolean;
  /** The frames before a failure within which the model tells one remaining life from another. */
  readonly reach: number;
  /** The frames to which smoothing and the like are scaled: the lead, unless that is much of a life. */
  private readonly timeScale: number;
  /** The frames of each run's rows. */
  private readonly picks: readonly Int32Array[];

  constructor(
    readonly fleet: Fleet,
    readonly goal: Goal,
    readonly ageTells = doesAgeTell(fleet),
  ) {
    const random = seeded(goal.seed);
    const failed = fleet.lives.filter(({ ending }) => ending === "failed");
    const others = fleet.lives.filter(({ ending, frameCount }) => ending !== "failed" && frameCount > goal.horizon);
    const whole = [...someOf(failed, random), ...someOf(others, random)];
    const lengths = Float64Array.from(failed, ({ frameCount }) => frameCount).sort();
    this.failures = Math.min(failed.length, MOST_LIVES);
    this.scarce = failed.length < ENOUGH_FAILURES;
    // A little beyond the horizon, so that the estimate does not flatten before it gets there.
    this.reach = Math.max(goal.horizon, 2 * goal.lead) + Math.round(0.25 * goal.lead);
    this.timeScale = Math.min(goal.lead, LIFE_SHARE * quantile(lengths, 0.5));
    this.runs = [...whole, ...midLifeRuns(whole, goal.horizon, random)];
    const rowCount = Math.min(Math.max(ROWS_PER_LIFE * whole.length, ROWS.fewest), ROWS.most);
    const byRun = this.sampleRows(rowCount, random);
    this.rows = byRun.flat();
    this.picks = byRun.map((rows) => new Int32Array(rows.map(({ frame }) => frame)));
    const positions = new Map(whole.map(({ life }, position) => [life, position]));
    this.witnesses = new Int32Array(this.rows.map(({ run }) => positions.get(run.life) ?? 0));
  }

  /** A span of frames, as a share of the time scale. */
  frames(share: number): number {
    return Math.max(1, Math.round(share * this.timeScale));
  }

  /** A signal at each row, or that many frames from it. NaN where it is missing or outside the life. */
  readings(signal: number, offset = 0): Float32Array {
    const { rows } = this;
    const width = this.fleet.signals.length;
    const values = new Float32Array(rows.length);
    for (let at = 0; at < rows.length; at++) {
      const { frames } = rows[at].run.life;
      const position = (rows[at].frame + offset) * width + signal;
      const value = position >= 0 && position < frames.length ? frames[position] : Number.NaN;
      values[at] = Math.abs(value) <= MAX_READING ? value : Number.NaN;
    }
    return values;
  }

  /** The named channels as the monitor works them out, at each row or that many frames from it. */
  trace(channels: readonly Channel[], names: readonly string[], offset = 0): Float32Array[] {
    const columns = names.map(() => new Float32Array(this.rows.length));
    if (names.length === 0) return columns;
    const { signals } = this.fleet;
    const engine = engineFor(this.fleet, channels);
    let first = 0;
    for (const [position, { life, start }] of this.runs.entries()) {
      const picks = this.picks[position].map((frame) => frame + offset - start);
      engine.reset();
      scatter(engine.sample(life.frames.subarray(start * signals.length), names, picks), columns, first);
      first += picks.length;
    }
    engine.dispose();
    return columns;
  }

  /** Like `trace`, for values that need no name. */
  evaluate(channels: readonly Channel[], values: readonly Quantity[]): Float32Array[] {
    const unnamed = values.map((value, at) => ({ name: `\0${at}`, value }));
    return this.trace(
      [...channels, ...unnamed],
      unnamed.map(({ name }) => name),
    );
  }

  private sampleRows(count: number, random: Random): Row[][] {
    const nearFrames = (run: Run) => (run.life.ending === "failed" ? Math.min(this.reach, lengthOf(run)) : 0);
    // The last frames before a repair or the end of a record may or may not have been close to a failure.
    const farFrames = (run: Run) => Math.max(0, lengthOf(run) - (nearFrames(run) || this.goal.horizon));
    // Long healthy stretches would drown the frames that matter, so none counts for more than this.
    const spanOf = (frames: number) => Math.min(frames, 4 * this.reach);
    const nearDensity = ((1 - FAR_ROWS) * count) / sum(this.runs.map(nearFrames));
    const farDensity = (FAR_ROWS * count) / sum(this.runs.map((run) => spanOf(farFrames(run))));
    return this.runs.map((run) => {
      const [near, far] = [nearFrames(run), farFrames(run)];
      const end = run.life.frameCount;
      const spread = (from: number, frames: number, density: number) => {
        const picks = Math.min(frames, Math.ceil(spanOf(frames) * density));
        const [phase, weight] = [random(), (run.weight * spanOf(frames)) / picks];
        return Array.from({ length: picks }, (_, pick): Row => {
          const frame = from + Math.floor(((pick + phase) * frames) / picks);
          return { run, frame, left: near > 0 ? end - 1 - frame : Number.POSITIVE_INFINITY, weight };
        });
      };
      return [...spread(run.start, far, farDensity), ...spread(end - near, near, nearDensity)];
    });
  }
}

/** The fleet as if the chosen failures had been headed off, so that they are no examples of what is left to learn. */
export function withoutFailures(fleet: Fleet, isChosen: (position: number) => boolean): Fleet {
  const lives = fleet.lives.map(
    (life, at): Life => (life.ending === "failed" && isChosen(at) ? { ...life, ending: "repaired" } : life),
  );
  return { ...fleet, lives };
}

/** Where records were cut to a length, or most are still open, a frame's age tells of the cut and not of the fault. */
function doesAgeTell({ lives }: Fleet): boolean {
  const lengths = lives.filter(({ ending }) => ending === "failed").map(({ frameCount }) => frameCount);
  const open = lives.filter(({ ending }) => ending === "open").length;
  return lengths.length > open && deviation(lengths) > 0.05 * mean(lengths);
}

function lengthOf({ life, start }: Run): number {
  return life.frameCount - start;
}

function engineFor({ signals }: Fleet, channels: readonly Channel[]): Engine {
  return Monitor.loadSync(compile({ signals, channels, bands: [], rules: [] })).engine();
}

/** Deals rows that lie end to end into the columns, from row `first` on. */
function scatter(values: Float32Array, columns: readonly Float32Array[], first: number): void {
  for (let position = 0; position < columns.length; position++) {
    const column = columns[position];
    for (let at = position, row = first; at < values.length; at += columns.length) column[row++] = values[at];
  }
}

/** Hands `visit` the named channels over each run, a stretch at a time, with the frame at which the stretch begins. */
export function replay(
  fleet: Fleet,
  runs: readonly Run[],
  channels: readonly Channel[],
  names: readonly string[],
  visit: (run: Run, first: number, traced: readonly Float32Array[]) => void,
): void {
  const { signals } = fleet;
  const engine = engineFor(fleet, channels);
  for (const run of runs) {
    engine.reset();
    for (let first = run.start; first < run.life.frameCount; first += TRACED_AT_ONCE) {
      const frames = run.life.frames.subarray(first * signals.length, (first + TRACED_AT_ONCE) * signals.length);
      visit(run, first, engine.trace(frames, names).channels);
    }
  }
  engine.dispose();
}

/** Runs of whole lives, which stand for all of them. */
function someOf(lives: readonly Life[], random: Random): Run[] {
  const affordable = Math.floor((MOST_FRAMES * lives.length) / sum(lives.map(({ frameCount }) => frameCount)));
  const count = Math.min(MOST_LIVES, Math.max(FEWEST_LIVES, affordable));
  const chosen = count < lives.length ? shuffled(lives, random).slice(0, count) : lives;
  return chosen.map((life) => ({ life, start: 0, weight: lives.length / chosen.length }));
}

function midLifeRuns(whole: readonly Run[], horizon: number, random: Random): Run[] {
  const phase = random();
  return whole.flatMap(({ life, weight }, position) => {
    // Steps of the golden ratio spread even a few cuts evenly.
    const share = MID_LIFE.leastCut + (MID_LIFE.mostCut - MID_LIFE.leastCut) * ((phase + position * GOLDEN_RATIO) % 1);
    const start = Math.floor(share * life.frameCount);
    return life.frameCount - start > horizon ? [{ life, start, weight: weight * MID_LIFE.weight }] : [];
  });
}
