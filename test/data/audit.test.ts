import { describe, expect, test } from "vitest";
import { seeded } from "../../core/random.ts";
import { auditFleet } from "../../trainer/data/audit/audit.ts";
import { readFleet } from "../../trainer/data/lives/read.ts";
import { makeFleet } from "../../trainer/simulation/fleet.ts";
import { sharedPath, sharedTest } from "../support/shared.ts";

const clean = makeFleet({ units: 40, seizures: 0, survivors: 0.3 });
const width = clean.signals.length;
const random = seeded(1);

/** The fleet with one more column, first, given the frames left, the life's length and the life. */
function withColumn(valueAt, categories) {
  const lives = clean.lives.map((life) => {
    const { frameCount } = life;
    const frames = new Float32Array(frameCount * (width + 1));
    for (let frame = 0; frame < frameCount; frame++) {
      frames[frame * (width + 1)] = valueAt(frameCount - 1 - frame, frameCount, life);
      frames.set(life.frames.subarray(frame * width, (frame + 1) * width), frame * (width + 1) + 1);
    }
    return { ...life, frames };
  });
  return { ...clean, signals: [{ name: "extra", categories }, ...clean.signals], lives };
}

describe("a column that gives the answer away", () => {
  test.each([
    ["remaining life", (left) => left, "counts down"],
    ["in hours, from 1", (left) => (left + 1) * 0.37, "counts down"],
    ["capped", (left) => Math.min(left, 60), "counts down"],
    ["its logarithm", (left) => Math.log1p(left), "counts down"],
    ["in whole weeks", (left) => Math.floor(left / 7), "counts down"],
    ["by a clock with uneven rows", (left) => left && left + 0.8 * random(), "counts down"],
    ["with noise", (left) => left + 30 * (random() - 0.5), "but for noise"],
    [
      "capped, with noise, and never below 0",
      (left) => Math.max(0, Math.min(left, 90) + 20 * (random() - 0.5)),
      "but for noise",
    ],
    ["in hours before, give or take a fifth", (left) => -24 * left * (0.8 + 0.4 * random()), "but for noise"],
    ["empty for survivors", (left, _, { ending }) => (ending === "failed" ? left : Number.NaN), "counts down"],
    ["share used", (left, length) => 1 - left / length, "share of the life"],
    ["whole percent left", (left, length) => Math.round((100 * left) / length), "share of the life"],
    ["total length", (_, length) => 24 * length, "length of the whole life"],
    ["a label", (left) => +(left <= 30), "30 frames before"],
    ["the outcome", (_, __, { ending }) => +(ending === "failed"), "whether the unit will fail"],
  ])("is left out: %s", (_, valueAt, reason) => {
    const { fleet, warnings } = auditFleet(withColumn(valueAt));
    expect(warnings).toEqual([expect.stringContaining(reason)]);
    expect(fleet.signals).toEqual(clean.signals);
    expect([...fleet.lives[1].frames]).toEqual([...clean.lives[1].frames]);
  });

  test("may be a category", () => {
    const stage = (left) => (left <= 15 ? 0 : left <= 45 ? 2 : 1);
    expect(auditFleet(withColumn(stage, ["urgent", "fine", "soon"])).leaks).toMatchObject([{ signal: "extra" }]);
  });

  test("is kept on request, with a warning", () => {
    const given = withColumn((left) => left);
    const { fleet, warnings } = auditFleet(given, ["extra"]);
    expect(fleet).toBe(given);
    expect(warnings).toEqual([expect.stringContaining("It is kept")]);
  });

  const quirkOf = ({ unit }) => seeded(Number.parseInt(unit.replace(/\D/g, ""), 10))();
  test.each([
    ["smooth wear with slight noise", (left) => Math.exp(-left / 50) + 0.002 * random()],
    ["noiseless wear that speeds up", (left, length) => (1 - left / length) ** 3],
    ["steady wear from its own start", (left, length, life) => (0.3 + 0.7 * quirkOf(life)) * (left / length)],
    ["health that falls from 1 to 0, with noise", (left, length) => left / length + 0.1 * (random() - 0.5)],
    ["steady wear to a limit, with noise", (left) => 80 - 0.1 * left + random()],
    ["a lining worn away at its own rate", (left, _, life) => left * (0.5 + quirkOf(life)) + 5 * random()],
    ["the age", (left, length) => length - left],
    ["a switch that trips about 30 frames ahead", (left, _, life) => +(left < 27 + 6 * quirkOf(life))],
    ["one event at a fixed delay", (left) => +(left === 30)],
    ["a load that shortens life", (_, length, life) => 100 * quirkOf(life) - length],
  ])("is not %s", (_, valueAt) => {
    expect(auditFleet(withColumn(valueAt)).leaks).toEqual([]);
  });
});

describe("a repair with no record", () => {
  test("is found by unit and row", () => {
    const [first, second, ...others] = clean.lives.filter(({ ending }) => ending === "failed");
    const kept = first.frameCount - 10;
    const frames = Float32Array.of(...first.frames.subarray(0, kept * width), ...second.frames);
    const joined = { ...first, frames, frameCount: kept + second.frameCount };
    const { warnings } = auditFleet({ ...clean, lives: [joined, ...others] });
    expect(warnings).toHaveLength(1);
    const [, unit, row] = warnings[0].match(/^Unit (\S+) looks repaired at row (\d+)/);
    expect(unit).toBe(first.unit);
    expect(Math.abs(row - (kept + 1))).toBeLessThanOrEqual(2);
  });

  test.each([1, 2, 3, 4])("is not seen in a clean fleet with gaps and seizures, seed %i", (seed) => {
    expect(auditFleet(makeFleet({ units: 60, seed, survivors: 0.2, missing: 0.03 })).warnings).toEqual([]);
  });
});

sharedTest("the public data sets are accused of nothing", async () => {
  for (const [path, options] of [
    ["cmapss/train_FD001.txt", {}],
    ["cmapss/train_FD002.txt", {}],
    ["cmapss/train_FD003.txt", {}],
    ["filter/liquid.csv.gz", { time: "time_s", runToFailure: true }],
    ["backblaze/st4000dm000_daily.csv.gz", { time: "day" }],
    ["hdfs/events.csv.gz", { time: "step" }],
  ]) {
    const { fleet } = await readFleet([sharedPath(`data/${path}`)], options);
    expect(auditFleet(fleet).warnings, path).toEqual([]);
  }
});

describe.each([1, 2])("with %i failure", (count) => {
  const few = (fleet) => ({ ...fleet, lives: fleet.lives.filter(({ ending }) => ending === "failed").slice(0, count) });

  test.each([
    ["remaining life", (left) => left],
    ["capped, in hours from 1", (left) => 0.37 * Math.min(left + 1, 60)],
    ["percent used", (left, length) => 100 - (100 * left) / length],
  ])("%s is left out", (_, valueAt) => {
    expect(auditFleet(few(withColumn(valueAt))).leaks.map(({ signal }) => signal)).toEqual(["extra"]);
  });

  test("an hour meter and the sensors stay", () => {
    expect(auditFleet(few(withColumn((left, length) => 5000 + length - left))).leaks).toEqual([]);
  });
});

test("a column that gives away one component's failures is found among the lives of others", () => {
  const { lives, ...fleet } = withColumn((left, _, { unit }) => (Number(unit) % 2 ? left : random()));
  const parts = lives.map((life) => ({ ...life, component: Number(life.unit) % 2 ? "pump" : "seal" }));
  expect(auditFleet({ ...fleet, components: ["pump", "seal"], lives: parts }).leaks).toMatchObject([
    { signal: "extra" },
  ]);
});
