import { beforeAll, expect, test } from "vitest";
import { measurePool } from "../../../trainer/logic/syntax/measure.ts";
import { endedEarly, learn } from "./learning.ts";
import { fleetOf } from "./shapes.ts";

const faultIn =
  (faulty) =>
  ({ wear, noise }) =>
    Object.fromEntries(["bearing", "seal"].map((name) => [name, (name === faulty ? 20 * wear : 0) + noise()]));
const [bearings, seals] = [faultIn("bearing"), faultIn("seal")];
const unseen = fleetOf(bearings, { seed: 3 });
let deployed: ReturnType<typeof learn>;

beforeAll(() => {
  deployed = learn(fleetOf(bearings, { units: 15 }));
});

/** Each life repaired a few frames after its warning. */
function heeded(fleet) {
  const alarms = deployed.alarmsOn(fleet);
  return fleet.lives.map((life, at) => endedEarly(fleet, life, life.frameCount - alarms[at] - 3, "repaired"));
}

test("lives repaired after a right warning leave a deployed pool as it is", () => {
  const fleet = fleetOf(bearings, { seed: 2 });
  const { alarmsOn, warnings } = learn({ ...fleet, lives: heeded(fleet) }, { from: deployed.pool });
  expect(alarmsOn(unseen)).toEqual(deployed.alarmsOn(unseen));
  expect(warnings.join()).toMatch(/stay as they are/);
});

test("nor do they make a pool that is learned anew warn later", () => {
  const [old, fresh] = [fleetOf(bearings, { units: 15 }), fleetOf(bearings, { units: 60, seed: 2 })];
  const { meanLead } = learn({ ...old, lives: [...old.lives, ...heeded(fresh)] }).tryOn(unseen);
  expect(meanLead).toBeGreaterThan(deployed.tryOn(unseen).meanLead - 1.5);
});

test("a fault that was missed is added, and the old one is not forgotten", () => {
  const later = fleetOf(seals, { seed: 4 });
  expect(deployed.tryOn(later).misses).toBeGreaterThan(25);
  const extended = learn(fleetOf(seals, { units: 6, seed: 2 }), { from: deployed.pool });
  expect(extended.tryOn(later).onTime).toBeGreaterThanOrEqual(20);
  expect(extended.tryOn(unseen).onTime).toBeGreaterThanOrEqual(28);
  expect(measurePool(extended.pool).formulas).toBeLessThanOrEqual(32);
});

test("a pool that is late throughout has its level raised", () => {
  const extended = learn(fleetOf(bearings, { units: 10, seed: 2 }), { from: deployed.pool, lead: 48, horizon: 60 });
  expect(extended.pool.channels).toEqual(deployed.pool.channels);
  expect(Math.abs(extended.tryOn(unseen).meanLead - 48)).toBeLessThan(4);
});
