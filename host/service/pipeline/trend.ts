/** An engine's recent readings and remaining lives, thinned to what the status page can draw. */
import { remainingLife } from "../../runtime/alarms.ts";
import type { Engine } from "../../runtime/engine.ts";
import type { Monitor } from "../../runtime/monitor.ts";
import type { SavedTrend } from "../../store/snapshot.ts";

const POINTS = 60;
/** Where a monitor has no horizon to go by. */
const USUAL_SPAN_FRAMES = 300;

export class Trend {
  /** Frames from one point to the next. */
  readonly stride: number;
  /** A row a point, oldest first: the signals, the machine's remaining life, and each part's. */
  readonly #rows: Float32Array;
  readonly #width: number;
  #count = 0;

  constructor(private readonly monitor: Monitor) {
    const { horizon } = monitor.description;
    this.stride = Math.ceil((horizon ? 2 * horizon : USUAL_SPAN_FRAMES) / POINTS);
    this.#width = monitor.signals.length + 1 + monitor.components.length;
    this.#rows = new Float32Array(POINTS * this.#width);
  }

  static bytesFor({ signals }: Monitor): number {
    return POINTS * (signals.length + 1) * Float32Array.BYTES_PER_ELEMENT;
  }

  /** Undefined if it is another monitor's. */
  static restore(monitor: Monitor, { checksum, rows }: SavedTrend): Trend | undefined {
    if (checksum !== monitor.checksum) return undefined;
    const trend = new Trend(monitor);
    const values = new Float32Array(new Uint8Array(Buffer.from(rows, "base64")).buffer);
    trend.#rows.set(values.subarray(-trend.#rows.length));
    trend.#count = Math.min(values.length / trend.#width, POINTS);
    return trend;
  }

  /** Takes in the frame that the engine has just stepped. */
  add(engine: Engine): void {
    if ((engine.frame - 1) % this.stride !== 0) return;
    if (this.#count === POINTS) this.#rows.copyWithin(0, this.#width);
    else this.#count++;
    this.#rows.set(this.#rowOf(engine), (this.#count - 1) * this.#width);
  }

  clear(): void {
    this.#count = 0;
  }

  /** Up to the engine's last frame, as is `remaining`. */
  readings(engine: Engine, position: number): number[] {
    const past = Array.from({ length: this.#count }, (_, point) => this.#rows[point * this.#width + position]);
    return (engine.frame - 1) % this.stride === 0 ? past : [...past, this.#rowOf(engine)[position]];
  }

  remaining(engine: Engine, component?: string): number[] {
    const { signals, components } = this.monitor;
    return this.readings(engine, signals.length + [undefined, ...components].indexOf(component));
  }

  save(): SavedTrend {
    const bytes = Buffer.from(this.#rows.slice(0, this.#count * this.#width).buffer);
    return { checksum: this.monitor.checksum, rows: bytes.toString("base64") };
  }

  #rowOf(engine: Engine): number[] {
    const { signals, components } = this.monitor;
    return [
      ...signals.map((_, position) => engine.reading(position)),
      ...[undefined, ...components].map((component) => remainingLife(engine, component).rul ?? Number.NaN),
    ];
  }
}
