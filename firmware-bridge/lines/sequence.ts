/** How one engine's rows follow each other in time. A feed cannot be sorted as a file is, but can drop its repeats. */
import { endsSummerTime } from "../../core/times.ts";
import { restartsCounter } from "../../table/time/clock.ts";

/**
 * Where more than this share of a unit's rows differ from another of their time, the clock is coarser than the rows,
 * or the unit is really several. Equal rows are then chance.
 */
export const MOST_CLASHES = 0.2;

/** A row that is `earlier` or a `restart` goes back in time within a life; the second, to where the life began. */
export type Step = "next" | "repeat" | "earlier" | "restart";

export class Sequences {
  private readonly byEngine = new WeakMap<object, Sequence>();
  private lastEngine: object | undefined;
  private last = new Sequence();

  of(engine: object): Sequence {
    if (engine === this.lastEngine) return this.last;
    if (!this.byEngine.has(engine)) this.byEngine.set(engine, new Sequence());
    this.lastEngine = engine;
    this.last = this.byEngine.get(engine) as Sequence;
    return this.last;
  }
}

class Sequence {
  private first = Number.NaN;
  private last = Number.NaN;
  private beforeLast = Number.NaN;
  private values = new Float64Array(0);
  private flags = 0;
  private rows = 0;
  private clashes = 0;

  /** `time` is NaN if the row has none, and `flags` is 0 unless the row ends a life. Copies the values. */
  follow(time: number, isDated: boolean, values: Float64Array, flags: number): Step {
    const step = time > this.last ? "next" : this.stepBack(time, isDated, values, flags);
    this.rows++;
    if (step === "repeat") return step;
    if (values.length === this.values.length) this.values.set(values);
    else this.values = values.slice();
    if (!(time >= this.last)) this.first = time;
    this.beforeLast = this.last;
    this.last = time;
    this.flags = flags;
    return step;
  }

  private stepBack(time: number, isDated: boolean, values: Float64Array, flags: number): Step {
    const { first, last } = this;
    if (!(time <= last) || (isDated && endsSummerTime(this.beforeLast, last, time))) return "next";
    if (time < last) return this.flags !== 0 ? "next" : restartsCounter(first, last, time) ? "restart" : "earlier";
    const isSame = flags === this.flags && values.every((value, slot) => Object.is(value, this.values[slot]));
    if (!isSame) this.clashes++;
    return isSame && this.clashes <= (this.rows + 1) * MOST_CLASHES ? "repeat" : "next";
  }
}
