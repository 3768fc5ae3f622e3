import { expect, test } from "vitest";
import { warmUp } from "../../trainer/learn/selection/loop.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";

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
  lives: [lifeOf("1", "open", [5, 4, 3, 1, 3]), lifeOf("2", "failed", [5, 5, 4]), lifeOf("3", "open", [5, 5])],
};

/** Runs the loop with a method that learns the given text, and tells what that method was handed. */
function run(text, priors = {}, onRound = undefined) {
  const handed = {};
  let grown = 0;
  const method = {
    grow: () => ({ formulas: ++grown, leads: [grown - 1, grown + 1] }),
    stopReason: ({ meanLead }) => (meanLead >= GOAL.lead ? "far enough" : undefined),
    finish: () => ({ pool: parsePool(text), warnings: [] }),
  };
  const begin = (fleet, deployed) => Object.assign(handed, { fleet, deployed }) && method;
  return { ...warmUp(FLEET, { ...GOAL, ...priors }, begin, onRound), ...handed };
}

const namesOf = (pool) => pool.rules.map(({ name }) => name);

test("each round is logged until a criterion is met", () => {
  const seen = [];
  const { rounds, stopped, pool } = run("learned alarm low: oil < 4", {}, (round) => seen.push(round));
  expect(rounds).toEqual([1, 2].map((round) => ({ round, formulas: round, meanLead: round, leadDeviation: 1 })));
  expect(seen).toEqual(rounds);
  expect(stopped).toBe("far enough");
  expect(pool).toMatchObject({ lead: 2, horizon: 4, columns: FLEET.columns });
});

test("a life fails at an expert's first verdict, in the expert's own name and unit for the signal", () => {
  const expert = parsePool('signal Oil: unit "kPa"\nrequire low: always (Oil > 200)');
  const { fleet, pool } = run("learned alarm low: Oil < 400", { expert });
  expect(fleet.signals).toEqual([{ name: "Oil", unit: "kPa" }]);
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
