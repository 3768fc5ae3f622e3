import { expect, test } from "vitest";
import { priorOf, withPrior } from "../../../trainer/learn/selection/prior.ts";
import { parsePool } from "../../../trainer/logic/syntax/parse.ts";

const GOAL = { lead: 2, horizon: 4, falseAlarms: 0.01, maxFormulas: 32, seed: 1 };

const lifeOf = (unit, ending, readings) => ({
  unit,
  ending,
  frames: Float32Array.from(readings),
  frameCount: readings.length,
});

const FLEET = {
  signals: [{ name: "oil", unit: "bar" }],
  columns: { names: ["oil"] },
  spacingMs: 1000,
  running: "oil > 0",
  lives: [lifeOf("1", "open", [5, 4, 3, 1, 3]), lifeOf("2", "failed", [5, 5, 4]), lifeOf("3", "open", [5, 5])],
};

/** As if a method had learned the given text, with what that method was handed. */
function run(text, priors = {}) {
  const goal = { ...GOAL, ...priors };
  const prior = priorOf(FLEET, goal);
  return {
    ...prior,
    ...withPrior(prior, goal, { pool: parsePool(text), rounds: [], stopped: "far enough", warnings: [] }),
  };
}

const namesOf = (pool) => pool.rules.map(({ name }) => name);

test("the pool keeps the settings of the feed and of the goal", () => {
  const { columns, spacingMs, running } = FLEET;
  expect(run("learned alarm low: oil < 4").pool).toMatchObject({ lead: 2, horizon: 4, columns, spacingMs, running });
});

test("a life fails at an expert's first verdict, in the expert's own name and unit for the signal", () => {
  const expert = parsePool('signal Oil: unit "kPa"\nrequire low: always (Oil > 200)');
  const { fleet, pool } = run("learned alarm low: Oil < 400", { expert });
  expect(fleet.signals).toMatchObject([{ name: "Oil", unit: "kPa" }]);
  expect(fleet.lives).toEqual([
    lifeOf("1", "failed", [500, 400, 300, 100]),
    lifeOf("2", "failed", [500, 500, 400]),
    lifeOf("3", "open", [500, 500]),
  ]);
  expect(pool.rules[0]).toEqual(expert.rules[0]);
  expect(namesOf(pool)).toEqual(["low", "low_2"]);
});

test("an expert's rule that fires too soon to be anticipated is warned of", () => {
  const { warnings } = run("learned alarm low: oil < 1", { expert: parsePool("alarm full: oil > 4") });
  expect(warnings).toEqual([expect.stringContaining("In 3 it fires within the first 2 frames")]);
});

test("a learned rule that contradicts an expert's property is left out", () => {
  const expert = parsePool("require fed: always (oil > 2)");
  const { pool, warnings } = run("learned alarm contrary: oil > 1\nlearned alarm low: oil < 4", { expert });
  expect(namesOf(pool)).toEqual(["fed", "low"]);
  expect(warnings).toContainEqual(expect.stringContaining('"contrary" was left out'));
});

test("a deployed pool's written rules stay, unless rewritten, and the method gets its learned ones", () => {
  const from = parsePool("alarm dry: oil < 0\nalarm burst: oil > 9\nlearned alarm low: oil < 2");
  const expert = parsePool("alarm burst: oil > 8");
  const { pool, deployed } = run("learned alarm low: oil < 4", { from, expert });
  expect(namesOf(deployed)).toEqual(["low"]);
  expect(namesOf(pool)).toEqual(["burst", "dry", "low"]);
  expect(pool.rules.slice(0, 2)).toEqual([expert.rules[0], from.rules[0]]);
});

test("a pool that could never alarm is refused", () => {
  expect(() => run("signal oil")).toThrow("nothing could be learned: far enough");
});
