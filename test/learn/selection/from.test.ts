import { beforeAll, expect, test } from "vitest";
import { measurePool } from "../../../trainer/logic/syntax/measure.ts";
import { describeChanges } from "../../../trainer/report/changes.ts";
import { endedEarly, learn } from "../wear/learning.ts";
import { fleetOf } from "../wear/shapes.ts";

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
  expect(deployed.tryOn(later).onTime).toBeLessThan(5);
  const extended = learn(fleetOf(seals, { units: 6, seed: 2 }), { from: deployed.pool });
  expect(extended.tryOn(later).onTime).toBeGreaterThanOrEqual(20);
  expect(extended.tryOn(unseen).onTime).toBeGreaterThanOrEqual(28);
  expect(describeChanges(deployed.pool, extended.pool).join()).toMatch(/Rules kept as they were: wear\b/);
  expect(measurePool(extended.pool).formulas).toBeLessThanOrEqual(32);
});

test("a pool that is late throughout has its level raised", () => {
  const extended = learn(fleetOf(bearings, { units: 10, seed: 2 }), { from: deployed.pool, lead: 48, horizon: 60 });
  expect(extended.pool.channels).toEqual(deployed.pool.channels);
  expect(Math.abs(extended.tryOn(unseen).meanLead - 48)).toBeLessThan(4);
});

test("a pool that is early throughout has its level lowered, and still warns of the old failures", () => {
  const tougher = (seed) => fleetOf((now) => bearings({ ...now, wear: 1.4 * now.wear }), { seed });
  expect(deployed.tryOn(tougher(4)).early).toBeGreaterThan(20);
  const extended = learn(tougher(2), { from: deployed.pool });
  expect(extended.tryOn(tougher(4)).onTime).toBeGreaterThanOrEqual(25);
  expect(extended.tryOn(unseen).misses).toBe(0);
});

test("early warnings stay early if curing them would make the timely ones late", () => {
  const lives = [
    ...fleetOf((now) => bearings({ ...now, wear: 1.5 * now.wear }), { seed: 2 }).lives,
    ...unseen.lives.slice(0, 8),
  ];
  const fleet = { ...unseen, lives };
  expect(learn(fleet, { from: deployed.pool }).tryOn(fleet).late).toBeLessThanOrEqual(deployed.tryOn(fleet).late);
});

test("a monitor of normal behaviour alone gains warnings when failures come", () => {
  const sound = fleetOf(({ noise }) => bearings({ wear: 0, noise }), { units: 6 });
  const healthy = { ...sound, lives: sound.lives.map((life) => ({ ...life, ending: "open" })) };
  const first = learn(healthy, { lead: 0 });
  const partsOf = ({ pool }) => [...new Set(pool.rules.map(({ part }) => part))];
  expect(partsOf(first)).toEqual(["normal"]);
  const second = learn(fleetOf(bearings, { units: 15 }), { from: first.pool });
  expect(partsOf(second)).toEqual(["wear", "normal"]);
  expect(second.tryOn(unseen).onTime).toBeGreaterThanOrEqual(27);
  expect(learn(healthy, { lead: 0, from: second.pool }).pool).toMatchObject({
    lead: 30,
    estimate: second.pool.estimate,
  });
});
