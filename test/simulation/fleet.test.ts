import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mean } from "../../core/statistics.ts";
import { readFleet } from "../../trainer/data/lives/read.ts";
import { fleetToCsv } from "../../trainer/simulation/csv.ts";
import { makeFleet } from "../../trainer/simulation/fleet.ts";
import { scratchFolder } from "../support/programs.ts";

function column(fleet, life, name) {
  const slot = fleet.signals.findIndex((signal) => signal.name === name);
  return [...life.frames.filter((_, at) => at % fleet.signals.length === slot)];
}

test("the seed decides the fleet", () => {
  const text = (seed) => fleetToCsv(makeFleet({ units: 3, seed }));
  expect(text(1)).toBe(text(1));
  expect(text(1)).not.toBe(text(2));
});

test("the plan sets the size, the survivors and the missing readings", () => {
  const { signals, lives } = makeFleet({
    units: 40,
    lifeFrames: 100,
    survivors: 0.25,
    seizures: 0,
    missing: 0.1,
    signals: 30,
  });
  const failed = lives.filter(({ ending }) => ending === "failed");
  expect(new Set(signals.map(({ name }) => name)).size).toBe(30);
  expect([lives.length, failed.length]).toEqual([40, 30]);
  expect(mean(failed.map(({ frameCount }) => frameCount)) / 100).toBeCloseTo(1, 0.7);
  expect(mean(lives.flatMap(({ frames }) => [...frames].map((value) => Number(Number.isNaN(value)))))).toBeCloseTo(
    0.1,
    1.7,
  );
});

test("at full load, a worn engine's exhaust is hotter", () => {
  const fleet = makeFleet({ units: 20, seizures: 0 });
  const exhaust = (from, to) =>
    mean(
      fleet.lives.flatMap((life) => {
        const load = column(fleet, life, "load").slice(from, to);
        return column(fleet, life, "exhaust_temp")
          .slice(from, to)
          .filter((_, frame) => load[frame] > 65);
      }),
    );
  expect(exhaust(-10) - exhaust(0, 10)).toBeGreaterThan(25);
});

test.each([20, 200, 2000])("only seizures follow three LOW_OIL in ten frames, in lives of %i", (lifeFrames) => {
  const fleet = makeFleet({ units: 30, lifeFrames, signals: 2 });
  const lowOil = fleet.signals[1].categories.indexOf("LOW_OIL");
  const leads = fleet.lives.flatMap((life) => {
    const frames = column(fleet, life, "event").flatMap((event, frame) => (event === lowOil ? [frame] : []));
    return frames.filter((frame, nth) => frame - frames[nth - 2] < 10).map((frame) => life.frameCount - 1 - frame);
  });
  expect(leads).toHaveLength(6);
  for (const lead of leads) expect(Math.abs(lead / lifeFrames - 0.15)).toBeLessThan(0.02);
});

test("its CSV reads back as the same fleet", async () => {
  const made = makeFleet({ units: 8, survivors: 0.25, missing: 0.05 });
  const path = join(scratchFolder(), "fleet.csv");
  writeFileSync(path, fleetToCsv(made));
  const { fleet } = await readFleet([path]);
  expect(fleet).toMatchObject(made);
});

test("a plan that makes no sense is refused", () => {
  expect(() => makeFleet({ units: 2.5 })).toThrow("units must be a whole number from 1");
  expect(() => makeFleet({ missing: 5 })).toThrow("missing must be a share from 0 to 1");
  expect(() => makeFleet({ units: 1e6, lifeFrames: 1e6 })).toThrow("over 8 GB");
});
