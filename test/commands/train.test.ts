import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Fitter } from "../../trainer/evaluation/fitter.ts";
import { evaluateMethod, fleetToCsv, makeFleet, readFleet, train } from "../../trainer/index.ts";
import { forewarn, scratchFolder } from "../support/programs.ts";

const PLAN = { units: 5, lifeFrames: 100, seizures: 0, signals: 5 };

function desk(plan) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "fleet.csv"), fleetToCsv(makeFleet(plan)));
  return { cwd, run: (words) => forewarn(words.split(" "), { cwd }) };
}

test("train says how it read the data and how little five failures show, and one thread learns the same", async () => {
  const { cwd, run } = desk(PLAN);
  const { stdout, status } = run("train fleet.csv --lead 15 --seed 7 --out engine.fwm");
  expect(status).toBe(0);
  expect(stdout).toMatch(/^Read \d+ rows from 1 file: 5 units/);
  expect(stdout).toContain("Held-out check on 5 units in 5 folds");
  expect(stdout).toContain("only 5 failures shows little. On more units like these, expect it to warn of 57% to 100%");

  const { fleet } = await readFleet([join(cwd, "fleet.csv")]);
  const { fit, heldOut } = await train(fleet, { lead: 15, seed: 7 }, { fitter: new Fitter({ threads: 1 }) });
  expect(Buffer.from(fit.bytes)).toEqual(readFileSync(join(cwd, "engine.fwm")));
  expect(stdout).toContain(`is ${Number(heldOut.summary.leadError.toFixed(1))} cycle`);
});

test("one unit is learned from, with no claim made; --from then compares old and new on held-out units", () => {
  const { cwd, run } = desk({ ...PLAN, units: 1 });
  expect(run("train fleet.csv --lead 15 --out old.fwm").stdout).toContain("Nothing was checked");

  writeFileSync(join(cwd, "new.csv"), fleetToCsv(makeFleet({ ...PLAN, units: 3, seed: 2 })));
  const { changes, heldOut, monitor } = JSON.parse(run("train new.csv --from old.fwm --out new.fwm --json").stdout);
  const old = JSON.parse(run("evaluate new.csv --monitor old.fwm --json").stdout);
  expect(changes.length).toBeGreaterThan(0);
  expect([monitor.lead, heldOut.failures]).toEqual([15, 3]);
  expect(heldOut.deployed.leadError).toBeCloseTo(old.leadError, 9);
});

test("there cannot be more folds than units", async () => {
  const options = { folds: 6, fitter: new Fitter({ threads: 1 }) };
  await expect(evaluateMethod(makeFleet(PLAN), { lead: 15 }, options)).rejects.toThrow("the data has 5");
});

test.each([
  [{ lead: 1.5 }, "--lead takes a whole number"],
  [{ lead: 30, horizon: 10 }, "--horizon must be"],
  [{ lead: 30, falseAlarms: 5 }, "a share from 0 to 1"],
  [{ lead: 30, maxFormulas: 0 }, "--max-formulas takes"],
])("the parameters %j are refused", async (params, reason) => {
  await expect(train(makeFleet(PLAN), params, { fitter: new Fitter({ threads: 1 }) })).rejects.toThrow(reason);
});

test("a name that a user gives cannot steer the terminal", () => {
  const { cwd, run } = desk({ ...PLAN, units: 1 });
  const { stdout, stderr } = run("train fleet.csv --lead 15 --out \u001b[2J\u202e.fwm");
  expect(readFileSync(join(cwd, "\u001b[2J\u202e.fwm")).length).toBeGreaterThan(0);
  expect(stdout).toContain("Wrote \\u001b[2J\\u202e.fwm");
  expect(stdout + stderr).not.toContain("\u001b");
});
