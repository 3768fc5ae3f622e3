/** The values that atoms read, made only for the lives and signals asked for. Channels come from the WASM monitor. */

import type { Signal } from "../../../core/signal.ts";
import { sum } from "../../../core/statistics.ts";
import { Monitor } from "../../../host/runtime/monitor.ts";
import { compile } from "../../compiler/compile.ts";
import type { Life } from "../../data/fleet.ts";
import type { Conditioned } from "./conditioning.ts";

/** One signal or channel in one life. */
export interface Track {
  readonly values: Float32Array;
  readonly least: number;
  readonly greatest: number;
  /** No value is missing. */
  readonly whole: boolean;
}

export class Columns {
  /** For each signal, and each life: the values of the signal's channels, or of the signal if it has none. */
  private readonly known = new Map<string, Map<Life, Track[]>>();

  constructor(
    private readonly signals: readonly Signal[],
    private readonly channels: readonly Conditioned[],
  ) {}

  /** A signal's or channel's values, one track for each life. */
  of(name: string, lives: readonly Life[]): Track[] {
    const signal = this.signalOf(name);
    const channels = this.channels.filter((channel) => channel.signal === signal);
    const known = this.known.get(signal) ?? new Map<Life, Track[]>();
    this.known.set(signal, known);
    const missing = lives.filter((life) => !known.has(life));
    if (missing.length > 0) {
      const traces = this.trace(signal, channels, missing);
      for (const [at, life] of missing.entries()) known.set(life, traces[at]);
    }
    const position = Math.max(
      0,
      channels.findIndex((channel) => channel.name === name),
    );
    return lives.map((life) => (known.get(life) as Track[])[position]);
  }

  /** The signal that a channel is made from. A signal is its own. */
  signalOf(name: string): string {
    return this.channels.find((channel) => channel.name === name)?.signal ?? name;
  }

  code(signal: string, category: string): number {
    return this.signals.find(({ name }) => name === signal)?.categories?.indexOf(category) ?? Number.NaN;
  }

  private trace(signal: string, channels: readonly Conditioned[], lives: readonly Life[]): Track[][] {
    const [position, width] = [this.signals.findIndex(({ name }) => name === signal), this.signals.length];
    const all = new Float32Array(sum(lives.map(({ frameCount }) => frameCount)));
    let end = 0;
    const readings = lives.map(({ frames, frameCount }) => {
      for (let frame = 0; frame < frameCount; frame++) all[end + frame] = frames[frame * width + position];
      end += frameCount;
      return trackOf(all.subarray(end - frameCount, end));
    });
    if (channels.length === 0) return readings.map((track) => [track]);
    const pool = { signals: [this.signals[position]], channels, bands: [], rules: [] };
    const engine = Monitor.loadSync(compile(pool)).engine();
    const names = channels.map(({ name }) => name);
    // A fault counter stands still in most lives, and at the same few values.
    const still = new Map<string, Track[]>();
    const traces = readings.map(({ values, least, greatest, whole }, life) => {
      const key = whole && least === greatest ? `${least} ${values.length}` : `${life}`;
      engine.reset();
      const tracks = still.get(key) ?? engine.trace(values, names).channels.map(trackOf);
      still.set(key, tracks);
      return tracks;
    });
    engine.dispose();
    return traces;
  }
}

function trackOf(values: Float32Array): Track {
  let least = Infinity;
  let greatest = -Infinity;
  let whole = true;
  for (let frame = 0; frame < values.length; frame++) {
    const value = values[frame];
    if (value < least) least = value;
    if (value > greatest) greatest = value;
    if (Number.isNaN(value)) whole = false;
  }
  return { values, least, greatest, whole };
}
