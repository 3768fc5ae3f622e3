/** Stretches of a history that do not look healthy. Learning from them would make their fault normal. */

import { sortedPresent } from "../../../../core/columns.ts";
import { quantile } from "../../../../core/statistics.ts";
import type { Stretch } from "../../../data/fleet.ts";
import type { SetAside } from "../../goal/normal-check.ts";
import type { History } from "../history/history.ts";
import type { Sensor } from "../history/sensors.ts";
import { smoothed } from "./limits.ts";

/** Frames of the history. */
export interface Suspect extends Stretch {
  readonly signal: string;
  /** How far the signal strayed, in robust deviations. */
  readonly peak: number;
}

/** The peak of a stretch that is known not to be healthy, however long it is. */
export const CERTAIN = Number.MAX_VALUE;

/** What has come more often than this, at a like size, is a habit of the machine. */
const MOST_EPISODES = 3;
/** The middle half of normal noise is this many deviations wide. */
const QUARTILE_RANGE = 1.349;

/** The few episodes in which the smoothed values went far beyond both their usual scatter and their other episodes. */
export function suspectsIn(history: History, { signal, resolution }: Sensor, values: Float32Array): Suspect[] {
  const { slowFrames, settings } = history;
  const usual = robustly(values, resolution);
  // A lone spike is bounded to what cannot move the smoothed value far.
  const drifts = smoothed(
    history,
    values.map((value) => value - usual.centre),
    slowFrames * usual.scale,
  );
  const { centre, scale } = robustly(drifts, resolution / 2);
  const episodes: Suspect[] = [];
  for (const piece of history.pieces) {
    const end = piece.at + piece.length;
    const strayAt = (at: number) => Math.abs(drifts[at] - centre) / scale;
    for (let at = piece.at; at < end; at++) {
      if (!(strayAt(at) > 3)) continue;
      let [first, last, peak] = [at, at, 0];
      for (; at < end && at <= last + slowFrames; at++)
        if (strayAt(at) > 3) [last, peak] = [at, Math.max(peak, strayAt(at))];
      const from = Math.max(first - 2 * slowFrames, piece.at);
      const to = Math.min(last + slowFrames, end);
      // What lasted and never came back is the likelier to be a fault.
      const isFinal = to === end && last - first > 4 * slowFrames;
      episodes.push({ from, to, peak: isFinal ? 2 * peak : peak, signal: signal.name });
    }
  }
  episodes.sort((first, second) => second.peak - first.peak);
  const habit = episodes[MOST_EPISODES + Math.floor(history.pieces.length / settings.blocks)]?.peak ?? 0;
  return episodes.filter(({ peak }) => peak > Math.max(settings.unhealthy, 3 * habit));
}

function robustly(values: Float32Array, least: number): { centre: number; scale: number } {
  const stride = Math.ceil(values.length / 1000);
  const some = new Float32Array(Math.floor(values.length / stride));
  for (let at = 0; at < some.length; at++) some[at] = values[at * stride];
  const sorted = sortedPresent(some);
  const [low, centre, high] = [0.25, 0.5, 0.75].map((share) => quantile(sorted, share));
  return { centre, scale: Math.max((high - low) / QUARTILE_RANGE, least) };
}

export class SetAsideFrames {
  /** 1 at each frame that is set aside. */
  readonly mask: Uint8Array;
  readonly #taken: Suspect[] = [];
  #count = 0;

  constructor(private readonly history: History) {
    this.mask = new Uint8Array(history.length);
  }

  /** Takes the worst first, while there is room, and never a frame that was vouched for. False if it took none. */
  add(suspects: readonly Suspect[]): boolean {
    const { vouched, length, settings } = this.history;
    const before = this.#count;
    for (const suspect of suspects.toSorted((first, second) => second.peak - first.peak)) {
      let added = 0;
      for (let at = suspect.from; at < suspect.to; at++) if (!this.mask[at] && !vouched[at]) added++;
      const fits = suspect.peak === CERTAIN || this.#count + added <= settings.mostSetAside * length;
      if (added === 0 || !fits) continue;
      for (let at = suspect.from; at < suspect.to; at++) this.mask[at] = 1 - vouched[at];
      this.#count += added;
      this.#taken.push(suspect);
    }
    return this.#count > before;
  }

  /** In the order of the lives, and of time. */
  list(): SetAside[] {
    return this.history.pieces.flatMap((piece) => {
      const { unit, times } = this.history.fleet.lives[piece.life];
      return stretchesOf(this.mask.subarray(piece.at, piece.at + piece.length)).map((own): SetAside => {
        const worst = this.#taken.find(
          ({ from, to }) => from < piece.at + own.to && to > piece.at + own.from,
        ) as Suspect;
        const [from, to] = [piece.from + own.from, piece.from + own.to];
        return {
          unit,
          life: piece.life,
          from,
          to,
          ...(times && { times: [times[from], times[to - 1]] }),
          signal: worst.signal,
        };
      });
    });
  }
}

/** Where the marks are 1, with those that are at most `gap` frames apart joined. */
export function stretchesOf(marks: Uint8Array, gap = 0): Stretch[] {
  const stretches: { from: number; to: number }[] = [];
  for (let at = marks.indexOf(1); at >= 0; at = marks.indexOf(1, at + 1)) {
    const last = stretches.at(-1);
    if (last && at - last.to <= gap) last.to = at + 1;
    else stretches.push({ from: at, to: at + 1 });
  }
  return stretches;
}
