import { expect, test } from "vitest";
import { Cost } from "../../../trainer/learn/selection/cost.ts";
import { Selection } from "../../../trainer/learn/selection/loop.ts";
import { parsePool } from "../../../trainer/logic/syntax/parse.ts";
import { printFormula } from "../../../trainer/logic/syntax/print.ts";

/** Twenty failures and a hundred survivors. `left` counts down to each life's end, and `unit` is its position. */
const FLEET = {
  signals: [{ name: "left" }, { name: "unit" }],
  lives: Array.from({ length: 120 }, (_, unit) => ({
    unit: `${unit}`,
    ending: unit < 20 ? "failed" : "open",
    frameCount: 100,
    frames: Float32Array.from({ length: 200 }, (_, at) => (at % 2 ? unit : 99 - at / 2)),
  })),
};

function select(formulas, { falseAlarms = 0.01, room = 32 } = {}) {
  const cost = new Cost(FLEET.lives, { lead: 10, horizon: 20, falseAlarms, maxFormulas: room, seed: 1 });
  const selection = new Selection(FLEET, cost, { formulas: room, indexTerms: 24 });
  const candidates = formulas.map((formula) => ({ pool: parsePool(`learned alarm cause: ${formula}`) }));
  const rounds = selection.run([[() => candidates]]);
  return { rounds, chosen: selection.members.map(({ pool }) => printFormula(pool.rules[0].formula)) };
}

const [FIRST, SECOND, ALL] = [
  "left <= 10 && unit < 12",
  "left <= 10 && unit >= 12 && unit < 20",
  "left <= 10 && unit < 20",
];

test("rules are added while they help, and each round is logged", () => {
  const { chosen, rounds } = select([SECOND, FIRST]);
  expect(chosen).toEqual([FIRST, SECOND]);
  expect(rounds.map(({ formulas, meanLead }) => [formulas, meanLead])).toEqual([
    [1, 6],
    [2, 10],
  ]);
});

test("of equally good pools the smallest is chosen", () => {
  expect(select([FIRST, SECOND, `${ALL} && left >= 0`, ALL]).chosen).toEqual([ALL]);
});

test("the budgets of formulas and of false alarms hold", () => {
  expect(select([FIRST, SECOND], { room: 1 }).chosen).toEqual([FIRST]);
  const wide = "left <= 10 && unit < 26";
  expect(select([wide], { falseAlarms: 0.06 }).chosen).toEqual([]);
  expect(select([wide], { falseAlarms: 0.08 }).chosen).toEqual([wide]);
});

test("a rule that never fires, or gains no more than chance could, is not written", () => {
  expect(select(["left < 0"]).chosen).toEqual([]);
  expect(select([FIRST, "left <= 10 && unit == 15"]).chosen).toEqual([FIRST]);
});

test("a cause that comes too early is announced after a wait", () => {
  expect(select(["left <= 35 && unit < 20"]).chosen).toEqual(["once[25,25] (left <= 35 && unit < 20)"]);
});

test("a rule whose index has more terms than there is room for is left out", () => {
  const pool = parsePool(`channel wear = index(1 * left + 2 * unit)\nlearned alarm cause: ${ALL} && wear >= 0`);
  const chosenWithin = (indexTerms) => {
    const cost = new Cost(FLEET.lives, { lead: 10, horizon: 20, falseAlarms: 0.01, seed: 1 });
    const selection = new Selection(FLEET, cost, { formulas: 32, indexTerms });
    selection.run([[() => [{ pool }]]]);
    return selection.members.length;
  };
  expect([chosenWithin(2), chosenWithin(1)]).toEqual([1, 0]);
});
