import fc from "fast-check";
import { expect, test } from "vitest";
import { channelInEnglish, poolInEnglish, ruleInEnglish } from "../../trainer/logic/rendering/english.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { pool as anyPool } from "./arbitrary.ts";

const SIGNALS = 'signal s4: unit "K"\nbands y: [1, 2]\n';

test.each([
  [
    "alarm a: historically[0,4] (s4 > 1416.5) && once[0,29] (s11 > 47.5)",
    "Fires when s4 has been above 1416.5 K for 5 frames in a row, and s11 was above 47.5 at some point in the last 30 frames.",
  ],
  ['alarm a: count[0,49] (event == "E7") >= 3', 'Fires when event was "E7" in at least 3 of the last 50 frames.'],
  ["alarm a: !once[0,23] (x >= 1)\nperiod 1h", "Fires when x was never at least 1 in the last 24 h."],
  ["alarm a: !(x > 1 && y in B)", "Fires when x is at most 1 or y is outside band B (1 to 2)."],
  [
    "alarm a: once[5,9] (x > 1 || x < 0)",
    "Fires when, at some point in the 5 frames that ended 5 frames ago, x was above 1 or below 0.",
  ],
  [
    "alarm a: x < 1 since y in C",
    "Fires when y was in band C (2 or more) at some point in this life, and x was below 1 at every frame since.",
  ],
  [
    "alarm a: window[30] G (x > 1 -> X F y > 1)",
    "Fires when, over the last 30 frames, whenever x was above 1, y was above 1 at some later frame.",
  ],
  [
    "period 1h\ncomponent pump\nsignal used: age of pump\nchannel phase = mod(used, 24)\nlearned alarm a: phase >= 23 || phase <= 1",
    "Fires when pump's place in its cycle of 24 h is at least 23 h or at most 1 h.",
  ],
  ["alarm a: !window[30] true", "Fires when the life is under 30 frames old."],
  [
    "alarm a: window[9] F x > 1 && window[9] ((q > 0 && !(p > 0)) R !(p > 0))",
    "Fires when, over the last 9 frames, x was above 1 at some point, and (q was above 0 before the first frame, if any, at which p was above 0).",
  ],
  [
    "tree a: if z > 0 then (if once x > 1 && y > 1 then ok else alarm) else ok",
    "Fires when z is above 0, and (x was never above 1 in this life, or y is at most 1).",
  ],
  ["alarm a: window[9] (x > 1)", "Fires when, over the last 9 frames, x was above 1 at the first frame."],
  [
    'require a: always (crank == "on" -> eventually[0,20] (rpm > 600))',
    'Requires that, whenever crank is "on", rpm is above 600 within 20 frames. Fires as soon as that can no longer be met.',
  ],
  [
    "tree a: if x > 1 then (if y > 1 then alarm else ok) else if z == 0 then ok else alarm",
    "Fires when x is above 1 and y is above 1. Also fires when x is at most 1 and z is other than 0.",
  ],
  [
    "tree a: if x > 1 then alarm else if y > 1 then alarm else ok",
    "Fires when x is above 1. Also fires when y is above 1.",
  ],
  [
    "alarm a: window[30] (x > 1 until y > 1) && !window[20] eventually z > 1 && historically[0,4] (x > 2 || y > 2)",
    `Fires when all of these hold:
  - over the last 30 frames, x was above 1 from the start until y was above 1, which happened before the end
  - it is not true that (over the last 20 frames, z was above 1 at some point)
  - throughout the last 5 frames, x was above 2 or y was above 2`,
  ],
])("%s", (text, english) => {
  const pool = parsePool(SIGNALS + text);
  expect(ruleInEnglish(pool.rules[0], pool)).toBe(english);
});

test.each([
  ["2 * x - y - 3", "2 times x minus y minus 3"],
  ["smooth(within(x, 0, 9), 5)", "x taken as missing outside 0 to 9, smoothed over about 5 frames"],
  ["a - b + 2 * c - d + e", "a weighted sum that rises with a, c and e, and falls with b and d"],
  ["60 + (if x > 1 then 1 else 2) + (if x > 2 then 3 else 4)", "the sum of 60 and the answers of 2 trees"],
])("the channel %s", (text, english) => {
  const pool = parsePool(`channel it = ${text}`);
  expect(channelInEnglish(pool.channels[0], pool)).toBe(`it is ${english}.`);
});

test("rules come first, then the estimate, and a tree is read out in its own shape", () => {
  const text = `channel x = increase(s, 1)
    channel rul = if x > 1 then if y > 2 then 5 else 9 unknown 30 else if y > 0 then 50 else 60
    estimate rul
    alarm worn: rul < 30`;
  expect(poolInEnglish(parsePool(text))).toBe(`worn: Fires when rul is below 30.

rul, the remaining life in frames, is chosen by a tree that looks at x and y.
  If x is above 1:
    If y is above 2: 5.
    Otherwise: 9.
  If that is not known: 30.
  Otherwise, if y is above 0: 50.
  Otherwise: 60.

x is the rise of s in the last 1 frame.
`);
});

test("any pool can be put into words", () => {
  fc.assert(
    fc.property(anyPool, (pool) => {
      expect(poolInEnglish(pool)).not.toMatch(/undefined|NaN|\$\d|\[object/);
    }),
    { seed: 1, numRuns: 150 },
  );
});

const LEARNED = `period 1s
  lead 60
  signal flow: unit "g/s", usual 14
  signal manifold: unit "kPa"
  signal speed: unit "rpm", usual 1500
  channel flow_expected = 0.00011 * (manifold * speed) + 0.5
  channel flow_error = clamp(flow - flow_expected, -9, 9)
  channel flow_drift = smooth(flow_error, 60)
  expect flow = flow_expected
  learned alarm flow_abnormal judging flow from normal:
    historically[0,4] flow_error < -2 || historically[0,4] flow_error > 2 || flow_drift < -0.5 || flow_drift > 0.8`;

test("a rule of normal behaviour is an equation in the user's units, and how far the signal may stray", () => {
  expect(poolInEnglish(parsePool(LEARNED))).toBe(
    "flow_abnormal: flow is normally 0.00011 × manifold × speed + 0.5. " +
      "Fires if it strays by 2 g/s for 5 s, or by 0.5 g/s below or 0.8 g/s above on average over 60 s.\n",
  );
});

test("learned wear is told by its sensors, their normal values and their weights, and names no channel", () => {
  const english = poolInEnglish(
    parsePool(`${LEARNED}
      channel flow_z = despike(within(normalise(log(flow), 0, [0], [0.1]), -infinity, 30), 3, -5, 5)
      channel speed_z = normalise(speed, 0, [1480], [20])
      channel wear_line = index(0.25 * speed_z - 0.75 * flow_z)
      channel rul = curve(smooth(wear_line, 5), [0, 4], [120, 0])
      estimate rul
      learned alarm wear from wear: rul <= 60.2`),
  );
  expect(english).toContain("wear: Fires when the estimated remaining life falls to 60 s.");
  expect(english).toMatch(/flow +1 g\/s +75% falling +2 +manifold, speed\nspeed +1480 rpm +25% rising/);
  expect(english).not.toMatch(/_z|_line|rul\b|Infinity/);
});

test.each([
  ['learned alarm a judging e from normal: count[0,9] (e == "A") > 2', /^Fires when e was "A" in more than 2/],
  ["channel c = within(x, 0, 9)\nlearned alarm a judging x from normal: c > 5", /Also if x is above 5/],
])("a rule of normal behaviour with no equation is still told: %s", (text, english) => {
  const pool = parsePool(text);
  expect(ruleInEnglish(pool.rules[0], pool)).toMatch(english);
});
