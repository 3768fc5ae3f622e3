/** The design matrix: the rows that equations are fitted on, and the terms that are worth trying for each signal. */
import { covariances } from "../../../../core/least-squares.ts";
import { type Spread, spreadOf } from "../../features/spread.ts";
import type { Grouping } from "../history/groupings.ts";
import type { History } from "../history/history.ts";
import type { Sensor } from "../history/sensors.ts";
import { independentIn, masked, momentsOf } from "../history/series.ts";
import { Covariances, selectForward } from "./stepwise.ts";

/** A signal, the product of two, or a signal as it was lately: a temperature follows its load with a lag. */
export interface Term {
  readonly sensors: readonly Sensor[];
  /** The frames that it is smoothed over. */
  readonly lagFrames?: number;
}

/** The rows, sorted into groups. */
export interface Groups {
  readonly count: number;
  /** -1 where the group is not known, or changes within the row. */
  readonly ofRow: Int32Array;
}

/** A sensor at the rows. */
interface Column {
  readonly position: number;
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
/** A net is wide, so this share of the rows serves it. */
const NET_ROWS = 1 / 8;
/** With fewer, a term among thousands of signals would have to explain over an eighth of the variance to be tried. */
const LEAST_ROWS = 120;
/** However slow two signals are, one that leaves a twentieth of the other's variance is believed. */
const BEYOND_CHANCE = Math.log(20);

function mostRowsOf({ settings, isNet }: History, sensorCount: number): number {
  const affordable = Math.min(settings.rows, (2 * MOST_PRODUCTS) / sensorCount ** 2);
  return Math.max(isNet ? NET_ROWS * affordable : affordable, LEAST_ROWS);
}

export class Design {
  /** The last frame of each row. A row is a mean over `rowFrames`, so that noise and lags do not bias the weights. */
  readonly frames: Int32Array;
  readonly rowFrames: number;
  /** The positions of all rows. */
  readonly rows: Int32Array;
  /** By their pieces of the history. */
  readonly lives: Groups;
  readonly #columns: ReadonlyMap<Sensor, Column>;
  readonly #groups: Map<Grouping | undefined, Groups>;
  readonly #covariances: Covariances;
  /** What each sensor must gain to be tried as a term. Among many, the best would gain more than this by chance. */
  readonly #screening: Float64Array;
  /** The context and the states, which are tried for every signal. */
  readonly #causes: readonly Sensor[];

  /** `excluded` is 1 at the frames that are not to be learned from, if there are any. */
  constructor(
    readonly history: History,
    readonly sensors: readonly Sensor[],
    readonly groupings: readonly Grouping[],
    private readonly excluded?: Uint8Array,
  ) {
    const { length, slowFrames, sinceStart, settings } = history;
    this.rowFrames = Math.max(Math.floor(slowFrames * settings.rowSpan), 1);
    const stride = Math.max(length / mostRowsOf(history, sensors.length), this.rowFrames);
    this.frames = Int32Array.from({ length: length / stride }, (_, row) => (row + 1) * stride - 1).filter(
      (at) => sinceStart[at] >= this.rowFrames && !excluded?.[at] && !excluded?.[at - this.rowFrames + 1],
    );
    this.rows = Int32Array.from(this.frames.keys());
    let piece = 0;
    const pieceOf = (frame: number) => {
      while (history.pieces[piece + 1]?.at <= frame) piece++;
      return piece;
    };
    this.lives = { count: history.pieces.length, ofRow: this.frames.map(pieceOf) };
    this.#groups = new Map(groupings.map((grouping) => [grouping, this.groupsAtRows(grouping)]));
    this.#groups.set(undefined, { count: 1, ofRow: new Int32Array(this.frames.length) });
    this.#columns = new Map(sensors.map((sensor, position) => [sensor, this.describe(sensor, position, stride)]));
    const columns = [...this.#columns.values()];
    const atRows = columns.map(({ values }) => values);
    this.#covariances = new Covariances(covariances(atRows, new Float32Array(this.frames.length).fill(1)));
    const gain = Math.max(settings.termGain / 10, (2 * Math.log(sensors.length)) / this.frames.length);
    this.#screening = new Float64Array(columns.map(({ isUsable }) => (isUsable ? gain : Number.POSITIVE_INFINITY)));
    this.#causes = sensors.filter(({ signal }, at) => (signal.context || signal.categories) && columns[at].isUsable);
  }

  /** Values at each frame, with NaN at those that are not to be learned from. */
  included(values: Float32Array): Float32Array {
    return this.excluded ? masked(values, this.excluded, 0) : values;
  }

  /** With no grouping, all rows are of one group. */
  groupsOf(grouping?: Grouping): Groups {
    return this.#groups.get(grouping) as Groups;
  }

  /** How many times a usual misfit to allow for, since a slow signal may have shown little of its range. */
  doubtOf(sensor: Sensor): number {
    const { fewSwings, wanderMargin } = this.history.settings;
    return Math.min(1 + (fewSwings / this.columnOf(sensor).independent) ** 2, wanderMargin);
  }

  /** The share of one's variance that the other explains. */
  sharedBy(first: Sensor, second: Sensor): number {
    const { matrix, variances } = this.#covariances;
    const [row, column] = [first, second].map((sensor) => this.columnOf(sensor).position);
    return matrix[row][column] ** 2 / (variances[row] * variances[column]);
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
    const { position } = this.columnOf(target);
    const costs = this.#screening.slice();
    for (const barred of [position, this.laterTwinOf(position) ?? position]) costs[barred] = Number.POSITIVE_INFINITY;
    const best = selectForward(this.#covariances, position, costs, mostTerms + (isNet ? 0 : 2));
    const chosen = [...new Set([...best.map((at) => sensors[at]), ...this.#causes.slice(0, mostTerms)])];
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
    const { matrix, variances } = this.#covariances;
    const shared = matrix[position];
    let twin = position;
    let least = 1;
    let next = 1;
    for (let at = 0; at < shared.length; at++) {
      const left = 1 - (shared[at] * shared[at]) / (variances[at] * variances[position]);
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

  private groupsAtRows({ states, groups }: Grouping): Groups {
    const ofRow = this.frames.map((last) => {
      for (let at = last - this.rowFrames + 1; at <= last; at++) if (groups[at] !== groups[last]) return -1;
      return groups[last];
    });
    return { count: states.length, ofRow };
  }

  private describe(sensor: Sensor, position: number, stride: number): Column {
    const values = this.atRows(sensor.values);
    const spread = spreadOf(values);
    for (let row = 0; row < values.length; row++) {
      if (values[row] < spread.low || values[row] > spread.high) values[row] = Number.NaN;
    }
    const isUsable = sensor.explains && momentsOf(values).count > 0.8 * values.length;
    const { history } = this;
    // Noise hides a slow drift, so that is looked for apart.
    const drifts = this.atRows(history.apply("smooth", sensor.values, history.slowFrames));
    const independent = Math.min(
      independentIn(values, Math.ceil(10 / stride)),
      independentIn(drifts, Math.ceil(drifts.length / history.settings.blocks / 2)),
    );
    return { position, values, spread, independent, isUsable, lags: new Map() };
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
