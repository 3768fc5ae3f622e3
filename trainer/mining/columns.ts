/** The values that atoms read, a channel at a time and only when asked for. Channels come from the WASM monitor. */
import { Monitor } from "../../host/monitor.ts";
import { compile } from "../compiler/compile.ts";
import type { Fleet } from "../data/fleet.ts";
import type { Conditioned } from "./conditioning.ts";
import type { Readings } from "./truths.ts";

export class Columns implements Readings {
  private readonly known = new Map<string, Float32Array[]>();

  constructor(
    private readonly fleet: Fleet,
    private readonly channels: readonly Conditioned[],
  ) {}

  column(name: string): readonly Float32Array[] {
    const column = this.known.get(name);
    if (column) return column;
    const signal = this.channels.find((channel) => channel.name === name)?.signal;
    if (signal) this.trace(this.channels.filter((channel) => channel.signal === signal));
    else this.known.set(name, this.readings(name));
    return this.column(name);
  }

  code(name: string, category: string): number {
    return this.fleet.signals[this.positionOf(name)].categories?.indexOf(category) ?? Number.NaN;
  }

  /** The channels of one signal. */
  private trace(channels: readonly Conditioned[]): void {
    const signals = [this.fleet.signals[this.positionOf(channels[0].signal)]];
    const engine = Monitor.loadSync(compile({ signals, channels, bands: [], rules: [] })).engine();
    const names = channels.map(({ name }) => name);
    const traces = this.readings(signals[0].name).map((frames) => {
      engine.reset();
      return engine.trace(frames, names).channels;
    });
    engine.dispose();
    for (const [position, name] of names.entries()) {
      this.known.set(
        name,
        traces.map((trace) => trace[position]),
      );
    }
  }

  private readings(signal: string): Float32Array[] {
    const [position, width] = [this.positionOf(signal), this.fleet.signals.length];
    return this.fleet.lives.map(({ frames, frameCount }) => {
      const values = new Float32Array(frameCount);
      for (let frame = 0; frame < frameCount; frame++) values[frame] = frames[frame * width + position];
      return values;
    });
  }

  private positionOf(signal: string): number {
    return this.fleet.signals.findIndex(({ name }) => name === signal);
  }
}
