import { expect, test } from "vitest";
import { fleetOf } from "../../../trainer/data/fleet.ts";
import { readFleet } from "../../../trainer/data/lives/read.ts";
import { sharedPath, sharedTest } from "../../support/shared.ts";
import { column, extents, hourly, readPlant } from "./plant.ts";

const NONE = Number.NaN;

test("each part has its own lives, and an age from entries before the record", async () => {
  const { fleet, notes } = await readPlant(
    {
      data: hourly(8),
      failures: "unit,time,failure / A,@2,seal / A,@5.5,Pump",
      repairs: "unit,time,comp / A,@-30,seal / A,@-10,seal / A,@2,seal / A,@4,seal+pump",
    },
    { component: ["failure", "comp"] },
  );
  expect(fleet.components).toEqual(["pump", "seal"]);
  expect(extents(fleet)).toBe("0-7 open");
  expect(extents(fleet, "seal")).toBe("0-2 failed, 3-4 repaired, 5-7 open");
  expect(extents(fleet, "pump")).toBe("0-4 repaired, 5-5 failed, 6-7 open");
  expect(column(fleet, "seal_age")).toEqual([10, 11, 12, 1, 2, 1, 2, 3]);
  expect(column(fleet, "pump_age")).toEqual([NONE, NONE, NONE, NONE, NONE, 1, 1, 2]);
  expect([notes.failures, notes.frames]).toEqual([2, 8]);
});

test("an entry with no part renews them all, and a part's downtime is dropped", async () => {
  const failures = "time,end,part / @1,@3,seal / @4,,";
  const { fleet } = await readPlant({ data: hourly(7), failures }, { component: ["part"] });
  expect(column(fleet, "x")).toEqual([0, 1, 3, 4, 5, 6]);
  expect(extents(fleet)).toBe("0-3 failed, 4-5 open");
  expect(extents(fleet, "seal")).toBe("0-1 failed, 2-3 repaired, 4-5 open");
  expect(column(fleet, "seal_age").slice(2)).toEqual([1, 2, 1, 2]);
});

test.each([
  ["alone", "x,part / 1,none / 2,seal / 3,seal / 4, / 5,pump / 6,none"],
  ["beside a failed column", "x,failed,part / 1,0,seal / 2,1,seal / 3,1,seal / 4,0, / 5,1,pump / 6,0,"],
])("a column of the data names the part, %s", async (_, data) => {
  const { fleet } = await readPlant({ data }, { component: ["part"] });
  expect(column(fleet, "x")).toEqual([1, 2, 4, 5, 6]);
  expect(extents(fleet, "seal")).toBe("0-1 failed, 2-4 open");
  expect(extents(fleet, "pump")).toBe("0-3 failed, 4-4 open");
});

test("a part's life ends with the period that holds its entry", async () => {
  const { fleet } = await readPlant(
    { data: hourly(9), failures: "time,part / @3,seal" },
    { component: ["part"], period: "3h" },
  );
  expect(column(fleet, "x")).toEqual([1, 4, 7]);
  expect(extents(fleet, "seal")).toBe("0-1 failed, 2-2 open");
});

test("a column that no file has is refused", async () => {
  const reading = readPlant({ data: hourly(3), failures: "time,part / @1,seal" }, { component: ["prat"] });
  await expect(reading).rejects.toThrow('no column "prat", which --component names');
});

test("an export gives parts, ages, starts and what an operator called healthy", async () => {
  const header = "unit,recorded_frame,x,frames_since_start,seal_age,failed,repaired,component,false_alarm";
  const rows = "A,1,5,1,40,0,0,,0 / A,2,6,2,41,1,1,seal+pump:repaired,0 / A,3,7,1,1,0,0,,1 / A,4,8,2,2,0,0,,1";
  const { fleet, names } = await readPlant({ data: `${header} / ${rows}` });
  expect(names).toEqual(["x", "seal_age", "pump_age"]);
  expect(fleet.signals[1].ageOf).toBe("seal");
  expect(column(fleet, "seal_age")).toEqual([40, 41, 1, 2]);
  expect([extents(fleet, "seal"), extents(fleet, "pump")]).toEqual(["0-1 failed, 2-3 open", "0-1 repaired, 2-3 open"]);
  expect(fleet.lives[0]).toMatchObject({ starts: [2], confirmedHealthy: [{ from: 2, to: 4 }] });
});

sharedTest("the Azure sample has the hours and failures that its notes give", async () => {
  const file = (name) => sharedPath(`data/azure/PdM_${name}.csv`);
  const options = { failures: file("failures"), repairs: file("maint"), component: ["failure", "comp"], period: "1h" };
  const { fleet, notes } = await readFleet([file("errors"), file("machines")], options);
  expect([notes.frames, notes.failures, fleetOf(fleet).lives.length]).toEqual([878_500, 761, 100]);
});
