/**
 * Finds columns that were worked out from the end of each life, and so give the answer away. What tells them from a
 * sensor that wears smoothly is exactness: no sensor moves one way without a tremor to the same last value in every life.
 */

import type { Signal } from "../../../core/signal.ts";
import { correlation, median } from "../../../core/statistics.ts";
import { type Fleet, fleetOf, type Life } from "../fleet.ts";
import { countsDown } from "./countdown.ts";
import { sampleOf } from "./sample.ts";

/** Fewer failures cannot show a pattern. Only an exact count down to zero is then told from a sensor. */
const LEAST_FAILURES = 3;
/** The share of lives that must show it, since a dirty history has a few that were cut short or joined. */
const MOST = 0.85;
/** Straight but for rounding, and for uneven times between frames. */
const STRAIGHT = 0.995;
/** With fewer values, a column is a label and not a count. */
const LEAST_STEPS = 8;

export interface Leak {
  readonly signal: string;
  /** Completes "It ...". */
  readonly reason: string;
}

/** One signal's present values in one life, last first, with the frames left at each. */
interface Track {
  readonly values: readonly number[];
  readonly left: readonly number[];
  readonly frameCount: number;
}

/** A column may give away the end of one component's lives and no other's, so each is looked at by itself. */
export function findLeaks(fleet: Fleet): Leak[] {
  const leaks = [undefined, ...(fleet.components ?? [])].flatMap((component) => leaksIn(fleetOf(fleet, component)));
  return [...new Map(leaks.map((leak) => [leak.signal, leak])).values()];
}

function leaksIn({ signals, lives }: Fleet): Leak[] {
  const failed = sampleOf(lives.filter(({ ending }) => ending === "failed"));
  const survivors = sampleOf(lives.filter(({ ending }) => ending !== "failed"));
  return signals.flatMap((signal, position) => {
    const { name, categories, ageOf, event } = signal;
    // We made these ourselves, of what had already happened.
    if (ageOf !== undefined || event !== undefined) return [];
    const tracksOf = (among: readonly Life[]) => oneWayTracks(among, signal, position, signals.length);
    const tracks = tracksOf(failed);
    if (failed.length < LEAST_FAILURES) {
      const isExact = !categories && failed.length > 0 && tracks.length === failed.length && tracks.every(runsOut);
      return isExact ? [{ signal: name, reason: "counts down to the failure" }] : [];
    }
    if (tracks.length < LEAST_FAILURES) {
      const isNoisy = !categories && countsDown(failed, position, signals.length);
      return isNoisy ? [{ signal: name, reason: "counts down to the failure, but for noise" }] : [];
    }
    const reason = tracks.every(isLevel)
      ? fixedLeak(tracks, tracksOf(survivors), survivors.length)
      : movingLeak(tracks.filter((track) => track.values.length > 1));
    return reason ? [{ signal: name, reason }] : [];
  });
}

/** None unless most of the lives have one. */
function oneWayTracks(lives: readonly Life[], signal: Signal, position: number, width: number): Track[] {
  const tracks: Track[] = [];
  let possible = lives.length;
  for (const life of lives) {
    const track = oneWayTrack(life, signal, position, width);
    if (track) tracks.push(track);
    else if (--possible < MOST * lives.length) return [];
  }
  return tracks;
}

/** Nothing if a number ever turns back, or a category returns, which a real signal does within a few frames. */
function oneWayTrack(
  { frames, frameCount }: Life,
  { categories: coded, fixed }: Signal,
  position: number,
  width: number,
) {
  const track = { values: [] as number[], left: [] as number[], frameCount };
  const passed = new Set<number>();
  for (let left = 0, way = 0; left < (fixed ? 1 : frameCount); left++) {
    const value = frames[(frameCount - 1 - left) * width + position];
    if (Number.isNaN(value)) continue;
    const step = Math.sign(value - (track.values.at(-1) ?? value));
    if (step !== 0 && (coded ? passed.has(value) : step === -way)) return undefined;
    if (coded) passed.add(value);
    way = step || way;
    track.values.push(value);
    track.left.push(left);
  }
  return track.values.length > 0 ? track : undefined;
}

const firstOf = ({ values }: Track) => values[values.length - 1];
const lastOf = ({ values }: Track) => values[0];
const isLevel = (track: Track) => firstOf(track) === lastOf(track);
const mostly = <Item>(items: readonly Item[], test: (item: Item) => boolean) =>
  items.filter(test).length >= MOST * items.length;

/** Whether it goes straight, in many steps, to zero at the failure or to the whole of a share. A cap is passed over. */
function runsOut(track: Track): boolean {
  const values = track.values.slice(0, track.values.indexOf(firstOf(track)) + 1);
  const step = Math.abs(lastOf(track) - firstOf(track)) / values.length;
  const ends = lastOf(track) > firstOf(track) && Math.abs(firstOf(track)) <= 2 * step ? [1, 100] : [0];
  return (
    new Set(values).size >= LEAST_STEPS &&
    ends.some((end) => Math.abs(lastOf(track) - end) <= (end > 0 ? step / 2 : 2 * step)) &&
    Math.abs(correlation(values, track.left.slice(0, values.length))) > STRAIGHT
  );
}

function fixedLeak(failed: readonly Track[], others: readonly Track[], survivors: number): string | undefined {
  const [values, lengths] = [failed.map(lastOf), failed.map(({ frameCount }) => frameCount)];
  if (new Set(values).size >= 5 && Math.abs(correlation(values, lengths)) > 0.998) {
    return "is the length of the whole life, known from its first row";
  }
  const marksFailures = values.every((value) => value === values[0]) && others.every(isLevel);
  const enough = Math.min(failed.length, others.length) >= 10 && others.length === survivors;
  return marksFailures && enough && others.every((track) => lastOf(track) !== values[0])
    ? "says from the first row whether the unit will fail"
    : undefined;
}

function movingLeak(tracks: readonly Track[]): string | undefined {
  const moving = tracks.filter((track) => !isLevel(track));
  if (moving.length < LEAST_FAILURES || !agreeAt(tracks, lastOf)) return undefined;
  if (followsFramesLeft(tracks)) {
    const { values, left } = moving[0];
    if (new Set(values).size > 4) return "counts down to the failure";
    return `changes ${left[values.lastIndexOf(values[0])]} frames before every failure, like a label`;
  }
  if (!mostly(tracks, ({ values }) => new Set(values).size >= LEAST_STEPS)) return undefined;
  // A capped count is level at first.
  const falling = moving.map(({ values, left }) => left.slice(0, values.indexOf(values[values.length - 1]) + 1));
  const values = moving.flatMap((track, at) => track.values.slice(0, falling[at].length));
  if (Math.abs(correlation(values, falling.flat())) > STRAIGHT) return "counts down to the failure";
  const straight = mostly(tracks, (track) => Math.abs(correlation(track.values, track.left)) > STRAIGHT);
  return straight && agreeAt(tracks, firstOf) ? "is the share of the life that has been used" : undefined;
}

/** To within two of a life's own mean steps, as counts start from 0 or 1. */
function agreeAt(tracks: readonly Track[], end: (track: Track) => number): boolean {
  const usual = median(tracks.map(end));
  return mostly(
    tracks,
    (track) => Math.abs(end(track) - usual) * track.frameCount <= 2 * Math.abs(lastOf(track) - firstOf(track)),
  );
}

/** Whether the frames left decide the value: most lives agree throughout with one of the longest. */
function followsFramesLeft(tracks: readonly Track[]): boolean {
  const longest = tracks.toSorted((a, b) => b.frameCount - a.frameCount);
  const references = [0, 0.2, 0.4].map((share) => longest[Math.floor(share * longest.length)]);
  return references.some((reference) => {
    const expected = new Map(reference.left.map((left, at) => [left, reference.values[at]]));
    const agrees = ({ values, left }: Track) =>
      values.every((value, at) => value === (expected.get(left[at]) ?? value));
    return !isLevel(reference) && mostly(tracks, agrees);
  });
}
