import fc from "fast-check";
import { expect, test } from "vitest";
import { SINCE_START } from "../../../firmware-bridge/frames/since-start.ts";
import { fleetOf } from "../../../trainer/data/fleet.ts";
import { framesFor } from "../../../trainer/data/lives/frames.ts";
import { decodeBytes } from "../../support/feeds.ts";
import { column, dated, hourly, readPlant } from "./plant.ts";

const HOUR_MS = 3_600_000;
const every = (hours, count) =>
  ["time,x", ...Array.from({ length: count }, (_, row) => `@${row * hours},${row}`)].join(" / ");
const replaying = (monitor) => ({ monitor: { signals: [{ name: "x" }], ...monitor }, replaying: true });

test("stopped readings enter no mean and no range, though no rule reads the speed", async () => {
  const data = "time,oil,rpm / @0,400,900 / @0.5,0,0 / @1,0,0 / @2,0,0 / @2.5,300,900";
  const { fleet, names } = await readPlant({ data }, { period: "1h", running: "rpm > 400" });
  expect([names, column(fleet, "oil")]).toEqual([["oil"], [400, 300]]);
  expect(fleet).toMatchObject({ running: "rpm > 400", signals: [{ range: [300, 400] }], lives: [{ starts: [1] }] });
  await expect(readPlant({ data }, { running: "speed > 400" })).rejects.toThrow("which --running names");
});

test("faster rows are gathered to the monitor's spacing, and slower ones stop with the cause", async () => {
  const { fleet } = await readPlant({ data: every(0.25, 12) }, replaying({ spacingMs: HOUR_MS }));
  // The first row has gone by before the pace shows, so the rest of its hour joins the next.
  expect(column(fleet, "x")).toEqual([0, 4, 9.5]);
  const cause = "the monitor was trained on one every 1h";
  await expect(readPlant({ data: every(6, 12) }, replaying({ spacingMs: HOUR_MS }))).rejects.toThrow(cause);
  expect(() => decodeBytes(dated(every(6, 12)), { signals: [{ name: "x" }], spacingMs: HOUR_MS })).toThrow(cause);
});

test("a frame is called after a column that counts", async () => {
  expect((await readPlant({ data: "cycle,x / 1,5 / 2,6 / 3,7" })).fleet.frameUnit).toBe("cycle");
  expect((await readPlant({ data: hourly(3) })).fleet).toMatchObject({ spacingMs: HOUR_MS, dated: true });
});

test("several statistics of one signal are signals of their own", async () => {
  const data = "time,vib [g] / @0,1 / @0.1,-3 / @0.2,1 / @0.3,1 / @1,2 / @1.5,2";
  const { fleet, names } = await readPlant(
    { data },
    { period: "1h", gather: ["vib=rms,peak", "vib=deviation", "vib=kurtosis"] },
  );
  expect(names).toEqual(["vib_rms", "vib_peak", "vib_deviation", "vib_kurtosis"]);
  const first = [Math.sqrt(12 / 4), 3, Math.sqrt(12 / 4), 84 / 4 / 9];
  expect([...fleet.lives[0].frames]).toEqual([...first, 2, 2, 0, Number.NaN].map(Math.fround));
  expect(fleet.signals[1]).toEqual({ name: "vib_peak", of: "vib", gather: "peak", unit: "g", range: [2, 3] });
});

test("a statistic is refused where there are no times to gather by", async () => {
  const signals = [{ name: "vib_rms", of: "vib", gather: "rms" }];
  const data = "vib / 1 / 2";
  await expect(readPlant({ data }, { period: "1s", gather: ["vib=rms"] })).rejects.toThrow("needs a time column");
  expect(() => decodeBytes(dated(data), signals, { periodMs: 1000 })).toThrow("needs a time column");
});

const SIGNALS = [
  { name: "oil" },
  { name: "oil_rms", of: "oil", gather: "rms" },
  { name: "hot", of: "event", event: "HOT" },
  { name: SINCE_START },
];
const someRows = fc.array(
  fc.tuple(
    fc.constantFrom(0.125, 0.125, 0.25, 1, 1, 1, 9),
    fc.constantFrom("", 0, 200, 410),
    fc.constantFrom("", 0, 900, 900),
    fc.constantFrom("", "HOT", "other"),
  ),
  { minLength: 12, maxLength: 60, size: "max" },
);

test.each([
  ["a period", { periodMs: HOUR_MS }],
  ["a spacing", { spacingMs: HOUR_MS }],
])("a file and a feed give the same frames, with stops, gaps, events and %s", async (_, pace) => {
  const monitor = { signals: SIGNALS, running: "rpm > 400", ...pace };
  const property = fc.asyncProperty(someRows, async (rows) => {
    let hour = 2;
    const lines = rows.map(([step, ...cells]) => {
      hour += step;
      return [`@${hour}`, ...cells].join();
    });
    const data = ["time,oil,rpm,event", "@1,400,900,HOT", "@2,400,900,", ...lines].join(" / ");
    const { fleet } = await readPlant({ data }, { monitor, replaying: true });
    const fed = decodeBytes(dated(data), monitor, { periodMs: pace.periodMs }).frames.flatMap(
      ([, ...values]) => values,
    );
    expect(fleetOf(fleet).lives.flatMap((life) => [...framesFor(SIGNALS, fleet, life)])).toEqual(fed);
  });
  await fc.assert(property, { seed: 3, numRuns: 60 });
});
