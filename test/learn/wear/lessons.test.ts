import { expect, test } from "vitest";
import { goalOf } from "../../../trainer/evaluation/wishes.ts";
import { Lessons } from "../../../trainer/learn/sample/lessons.ts";
import { parsePool } from "../../../trainer/logic/syntax/parse.ts";
import { fleetOf } from "./shapes.ts";

test.each([-1, 0, 1])("the monitor's channels are picked out %d frames from each row", (offset) => {
  const fleet = fleetOf(({ frame }) => ({ x: frame }), { units: 3, frames: 700 });
  const lessons = new Lessons(fleet, goalOf({ lead: 100 }));
  const { channels } = parsePool("channel twice = 2 * x\nchannel seen = age()\nalarm old: seen > 9");
  const expected = (valueAt) =>
    Float32Array.from(lessons.rows, ({ run, frame }) => {
      const at = frame + offset;
      return at >= run.start && at < run.life.frameCount ? valueAt(at, run) : Number.NaN;
    });
  expect(lessons.trace(channels, ["twice", "seen"], offset)).toEqual([
    expected((at) => 2 * at),
    expected((at, { start }) => at - start + 1),
  ]);
});
