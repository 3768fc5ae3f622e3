/** What `train` and `evaluate` claim, and what they own up to. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { seeded } from "../../core/random.ts";
import { forewarn, scratchFolder } from "../support/programs.ts";

const HOUR_MS = 3_600_000;

/** An hourly record in which each life ends in a failure. `cellsAt` gives a row's readings from the frames left. */
function desk(header, lengthsByUnit, cellsAt) {
  const rows = lengthsByUnit.flatMap((lengths, unit) => {
    const lefts = lengths.flatMap((length) => Array.from({ length }, (_, at) => length - 1 - at));
    const dateAt = (hour) => new Date(Date.UTC(2024, 0, 1) + hour * HOUR_MS).toISOString();
    return lefts.map((left, hour) => [`m${unit}`, dateAt(hour), ...cellsAt(left), Number(left === 0)].join());
  });
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "data.csv"), [`unit,time,${header},failed`, ...rows].join("\n"));
  return { cwd, run: (words) => forewarn(words.split(" "), { cwd }) };
}

const random = seeded(1);
const wearing = (left) => [(50 + 40 * Math.exp(-left / 40) + random()).toFixed(2)];
const TEN_LIVES = [150, 210, 170, 240, 160, 200, 230, 180, 220, 190];

test("one machine with ten failures is checked in time order, in its own unit of time", () => {
  const { stdout } = desk("heat", [TEN_LIVES], wearing).run("train data.csv --lead 24h --out m.fwm");
  expect(stdout).toContain("Held-out check on the later history of 1 unit in 5 steps");
  expect(stdout).toMatch(/It warned of 6 of 6 failures, typically \d+ h ahead/);
});

test("a backtest is of the failures after its date, and needs rows on both sides", () => {
  const { run } = desk("heat", [TEN_LIVES], wearing);
  // Six lives take 1,130 hours, which end on 17 February.
  const { failures, misses, machineFrames } = JSON.parse(
    run("evaluate data.csv --lead 24h --test-after 2024-02-18 --json").stdout,
  );
  expect([failures, misses, machineFrames]).toEqual([4, 0, 1950 - 48 * 24]);
  expect(run("evaluate data.csv --lead 24h --test-after 2030-01-01").stderr).toContain("no rows after it");
  expect(run("evaluate data.csv --lead 24h --test-after 01/02/2024").stderr).toContain("takes a date such as");
});

test("a monitor that is only a stopwatch says so before any figure", () => {
  const lengths = Array.from({ length: 20 }, (_, unit) => [200 + (unit % 5)]);
  const { stdout } = desk("noise", lengths, () => [random().toFixed(3)]).run("train data.csv --lead 24 --out m.fwm");
  expect(stdout).toMatch(/goes by age alone.*Wrote m\.fwm.*Held-out check/s);
});

test("the baseline beside a finished monitor cannot use a leaked label", () => {
  const { cwd, run } = desk(
    "noise,left",
    TEN_LIVES.map((length) => [length]),
    (left) => [random().toFixed(3), left],
  );
  writeFileSync(join(cwd, "m.rules"), "lead 24\nalarm loud: noise > 0.999");
  run("compile m.rules --out m.fwm");
  expect(JSON.parse(run("evaluate data.csv --monitor m.fwm --json").stdout).baselines.threshold.onTime).toBeLessThan(5);
});
