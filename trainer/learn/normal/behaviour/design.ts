/** The design matrix: the rows that equations are fitted on, and the terms that are worth trying for each signal. */
import { covariances, type Matrix } from "../../../../core/least-squares.ts";
import { type Spread, spreadOf } from "../../features/spread.ts";
import type { Grouping } from "../history/groupings.ts";
import type { History } from "../history/history.ts";
import type { Sensor } from "../history/sensors.ts";
import { autocorrelation, momentsOf } from "../history/series.ts";
import { selectForward } from "./stepwise.ts";

/** A signal, the product of two, or a signal as it was lately: a temperature follows its load with a lag. */
export interface Term {
  readonly sensors: readonly Sensor[];
  /** The frames that it is smoothed over. */
  readonly lagFrames?: number;
}

/** A sensor at the rows. */
interface Column {
  readonly values: Float32Array;
  readonly spread: Spread;
  /** How many of its values are independent. */
  readonly independent: number;
  /** Whether it is present often enough to explain others. */
  readonly isUsable: boolean;
  /** By the frames that it is smoothed over, as far as those were asked for. */
  readonly lags: Map<number, Lagged>;
}

interface Lagged {
  readonly frames: Float32Array;
  readonly rows: Float32Array;
}

/** A smoothed term knows nothing of what came before a start, and after this many lags that is a fiftieth of it. */
export const LAGS_TO_FORGET = 4;

/** The products that the covariances of all signals may take. */
const MOST_PRODUCTS = 1e9;
/** However slow two signals are, one that leaves a twentieth of the other's variance is believed. */
const BEYOND_CHANCE = Math.log(20);

export class Design {
  /** The last frame of each row. A row is a mean over `rowFrames`, so that noise and lags do not bias the weights. */
  readonly frames: Int32Array;
  readonly rowFrames: number;
  /** The positions of all rows. */
  readonly rows: Int32Array;
  /** For each row, the position of its piece of the history. */
  readonly pieces: Int32Array;
  readonly #columns: ReadonlyMap<Sensor, Column>;
  readonly #covariances: Matrix;
  /** What each sensor must gain to be tried as a term. Among many, the best would gain more than this by chance. */
  readonly #screening: readonly number[];

  /** `excluded` is 1 at the frames that are not to be learned from. */
  constructor(
    readonly history: History,
    readonly sensors: readonly Sensor[],
    readonly groupings: readonly Grouping[],
    readonly excluded: Uint8Array,
  ) {
    const { length, slowFrames, sinceStart, settings, isNet } = history;

    this.rowFrames = Math.max(Math.floor(slowFrames * settings.rowSpan), 1);
    const rows = Math.min(settings.rows / (isNet ? 8 : 1), (2 * MOST_PRODUCTS) / sensors.length ** 2);
    const stride = Math.max(length / rows, this.rowFrames);
    this.frames = Int32Array.from({ length: length / stride }, (_, row) => (row + 1) * stride - 1).filter(
      (at) => sinceStart[at] >= this.rowFrames && !excluded[at] && !excluded[at - this.rowFrames + 1],
    );
    this.rows = Int32Array.from(this.frames.keys());
    this.pieces = new Int32Array(this.frames.length);
    for (let row = 0, piece = 0; row < this.frames.length; row++) {
      while (history.pieces[piece + 1]?.at <= this.frames[row]) piece++;
      this.pieces[row] = piece;
    }
    this.#columns = new Map(sensors.map((sensor) => [sensor, this.describe(sensor, stride)]));
    const columns = [...this.#columns.values()].map(({ values }) => values);
    this.#covariances = covariances(columns, new Float32Array(this.frames.length).fill(1));
    const gain = Math.max(settings.termGain / 10, (2 * Math.log(sensors.length)) / this.frames.length);
    this.#screening = sensors.map((sensor) => (this.columnOf(sensor).isUsable ? gain : Number.POSITIVE_INFINITY));
  }

  spreadOf(sensor: Sensor): Spread {
    return this.columnOf(sensor).spread;
  }

  /** The two columns whose product is the term at each frame. The second is absent for a single signal. */
  factorsOf({ sensors: [first, second], lagFrames }: Term): [Float32Array, Float32Array?] {
    return lagFrames ? [this.laggedOf(first, lagFrames).frames] : [first.values, second?.values];
  }

  /** The term at each row. NaN where one of its signals is missing or wild. */
  rowsOf({ sensors: [first, second], lagFrames }: Term): Float32Array {
    if (lagFrames) return this.laggedOf(first, lagFrames).rows;
    return second ? this.tamedRows([first, second], first.values, second.values) : this.columnOf(first).values;
  }

  /** What a term must take off the logarithm of the error's variance to be worth its place. */
  costOf(target: Sensor, { sensors, lagFrames }: Term, livesDiffer: boolean): number {
    const { termGain, compoundCost, chanceGain } = this.history.settings;
    const independent = Math.max(...sensors.map((sensor) => this.columnOf(sensor).independent));
    // A factor that tells the units apart lets a product fit their gains, of which there are only as many as lives.
    const gains = livesDiffer && sensors.length > 1 ? chanceGain / 2 / this.history.lifeCount : 0;
    return (
      gains +
      termGain * (lagFrames || sensors.length > 1 ? compoundCost : sensors[0].signal.context ? 0.5 : 1) +
      Math.min(chanceGain / (independent + this.columnOf(target).independent), BEYOND_CHANCE) +
      Math.log(this.sensors.length) / this.frames.length
    );
  }

  /**
   * The signals that tell most about the target together, the context and the states, with their lags and products.
   * A net is wide, so it gains too little from lags, or from many products, to pay for them at every frame.
   */
  candidatesFor(target: Sensor): Term[] {
    const { sensors } = this;
    const { settings, lagFrames, longLagFrames, runFrames, isNet } = this.history;
    const { mostTerms } = settings;
    const position = sensors.indexOf(target);
    const costs = [...this.#screening];
    for (const barred of [position, this.laterTwinOf(position) ?? position]) costs[barred] = Number.POSITIVE_INFINITY;
    const best = selectForward(this.#covariances, position, costs, mostTerms + (isNet ? 0 : 2)).map(
      (at) => sensors[at],
    );
    const causes = sensors.filter(({ signal }, at) => (signal.context || signal.categories) && costs[at] < Infinity);
    const chosen = [...new Set([...best, ...causes.slice(0, mostTerms)])];
    // Products extrapolate worst, and it is the context that leaves its range.
    const factors = chosen.filter(({ signal }) => !signal.context || signal.categories).slice(0, isNet ? 2 : undefined);
    const lags = isNet ? [] : [lagFrames, ...(runFrames < 3 * LAGS_TO_FORGET * longLagFrames ? [] : [longLagFrames])];
    return [
      ...chosen.flatMap((sensor) =>
        [undefined, ...(sensor.signal.categories ? [] : lags)].map((lag) => ({ sensors: [sensor], lagFrames: lag })),
      ),
      ...factors.flatMap((sensor, at) => factors.slice(0, at + 1).map((other) => ({ sensors: [other, sensor] }))),
    ];
  }

  /** Two sensors of one thing would vouch for each other whatever it did, so only the later may rest on the earlier. */
  private laterTwinOf(position: number): number | undefined {
    const matrix = this.#covariances;
    let [twin, least, next] = [position, 1, 1];
    for (let at = 0; at < matrix.length; at++) {
      const left = 1 - matrix[position][at] ** 2 / (matrix[at][at] * matrix[position][position]);
      if (at === position || !(left < next)) continue;
      if (left < least) [twin, least, next] = [at, left, least];
      else next = left;
    }
    return next > 20 * least && twin > position && this.sensors[twin].isJudged ? twin : undefined;
  }

  private laggedOf(sensor: Sensor, lagFrames: number): Lagged {
    const { lags } = this.columnOf(sensor);
    const known = lags.get(lagFrames);
    if (known) return known;
    const frames = this.history.apply("smooth", sensor.values, lagFrames);
    const lagged = { frames, rows: this.tamedRows([sensor], frames) };
    lags.set(lagFrames, lagged);
    return lagged;
  }

  private tamedRows(sensors: readonly Sensor[], first: Float32Array, second?: Float32Array): Float32Array {
    const rows = this.atRows(first, second);
    for (const { values } of sensors.map((sensor) => this.columnOf(sensor))) {
      for (let row = 0; row < rows.length; row++) if (Number.isNaN(values[row])) rows[row] = Number.NaN;
    }
    return rows;
  }

  private columnOf(sensor: Sensor): Column {
    return this.#columns.get(sensor) as Column;
  }

  private describe(sensor: Sensor, stride: number): Column {
    const means = this.atRows(sensor.values);
    const spread = spreadOf(means);
    const values = means.map((mean) => (mean >= spread.low && mean <= spread.high ? mean : Number.NaN));
    const isUsable = sensor.explains && momentsOf(values).count > 0.8 * values.length;
    return { values, spread, independent: this.independentIn(sensor, values, stride), isUsable, lags: new Map() };
  }

  /** By how fast it forgets, as if it did so exponentially. Noise hides a slow drift, so that is looked for apart. */
  private independentIn(sensor: Sensor, values: Float32Array, stride: number): number {
    const { history } = this;
    const countAt = (series: Float32Array, lag: number) =>
      (-Math.log(Math.min(Math.max(autocorrelation(series, lag), 1e-3), 0.9999)) * series.length) / lag;
    const quick = countAt(values, Math.ceil(10 / stride));
    const drifts = this.atRows(history.apply("smooth", sensor.values, history.slowFrames));
    return Math.min(quick, countAt(drifts, Math.ceil(drifts.length / history.settings.blocks / 2)));
  }

  private atRows(first: Float32Array, second?: Float32Array): Float32Array {
    const { frames } = this;
    const span = this.rowFrames;
    const means = new Float32Array(frames.length);
    for (let row = 0; row < frames.length; row++) {
      let total = 0;
      for (let at = frames[row] - span + 1; at <= frames[row]; at++)
        total += second ? first[at] * second[at] : first[at];
      means[row] = total / span;
    }
    return means;
  }
}
