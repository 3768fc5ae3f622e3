/** What is learned from: runs of the monitor over lives, and a bounded sample of their frames. */
import { seeded } from "../../../core/random.ts";
import { median, sum } from "../../../core/statistics.ts";
import type { Fleet } from "../../data/fleet.ts";
import type { Channel, Quantity } from "../../logic/syntax/syntax.ts";
import type { Goal } from "../goal/goal.ts";
import { settingsOf } from "../settings/settings.ts";
import { eachRun } from "./replay.ts";
import { lengthOf, type Run, runsOf, shownFrame } from "./runs.ts";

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

/** Some life of the fleet has failed. */
export class Sample {
  /** In the order of the runs, and of the frames within each. */
  readonly rows: readonly Row[];
  /** For each row, the position of its life. Frames of one life are much alike, so only lives count as evidence. */
  readonly groups: Int32Array;
  readonly lives: number;
  readonly failures: number;
  /** So few lives failed that whatever could tell them apart by chance is left out of the model. */
  readonly scarce: boolean;
  /** The frames before a failure within which the model tells one remaining life from another. */
  readonly reach: number;
  /** The frames to which smoothing and the like are scaled: the lead, unless that is much of a life. */
  private readonly timeScale: number;
  /** Each run's rows, as frames from its start. */
  private readonly picks: readonly Int32Array[];
  private wholeLives?: Sample;

  constructor(
    readonly fleet: Fleet,
    readonly goal: Goal,
    readonly runs: readonly Run[] = runsOf(fleet, goal),
  ) {
    const { enoughLives, overreach, lifeShare } = settingsOf(goal, "sample");
    const lives = runs.filter(({ variant }) => !variant).map(({ life }) => life);
    const lengths = lives.filter(({ ending }) => ending === "failed").map(({ frameCount }) => frameCount);
    this.lives = lives.length;
    this.failures = lengths.length;
    this.scarce = lengths.length < enoughLives;
    this.reach = Math.max(goal.horizon, 2 * goal.lead) + Math.round(overreach * goal.lead);
    this.timeScale = Math.min(goal.lead, lifeShare * median(lengths));
    const byRun = this.drawRows();
    const rows: Row[] = [];
    for (const own of byRun) for (const row of own) rows.push(row);
    this.rows = rows;
    this.picks = byRun.map((own) => new Int32Array(own.map(({ frame, run }) => frame - run.start)));
    const positions = new Map(lives.map((life, position) => [life, position]));
    this.groups = new Int32Array(rows.length);
    let first = 0;
    for (const [at, { life }] of runs.entries()) {
      this.groups.fill(positions.get(life) ?? 0, first, first + byRun[at].length);
      first += byRun[at].length;
    }
  }

  /** A sample of the same lives, with none of their variants. */
  withoutVariants(): Sample {
    const isWhole = ({ variant }: Run) => !variant;
    this.wholeLives ??= new Sample(this.fleet, this.goal, this.runs.filter(isWhole));
    return this.wholeLives;
  }

  /** A span of frames, as a share of the time scale. */
  frames(share: number): number {
    return Math.max(1, Math.round(share * this.timeScale));
  }

  /** A number for each row. */
  column(valueAt: (row: Row, position: number) => number): Float32Array {
    const values = new Float32Array(this.rows.length);
    for (let at = 0; at < values.length; at++) values[at] = valueAt(this.rows[at], at);
    return values;
  }

  /** A signal at each row, or that many frames from it. NaN where it is missing or outside the run. */
  readings(signal: number, offset = 0): Float32Array {
    const width = this.fleet.signals.length;
    const values = new Float32Array(this.rows.length);
    for (let position = 0, row = 0; position < this.runs.length; position++) {
      const run = this.runs[position];
      const picks = this.picks[position];
      const { start } = run;
      const { frames, frameCount } = run.life;
      for (let pick = 0; pick < picks.length; pick++) {
        const frame = start + picks[pick] + offset;
        const isSeen = frame >= start && frame < frameCount;
        values[row++] = isSeen ? frames[shownFrame(run, frame) * width + signal] : Number.NaN;
      }
    }
    return values;
  }

  /** The named channels as the monitor works them out, at each row or that many frames from it. */
  trace(channels: readonly Channel[], names: readonly string[], offset = 0): Float32Array[] {
    const columns = names.map(() => new Float32Array(this.rows.length));
    if (names.length === 0) return columns;
    let first = 0;
    eachRun(this.fleet, this.runs, channels, names, (position, engine, frames) => {
      const picks = offset === 0 ? this.picks[position] : this.picks[position].map((frame) => frame + offset);
      scatter(engine.sample(frames, names, picks), columns, first);
      first += picks.length;
    });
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

  /** Makes a sensor missing at the rows of its turn. By rows, and not by runs, each sensor is dead in every life. */
  dropOut(values: Float32Array, turn: number): void {
    const { dropoutOneIn } = settingsOf(this.goal, "sample");
    if (dropoutOneIn > 0) for (let row = turn; row < values.length; row += dropoutOneIn) values[row] = Number.NaN;
  }

  /** Evenly spaced within each run, and closer together near a failure. */
  private drawRows(): Row[][] {
    const { runs, goal, reach } = this;
    const { rowsPerLife, farRows, farReaches } = settingsOf(goal, "sample");
    const random = seeded(goal.seed);
    const nearFrames = (run: Run) => (run.life.ending === "failed" ? Math.min(reach, lengthOf(run)) : 0);
    // Right-censoring: the last frames before a repair or the end of a record may have been close to a failure.
    const farFrames = (run: Run) => Math.max(0, lengthOf(run) - (nearFrames(run) || goal.horizon));
    const counted = (frames: number) => Math.min(frames, farReaches * reach);
    const whole = runs.filter(({ variant }) => !variant);
    const count = rowsPerLife * Math.sqrt(this.failures);
    const nearDensity = ((1 - farRows) * count) / sum(whole.map(nearFrames));
    const farDensity = (farRows * count) / sum(whole.map((run) => counted(farFrames(run))));
    const wholeWeights = new Map(whole.map(({ life, weight }) => [life, weight]));
    return runs.map((run) => {
      const [near, end] = [nearFrames(run), run.life.frameCount];
      const share = run.weight / (wholeWeights.get(run.life) ?? run.weight);
      const rows: Row[] = [];
      const spread = (from: number, frames: number, density: number) => {
        const picks = Math.min(frames, Math.ceil(counted(frames) * density * share));
        const phase = random();
        const weight = (run.weight * counted(frames)) / picks;
        for (let pick = 0; pick < picks; pick++) {
          const frame = from + Math.floor(((pick + phase) * frames) / picks);
          rows.push({ run, frame, left: near > 0 ? end - 1 - frame : Number.POSITIVE_INFINITY, weight });
        }
      };
      spread(run.start, farFrames(run), farDensity);
      spread(end - near, near, nearDensity);
      return rows;
    });
  }
}

/** Deals rows that lie end to end into the columns, from row `first` on. */
function scatter(values: Float32Array, columns: readonly Float32Array[], first: number): void {
  for (let position = 0; position < columns.length; position++) {
    const column = columns[position];
    for (let at = position, row = first; at < values.length; at += columns.length) column[row++] = values[at];
  }
}
