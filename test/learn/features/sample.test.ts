import { expect, test } from "vitest";
import { goalOf } from "../../../trainer/evaluation/params.ts";
import { Sample } from "../../../trainer/learn/sample/sample.ts";
import { parsePool } from "../../../trainer/logic/syntax/parse.ts";
import { fleetOf } from "../wear/shapes.ts";

const fleet = fleetOf(({ frame }) => ({ idle: 0, x: frame }), { units: 3, frames: 700 });
const goal = goalOf({ lead: 100 });

test.each([-1, 0, 1])("the monitor's channels are picked out %d frames from each row, in every variant", (offset) => {
  const sample = new Sample(fleet, goal);
  const { channels } = parsePool("channel twice = 2 * x\nchannel seen = age()\nalarm old: seen > 9");
  const seen = sample.column(({ run, frame }) => {
    const at = frame + offset;
    return at >= run.start && at < run.life.frameCount ? at - run.start + 1 : Number.NaN;
  });
  const twice = sample.readings(1, offset).map((reading) => 2 * reading);
  expect(new Set(sample.rows.map(({ run }) => run.variant))).toEqual(new Set([undefined, "late start", "long life"]));
  expect(sample.trace(channels, ["twice", "seen"], offset)).toEqual([twice, seen]);
});

test("a long life begins with frames from the first sixth of the life, and goes on as the life did", () => {
  const sample = new Sample(fleet, goal);
  const shown = sample.readings(1);
  for (const [row, { run, frame }] of sample.rows.entries()) {
    if (frame >= 0) expect(shown[row]).toBe(frame);
    else expect(shown[row]).toBeLessThan(run.life.frameCount / 6);
  }
});

test("nothing is learned from the last horizon of a life that is right-censored", () => {
  const lives = fleet.lives.map((life, at) => (at > 0 ? { ...life, ending: "open" } : life));
  const rows = new Sample({ ...fleet, lives }, goal).rows.filter(({ run }) => run.life.ending === "open");
  expect(Math.min(...rows.map(({ run, frame }) => run.life.frameCount - frame))).toBeGreaterThan(goal.horizon);
  expect(new Set(rows.map(({ left }) => left))).toEqual(new Set([Number.POSITIVE_INFINITY]));
});
