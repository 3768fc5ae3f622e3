import fc from "fast-check";
import { expect, test } from "vitest";
import { Sampler } from "../../firmware-bridge/frames/sampler.ts";
import { check } from "../support/feeds.ts";

const NONE = Number.NaN;

/** Readings are [seconds, slot, value]; frames come back as [seconds, ...values]. */
function sample(signals, readings, periodMs = 1000) {
  const frames = [];
  const sampler = new Sampler({ signals, periodMs }, (frame, startMs) => frames.push([startMs / 1000, ...frame]));
  for (const [seconds, slot, value] of readings) {
    sampler.advance(seconds * 1000);
    sampler.add(slot, value);
  }
  sampler.flush();
  return frames;
}

const column = (frames, slot) => frames.map((frame) => frame[slot + 1]);
const everySecond = (count, slot) => Array.from({ length: count }, (_, second) => [second, slot, 0]);
const merged = (...lists) => lists.flat().sort((a, b) => a[0] - b[0]);

test("each period's value is the mean, least, greatest or last of its readings", () => {
  const periods = fc.array(fc.array(fc.integer({ min: -99, max: 99 }), { minLength: 1 }), { minLength: 1 });
  check(
    fc.property(periods, (groups) => {
      const signals = ["mean", "min", "max", "last"].map((gather) => ({ gather }));
      const readings = groups.flatMap((values, second) =>
        values.flatMap((value, index) => signals.map((_, slot) => [second + index / values.length, slot, value])),
      );
      const mean = (values) => Math.fround(values.reduce((sum, value) => sum + value) / values.length);
      expect(sample(signals, readings)).toEqual(
        groups.map((values, second) => [second, mean(values), Math.min(...values), Math.max(...values), values.at(-1)]),
      );
    }),
  );
});

test("a signal is held for three of its own intervals, and is then stale", () => {
  const slow = [0, 5, 10].map((second) => [second, 1, second]);
  const frames = sample([{}, {}], merged(everySecond(27, 0), slow));
  expect(column(frames, 1).slice(5)).toEqual([...Array(5).fill(5), ...Array(15).fill(10), NONE, NONE]);
});

test("one outage does not make a fast signal seem slow", () => {
  const fast = [0, 1, 2, 50].map((second) => [second, 1, 7]);
  expect(column(sample([{}, {}], merged(everySecond(55, 0), fast)), 1).slice(50)).toEqual([7, 7, 7, NONE, NONE]);
});

test("a stated staleness overrides the usual one", () => {
  const frames = sample([{}, { staleMs: 4000 }], merged(everySecond(6, 0), [[0, 1, 7]]));
  expect(column(frames, 1)).toEqual([7, 7, 7, 7, 7, NONE]);
});

test("not available replaces the last reading at once", () => {
  const speed = [
    [0, 1, 650],
    [1, 1, NONE],
  ];
  expect(column(sample([{}, {}], merged(everySecond(3, 0), speed)), 1)).toEqual([650, NONE, NONE]);
});

test("an event counts once, and a quiet row after it does not hide it", () => {
  const events = [
    [0.1, 1, 3],
    [0.2, 1, 0],
  ];
  const frames = sample([{}, { gather: "last", noEvent: 0 }], merged(everySecond(3, 0), events));
  expect(column(frames, 1)).toEqual([3, 0, 0]);
});

test("a gap of years makes no frames, and a clock that is set back loses none", () => {
  const readings = [0, 1, 1e8, 5, 6].map((seconds, index) => [seconds, 0, index]);
  expect(sample([{}], readings).map(([seconds]) => seconds)).toEqual([0, 1, 2, 3, 1e8, 5, 6]);
});

test("a slow signal does not keep frames coming after the engine is switched off", () => {
  const hours = [0, 30, 200].map((second) => [second, 1, 219]);
  const frames = sample([{}, {}], merged(everySecond(40, 0), hours));
  expect(frames.map(([seconds]) => seconds).slice(39)).toEqual([39, 40, 41, 200]);
});

test("a feed slower than the period is resampled, once its pace is known", () => {
  const readings = [0, 10, 20].map((second) => [second, 0, second]);
  expect(column(sample([{}], readings), 0)).toEqual([0, 0, 0, ...Array(10).fill(10), 20]);
});

test("tenths of a second fall in their own periods", () => {
  const readings = Array.from({ length: 500 }, (_, tenth) => [tenth * 0.1, 0, tenth]);
  expect(column(sample([{}], readings, 100), 0)).toEqual([...readings.keys()]);
});
