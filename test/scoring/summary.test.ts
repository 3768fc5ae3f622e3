import fc from "fast-check";
import { expect, test } from "vitest";
import { shareInterval } from "../../core/statistics.ts";
import { cutStarts, foldsOf, unitsOf } from "../../trainer/evaluation/folds.ts";
import { gradeOf, summarise } from "../../trainer/scoring/summary.ts";

const wanted = { lead: 30, horizon: 60 };
const outcome = (ending, lead?) => ({
  unit: "1",
  ending,
  frameCount: 200,
  alarmFrame: lead === undefined ? undefined : 200 - lead,
});

test.each([
  ["failed", undefined, "missed"],
  ["failed", 0, "missed"],
  ["failed", 19, "late"],
  ["failed", 20, "on time"],
  ["failed", 40, "on time"],
  ["failed", 41, "early"],
  ["open", undefined, "quiet"],
  ["open", 0, "false alarm"],
  ["repaired", 60, "heeded"],
  ["repaired", 61, "false alarm"],
])("a life that is %s, with an alarm %s frames before its end, is %s", (ending, lead, grade) => {
  expect(gradeOf(outcome(ending, lead), wanted)).toBe(grade);
});

test("a summary holds the figures worked out by hand", () => {
  const failed = [undefined, 10, 30, 30, 80].map((lead) => outcome("failed", lead));
  const others = [outcome("open"), outcome("open", 5), outcome("repaired", 5), outcome("repaired")];
  expect(summarise([...failed, ...others], wanted)).toMatchObject({
    lives: 9,
    machineFrames: 1800,
    falseOnsets: 1,
    unknownShare: 0,
    failures: 5,
    onTime: 2,
    early: 1,
    late: 1,
    misses: 1,
    recall: 0.8,
    leadError: Math.sqrt((900 + 400 + 2500) / 5),
    meanLead: 30,
    leadDeviation: Math.sqrt(760),
    leadQuartiles: [25, 30, 42.5],
    survivors: 4,
    survivorFrames: 800,
    falseAlarms: 1,
    falseAlarmShare: 0.25,
    falseAlarmsPer1000Frames: 1.25,
  });
});

test("share intervals match those of Newcombe (1998), table II", () => {
  expect(shareInterval(81, 263).map((end) => end.toFixed(4))).toEqual(["0.2553", "0.3662"]);
  expect(shareInterval(0, 20).map((end) => end.toFixed(4))).toEqual(["0.0000", "0.1611"]);
  expect(shareInterval(100, 100)[1]).toBe(1);
});

const fleetOf = (units) => ({
  signals: [{ name: "a" }, { name: "b" }],
  columns: { names: ["a", "b"] },
  lives: units.map((unit) => ({
    unit,
    ending: "failed",
    frameCount: 5,
    frames: Float32Array.from({ length: 10 }, (_, i) => i),
  })),
});

test("the i-th unit is tested in fold i mod n, with all its lives, and learned from in the others", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(..."abcdefghij")), fc.integer({ min: 2, max: 6 }), (units, count) => {
      const fleet = fleetOf(units);
      for (const [fold, { train, test }] of foldsOf(fleet, count).entries()) {
        for (const life of fleet.lives) {
          const held = unitsOf(fleet).indexOf(life.unit) % count === fold;
          expect([test.lives.includes(life), train.lives.includes(life)]).toEqual([held, !held]);
        }
      }
    }),
    { seed: 1 },
  );
});

test("cutting starts keeps the ends of lives", () => {
  const [life] = cutStarts(fleetOf(["a"]), 0.5).lives;
  expect([life.frameCount, [...life.frames]]).toEqual([3, [4, 5, 6, 7, 8, 9]]);
});
