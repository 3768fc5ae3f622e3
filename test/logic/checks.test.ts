import { expect, test } from "vitest";
import { canFire, checkPool, contradicts } from "../../trainer/logic/checks/checks.ts";
import { Reasoner } from "../../trainer/logic/checks/reasoner.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { verdictsOf } from "../support/definition.ts";
import { chance, formulaMakers, MIXED_ATOMS, MIXED_SIGNALS, randomFrames, sequences } from "./formulas.ts";

const check = (text) => checkPool(parsePool(text, "a.rules"));

test.each([
  "x > 5 && x < 3",
  "x > 5 && !(x > 3)",
  "x > 1 && x <= 1.00000001",
  'e == "a" && e == "b"',
  "y in A && y in C\nbands y: [1, 2]",
  "y in B && y >= 2\nbands y: [1, 2]",
  "once[0,1000000] (x > 5 && x < 3)",
  "historically[0,1000] (x > 5) && x < 3",
  "historically[0,9] (x > 5) && once[2,4] (x < 3)",
  "once[0,500] (x > 5) && historically[0,900] !(x > 5)",
  "once[0,100] (x > 5) && y > 0 && historically[0,200] (x < 3)",
  "historically[0,100] (x > 5) && once[50,60] (x < 3)",
  "count[0,99] (x > 5) >= 3 && historically (x < 3)",
  "(y > 0) since[0,1000] (x > 5) && !once[0,2000] (x > 3)",
  "previously (x > 1) && !once[0,3] (x > 0)",
  "count[0,4] (x > 1) > 5",
  "count[0,99999] (x > 1) > 100000",
  "count[0,9] (x > 1) == 1.5",
  "count[0,9] (x > 5) >= 6 && count[0,9] (x < 3) >= 5",
  "window[1000] (always (x > 5) && eventually (x < 3))",
  "window[100] (eventually[100,200] (x > 5))",
  "window[30] (always (x > 5)) && once[0,20] (x < 3)",
])("an alarm on %s can never fire", (formula) => {
  expect(() => check(`\nalarm it: ${formula}`)).toThrow('a.rules:2:7: the alarm "it" can never fire');
});

test.each([
  ["alarm it: x > 3 || x <= 5", /always fires/],
  ["alarm it: once[0,3] (x > 5) -> once[0,9] (x > 3)", /always fires/],
  ["alarm it: count[0,4] (x > 1) <= 5", /always fires/],
  ["tree it: if x > 5 then (if x > 3 then ok else alarm) else ok", /can never fire/],
  ["require it: eventually (x > 1)", /no bad prefix.*deadline/],
  ["require it: always (x > 1 -> eventually (y > 1))", /no bad prefix.*deadline/],
  ["require it: always (x > 5 -> once[0,10] (x > 3))", /no bad prefix.*no readings can violate/],
  ["require it: always (x > 5) && eventually (x < 3)", /always fires: no readings can satisfy/],
  ["require it: !next next true", /always fires sooner or later/],
  [
    "require a: always (x > 5)\nrequire b: always (y > 0)\nrequire c: always (x < 3)",
    /3:9: the require "c" contradicts "a":/,
  ],
  ["require a: always (x < 3)\nrequire b: eventually[0,1000] (x > 5)", /"b" contradicts "a"/],
  ["require a: always (x < 3)\nrequire b: always once[0,1000] (x > 5)", /"b" contradicts "a"/],
  ["require a: always (x < 3)\nrequire b: always !historically[0,9] (x < 5)", /"b" contradicts "a"/],
  ["require a: always (x < 3)\nrequire b: (y > 0) until (x > 5)", /"b" contradicts "a"/],
  [
    "require a: always (x > 0)\nrequire b: always (x > 0 -> eventually[0,9] (y > 0))\nrequire c: always (y < 0)",
    /"c" contradicts "a", "b"/,
  ],
])("%s is refused", (text, reason) => {
  expect(() => check(text)).toThrow(reason);
});

test.each([
  "alarm it: once[0,5] (x > 5) && once[0,5] (x < 3)",
  "alarm it: historically[0,4] (x > 5) && once[0,5] (x < 3)",
  "alarm it: historically[0,400] (x > 5) && once[0,401] (x < 3)",
  "alarm it: historically[0,400] (x > 5) && count[0,99] (x < 3) <= 2",
  "alarm it: x > 5 && previously (x < 3)",
  'alarm it: e != "a" && e != "b"',
  "alarm it: count[0,4] (x > 1) == 5",
  "require a: always (x > 0 -> y > 5)\nrequire b: always (x > 0 -> y < 3)",
  "require a: always (x > 0)\nrequire b: always (x > 0 -> next (y > 0))",
  "require a: always (eventually[0,5] (x > 5))\nrequire b: always (eventually[0,5] (x < 3))",
])("%s passes without a remark", (text) => {
  expect(check(text)).toEqual([]);
});

test.each([
  ["alarm a: x > 5\nalarm b: x > 3", 'a.rules:1:7: "a" entails "b", which fires whenever it does'],
  ["alarm a: x > 5\ntree b: if x > 3 then alarm else ok", '"a" entails "b"'],
  ["alarm a: x > 5\nalarm b: !(x <= 5)", '2:7: "b" and "a" entail each other'],
  ["alarm a: historically[0,9] (x > 5)\nalarm b: once[2,4] (x > 3) || y > 0", '"a" entails "b"'],
  ["alarm a: once[0,9000] (x > 3)\nalarm b: once[5,900] (x > 5) && y > 0", '"b" entails "a"'],
  ["alarm a: window[30] (always (x > 5))\nalarm b: window[20] (eventually (x > 3))", '"a" entails "b"'],
  ["require a: always (x < 3)\nrequire b: always (x < 5)", '"b" is entailed by "a"'],
  [
    "require a: always (x > 0 -> eventually[0,90] (y > 0))\nrequire b: always (x > 0 -> eventually[0,20] (y > 1))",
    '"a" is entailed by "b"',
  ],
  ["alarm a: historically[0,400] (x > 3 || x < 5)", "fires whatever the readings, once a life is longer"],
  ["require a: always (historically[0,4] (x > 3))", "fires at the first frame of every life"],
  ["require a: x > 3", "did you mean always (...)?"],
  ["channel wear = x\nalarm a: waer > 3", '2:10: "waer" is taken as a new signal; did you mean "wear"?'],
  ['signal e: categories ["low"]\nalarm a: e == "LOW"', 'did you mean "low"?'],
])("%s gets a remark", (text, remark) => {
  expect(check(text)).toEqual([expect.stringContaining(remark)]);
});

test("a new rule contradicts a property if keeping the property makes it fire", () => {
  const answer = (property, rule) => {
    const pool = parsePool(`${property}\nalarm new: ${rule}`);
    return contradicts({ ...pool, rules: pool.rules.slice(0, 1) }, pool.rules[1]);
  };
  expect(answer("require p: always (x < 100)", "x < 200")).toBe(true);
  expect(answer("alarm p: x >= 100", "window[30] (always (x < 200))")).toBe(true);
  expect(answer("require p: always (eventually[0,9] (x > 5))", "x > 3")).toBe(true);
  expect(answer("require p: always (x < 100)", "window[30] (always (x < 50))")).toBe(false);
  expect(answer("require p: always (x < 100)", "x > 200")).toBe(false);
});

test("a small formula is refused exactly when all traces agree on it", () => {
  const dice = chance(2);
  const { past } = formulaMakers(dice, { atoms: ["x > 1", "x > 2", "x < 2"], pastBounds: [0, 1], windows: [1, 2] });
  const traces = [...sequences([0, 1.5, 2, 3], 4)];
  let refused = 0;
  for (let round = 0; round < 120; round++) {
    const text = past(3);
    // With no bounds, or more than three frames back, these traces are too short to show all that it can do.
    if (/(once|historically|count|since) /.test(text)) continue;
    const pool = parsePool(`signal x\nalarm it: ${text}`);
    const seen = new Set(traces.flatMap((trace) => [...verdictsOf(pool, trace)[0]]));
    const [reasoner, [rule]] = [new Reasoner(pool), pool.rules];
    expect([reasoner.neverFires(rule), reasoner.mustFire(rule, "every frame")], text).toEqual([
      !seen.has(1),
      !seen.has(0),
    ]);
    refused += 2 - seen.size;
  }
  expect(refused).toBeGreaterThan(5);
});

test.each([50, 120])("in a pool of %i rules, no trace belies what is proved", (count) => {
  const dice = chance(count);
  const { past, future } = formulaMakers(dice, {
    atoms: MIXED_ATOMS.slice(0, 5),
    pastBounds: [0, 1, 3, 7, 45, 60],
    windows: [2, 9, 50],
  });
  const rule = (_, at) =>
    at % 4 ? `alarm r${at}: ${past(1 + dice.below(3))}` : `require r${at}: always (${future(2)})`;
  const pool = parsePool(MIXED_SIGNALS + Array.from({ length: count }, rule).join("\n"));
  const frames = (runs) => randomFrames(dice, pool.signals, 200, { values: [0, 1, 1.5, 2, 3], runs });
  const lives = [[1], [1, 2], [1, 9], [3, 70], [70], [1, 1, 50]].map((runs) => verdictsOf(pool, frames(runs)));
  const reasoner = new Reasoner(pool);
  const firstFiring = (verdicts) => (verdicts.includes(1) ? verdicts.indexOf(1) : Number.POSITIVE_INFINITY);
  let proved = 0;
  const proves = (claim, holds, what) => {
    if (claim) expect(lives.every(holds), what).toBe(true);
    proved += Number(claim);
  };
  pool.rules.forEach((one, a) => {
    proves(reasoner.neverFires(one), (life) => !life[a].includes(1), one.name);
    proves(reasoner.mustFire(one, "every frame"), (life) => !life[a].includes(0), one.name);
    proves(reasoner.mustFire(one, "first frame"), (life) => life[a][0] === 1, one.name);
    proves(reasoner.mustFire(one, "old life"), (life) => life[a][199] === 1, one.name);
    pool.rules.forEach((other, b) => {
      const covered = (life) =>
        a % 4 && b % 4
          ? life[a].every((fires, frame) => fires <= life[b][frame])
          : firstFiring(life[b]) <= firstFiring(life[a]);
      proves(a !== b && reasoner.covers(other, one), covered, `${one.name} ${other.name}`);
    });
  });
  expect(proved).toBeGreaterThan(count);
});

test("requires that some life keeps are never said to conflict", () => {
  const dice = chance(3);
  const { future } = formulaMakers(dice, { atoms: ["x > 1", "x > 2", "x < 2"], pastBounds: [0, 1, 2], windows: [2] });
  const rules = Array.from({ length: 40 }, (_, at) => `require r${at}: always (${future(dice.below(3))})`);
  const pool = parsePool(`signal x\n${rules.join("\n")}`);
  // A life that repeats a short pattern for this long has shown all that it will ever do.
  const repeated = (pattern) => Array.from({ length: 30 }, (_, frame) => pattern[frame % pattern.length]);
  const kept = [...sequences([0, 1.5, 2, 3], 2)].map((pattern) =>
    verdictsOf(pool, repeated(pattern)).map((verdicts) => !verdicts.includes(1)),
  );
  const reasoner = new Reasoner(pool);
  const pairs = Array.from({ length: 150 }, () => [dice.below(40), dice.below(40)]);
  const conflicting = pairs.filter((pair) => reasoner.conflict(pair.map((at) => pool.rules[at])));
  expect(conflicting.length).toBeGreaterThan(20);
  expect(conflicting.filter(([a, b]) => kept.some((life) => life[a] && life[b]))).toEqual([]);
});

test("faults are found among a thousand rules", () => {
  const signal = (at) => `s${at % 256}`;
  const rules = Array.from({ length: 1000 }, (_, at) =>
    at % 2
      ? `alarm r${at}: once[0,${at}] (${signal(at)} > ${at}) && ${signal(7 * at + 2)} < ${at}`
      : `require r${at}: always (${signal(at)} > ${at} -> eventually[0,9] (${signal(at + 1 + (at >> 8))} < 0))`,
  ).join("\n");
  expect(check(`${rules}\nalarm narrow: s1 > 2 && s9 < 0`)).toContainEqual(
    expect.stringContaining('"narrow" entails "r1"'),
  );
  expect(() => check(`require a: always (s4 > 9)\n${rules}\nrequire b: always (s5 > 1)`)).toThrow(
    /"b" contradicts "a", "r4"/,
  );
});

test("a rule over a channel that never reaches its threshold is refused, with the channel's range", () => {
  const text = "channel rul = curve(smooth(x, 5), [0, 1], [13.6, 13])\nalarm soon: rul <= 12.5";
  const pool = parsePool(text);
  expect(() => checkPool(pool)).toThrow(/can never fire.*"rul" is always at least 13 and at most 13.6/);
  expect(canFire(pool, pool.rules[0])).toBe(false);
  expect(() => checkPool(parsePool(text.replace("12.5", "14")))).toThrow(/always fires/);
  expect(checkPool(parsePool(text.replace("12.5", "13")))).toEqual([]);
});
