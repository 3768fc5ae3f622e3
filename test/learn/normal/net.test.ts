import { randomNormal } from "d3-random";
import { expect, test } from "vitest";
import { seeded } from "../../../core/random.ts";
import { goalOf } from "../../../trainer/evaluation/params.ts";
import { conditionSignals } from "../../../trainer/learn/features/signals.ts";
import { normalProposer } from "../../../trainer/learn/normal/normal.ts";
import { leadsOf, replayRules } from "../../../trainer/learn/selection/alarms.ts";
import { makeFleet } from "../../../trainer/simulation/fleet.ts";

const goal = goalOf({ lead: 20 });
const ROOM = { formulas: Infinity, indexTerms: Infinity };

/** Every engine starts anew at each 60th frame, with its coolant cold and its exhaust's first reading wild. */
function withStarts(fleet) {
  const width = fleet.signals.length;
  const lives = fleet.lives.map((life) => {
    for (let frame = 0; frame < life.frameCount; frame++) {
      life.frames[frame * width + 6] -= 40 * Math.exp(-(frame % 60) / 4);
      if (frame % 60 === 0) life.frames[frame * width + 1] += 100;
    }
    return { ...life, starts: Array.from({ length: (life.frameCount - 1) / 60 }, (_, run) => 60 * (run + 1)) };
  });
  return { ...fleet, lives };
}

const FLEETS = {
  "few short lives": (seed) => makeFleet({ seed, units: 3, lifeFrames: 80 }),
  "many blanks": (seed) => makeFleet({ seed, units: 8, missing: 0.3 }),
  survivors: (seed) => makeFleet({ seed, units: 25, survivors: 0.5, missing: 0.02 }),
  starts: (seed) => withStarts(makeFleet({ seed, units: 6 })),
};

test.each(Object.entries(FLEETS))("a net that calls itself quiet is so through the table, with %s", (_, fleetOf) => {
  for (const seed of [1, 2, 3]) {
    const fleet = conditionSignals(fleetOf(seed), goal);
    const [net] = normalProposer(fleet, goal)({ leads: leadsOf(fleet.lives.length, []), room: ROOM });
    expect([net.isQuiet, net.pool.rules.length > 10]).toEqual([true, true]);
    const leads = leadsOf(fleet.lives.length, replayRules(net.pool, fleet));
    const loud = fleet.lives.filter(({ ending }, life) => leads[life] >= (ending === "failed" ? goal.lead : 0));
    expect(loud.map(({ unit }) => unit)).toEqual([]);
  }
});

test("a net of many lives whose load kept changing is quiet in one that stays at any of those loads", () => {
  const random = seeded(1);
  const noise = randomNormal.source(random)();
  const FLOWS = [0, 9.6, 20.8, 29.6, 40.8, 49.6, 60.4, 69.6];
  const lifeOf = (stepAt, unit) => {
    const rows = Array.from({ length: 400 }, stepAt).map((step) => [10 * step, FLOWS[step]]);
    const frames = Float32Array.from(rows.flat(), (value) => value + 0.05 * noise());
    return { unit: String(unit), frames, frameCount: rows.length, ending: "open" };
  };
  const lives = Array.from({ length: 24 }, (_, unit) => lifeOf(() => Math.floor(random() * FLOWS.length), unit));
  const fleet = conditionSignals({ signals: [{ name: "load", context: true }, { name: "flow" }], lives }, goal);
  const [{ pool }] = normalProposer(fleet, goal)({ leads: leadsOf(lives.length, []), room: ROOM });
  const steady = FLOWS.map((_, step) => lifeOf(() => step, step));
  expect(replayRules(pool, { ...fleet, lives: steady }).map(({ lives }) => lives.length)).toEqual([0]);
});
