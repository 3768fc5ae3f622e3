import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../core/random.ts";
import { rootMeanSquareInterval } from "../../core/statistics.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import { evenFoldsOf, failuresOf, foldAfter, timeFoldsOf } from "../../trainer/evaluation/folds.ts";
import { compile, firstAlarms, parsePool, summarise } from "../../trainer/index.ts";

/** Each unit's lives follow each other, a frame an hour, and the one signal is the hour. */
function fleetOf(lengthsByUnit, endingOf = () => "failed") {
  const lives = lengthsByUnit.flatMap((lengths, unit) => {
    let firstFrame = 0;
    return lengths.map((frameCount) => {
      const frames = Float32Array.from({ length: frameCount }, (_, at) => firstFrame + at);
      const life = { unit: `u${unit}`, frames, frameCount, firstFrame, times: Float64Array.from(frames) };
      firstFrame += frameCount;
      return { ...life, ending: endingOf(unit) };
    });
  });
  return { signals: [{ name: "hour" }], columns: { names: [] }, dated: true, lives };
}

test("a check in time order never learns from a frame after a failure that it tests, and tests none twice", () => {
  const units = fc.array(fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 2, maxLength: 12 }), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.property(units, (lengths) => {
    const folds = timeFoldsOf(fleetOf(lengths), 5);
    const tested = folds.flatMap(({ test }) => test.lives.map(({ unit, firstFrame }) => `${unit} ${firstFrame}`));
    expect(new Set(tested).size).toBe(tested.length);
    expect(folds.length).toBeGreaterThan(0);
    for (const { train, test } of folds) {
      const lastLearned = Math.max(...train.lives.map(({ frames }) => frames.at(-1)));
      expect(Math.min(...test.lives.map(({ frames }) => frames.at(-1)))).toBeGreaterThan(lastLearned);
      expect(failuresOf(train)).toBeGreaterThan(0);
    }
  });
  fc.assert(property, { seed: 1 });
});

test("one machine with ten failures is tested on its last six; a fleet is dealt by unit, failures spread evenly", () => {
  const alone = evenFoldsOf(fleetOf([Array(10).fill(20)]), 5);
  expect(alone.map(({ train, test }) => [failuresOf(train), failuresOf(test)])).toEqual([
    [4, 1],
    [5, 1],
    [6, 1],
    [7, 1],
    [8, 2],
  ]);
  const fleet = fleetOf(Array(250).fill([2]), (unit) => (unit % 5 === 0 ? "failed" : "open"));
  expect(evenFoldsOf(fleet, 1).map(({ test }) => failuresOf(test))).toEqual([10, 10, 10, 10, 10]);
});

test("a backtest censors the life that spans the date, and counts only its later alarms, each time one begins", () => {
  const { train, test } = foldAfter(
    fleetOf([[1000]], () => "open"),
    400,
    10,
  );
  expect(train.lives).toMatchObject([{ frameCount: 400, ending: "open" }]);
  const rules = parsePool("alarm odd: hour == 100 || hour == 500 || hour == 510 || hour == 900");
  const outcomes = firstAlarms(Monitor.loadSync(compile(rules)), test);
  expect(outcomes).toMatchObject([{ alarmFrame: 501, laterAlarmFrames: [901] }]);
  expect(summarise(outcomes, { lead: 5, horizon: 10 })).toMatchObject({
    falseAlarms: 1,
    falseOnsets: 2,
    machineFrames: 600,
  });
});

test("the lead error's interval holds the true one in about 95 of 100 samples", () => {
  const random = seeded(1);
  const covers = Array.from({ length: 1000 }, () => {
    const [low, high] = rootMeanSquareInterval(Array.from({ length: 40 }, () => 2 * random() - 1));
    return low <= Math.sqrt(1 / 3) && Math.sqrt(1 / 3) <= high;
  });
  expect(covers.filter(Boolean).length / 1000).toBeCloseTo(0.95, 1);
});
