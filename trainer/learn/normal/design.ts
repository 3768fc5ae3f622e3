/** The design matrix: the rows that equations are fitted on, and the terms that are worth trying for each signal. */
import { covariances, type Matrix } from "../../../core/least-squares.ts";
import { type Spread, spreadOf } from "../features/spread.ts";
import type { Grouping } from "./groupings.ts";
import type { History } from "./history.ts";
import type { Sensor } from "./sensors.ts";
import { autocorrelation, momentsOf } from "./series.ts";
import { selectForward } from "./stepwise.ts";

/** A signal, the product of two, or a signal as it was lately: a temperature follows its load with a lag. */
export interface Term {
  readonly sensors: readonly Sensor[];
  readonly lagged?: boolean;
}

/** A sensor at the rows. */
interface Column {
  readonly values: Float32Array;
  readonly spread: Spread;
  /** How many of its values are independent. */
  readonly independent: number;
  /** Whether it is present often enough to explain others. */
  readonly isUsable: boolean;
}

/** The products that the covariances of all signals may take. */
const MOST_PRODUCTS = 1e9;
/** However slow two signals are, one that leaves a twentieth of the other's variance is believed. */
const BEYOND_CHANCE = Math.log(20);

export class Design {
  /** The last frame of each row. A row is a mean over a few frames, so that noise and lags do not bias the weights. */
  readonly frames: Int32Array;

  readonly rowFrames: number;
  /** For each row, the position of its piece of the history. */
  readonly pieces: Int32Array;
  readonly #columns: ReadonlyMap<Sensor, Column>;
  readonly #covariances: Matrix;
  readonly #lagged = new Map<Sensor, Float32Array>();

  /** `excluded` is 1 at the frames that are not to be learned from. */
  constructor(
    readonly history: History,
    readonly sensors: readonly Sensor[],
    readonly groupings: readonly Grouping[],
    readonly excluded: Uint8Array,
  ) {
    const { length, slowFrames, sinceStart, settings, isNet } = history;

    this.rowFrames = Math.max(Math.floor(slowFrames * settings.rowSpan), 1);
    const rows = Math.min(settings.rows / (isNet ? 4 : 1), (2 * MOST_PRODUCTS) / sensors.length ** 2);
    const stride = Math.max(length / rows, this.rowFrames);
    this.frames = Int32Array.from({ length: length / stride }, (_, row) => (row + 1) * stride - 1).filter(
      (at) => sinceStart[at] >= this.rowFrames && !excluded[at] && !excluded[at - this.rowFrames + 1],
    );
    this.pieces = new Int32Array(this.frames.length);
    for (let row = 0, piece = 0; row < this.frames.length; row++) {
      while (history.pieces[piece + 1]?.at <= this.frames[row]) piece++;
      this.pieces[row] = piece;
    }
    this.#columns = new Map(sensors.map((sensor) => [sensor, this.describe(sensor, stride)]));
    const columns = [...this.#columns.values()].map(({ values }) => values);
    this.#covariances = covariances(columns, new Float32Array(this.frames.length).fill(1));
  }

  spreadOf(sensor: Sensor): Spread {
    return this.columnOf(sensor).spread;
  }

  /** The two columns whose product is the term at each frame. The second is absent for a single signal. */
  factorsOf({ sensors: [first, second], lagged }: Term): [Float32Array, Float32Array?] {
    if (!lagged) return [first.values, second?.values];
    const values = this.#lagged.get(first) ?? this.history.apply("smooth", first.values, this.history.lagFrames);
    this.#lagged.set(first, values);
    return [values];
  }

  /** The term at each row. NaN where one of its signals is missing or wild. */
  rowsOf(term: Term): Float32Array {
    const [first, second] = term.sensors.map((sensor) => this.columnOf(sensor).values);
    if (!second && !term.lagged) return first;
    const values = this.atRows(...this.factorsOf(term));
    for (let row = 0; row < values.length; row++) values[row] += 0 * first[row] * (second ?? first)[row];
    return values;
  }

  /** What a term must take off the logarithm of the error's variance to be worth its place. */
  costOf(target: Sensor, { sensors, lagged }: Term): number {
    const { termGain, chanceGain } = this.history.settings;
    const independent = Math.max(...sensors.map((sensor) => this.columnOf(sensor).independent));
    return (
      termGain * (lagged || sensors.length > 1 ? 1.5 : 1) +
      Math.min(chanceGain / (independent + this.columnOf(target).independent), BEYOND_CHANCE) +
      Math.log(this.sensors.length) / this.frames.length
    );
  }

  /** The signals that tell most about the target together, with their lags and products. */
  candidatesFor(target: Sensor): Term[] {
    const { sensors } = this;
    const { mostTerms, termGain } = this.history.settings;
    const position = sensors.indexOf(target);
    const twin = this.laterTwinOf(position);

    const costs = sensors.map((sensor, at) =>
      at !== position && at !== twin && this.columnOf(sensor).isUsable ? termGain / 10 : Number.POSITIVE_INFINITY,
    );
    const chosen = selectForward(this.#covariances, position, costs, mostTerms + 2).map((at) => sensors[at]);
    return chosen.flatMap((sensor, at): Term[] => [
      { sensors: [sensor] },
      { sensors: [sensor], lagged: true },
      // Products extrapolate worst, and it is the context that leaves its range.
      ...chosen
        .slice(0, at)
        .flatMap((other) => (other.signal.context || sensor.signal.context ? [] : { sensors: [other, sensor] })),
    ]);
  }

  /** Two sensors of one thing would vouch for each other whatever it did, so only the later may rest on the earlier. */
  private laterTwinOf(position: number): number | undefined {
    const matrix = this.#covariances;
    const left = Array.from(matrix[position], (shared, at) =>
      at === position ? 1 : 1 - (shared ** 2 / (matrix[at][at] * matrix[position][position]) || 0),
    );
    const twin = left.indexOf(Math.min(...left));
    const standsOut = left.every((share, at) => at === twin || share > 20 * left[twin]);
    return standsOut && twin > position && this.sensors[twin].isJudged ? twin : undefined;
  }

  private columnOf(sensor: Sensor): Column {
    return this.#columns.get(sensor) as Column;
  }

  private describe(sensor: Sensor, stride: number): Column {
    const means = this.atRows(sensor.values);
    const spread = spreadOf(means);
    const values = means.map((mean) => (mean >= spread.low && mean <= spread.high ? mean : Number.NaN));
    const isUsable = sensor.explains && momentsOf(values).count > 0.8 * values.length;
    return { values, spread, independent: this.independentIn(sensor, values, stride), isUsable };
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
