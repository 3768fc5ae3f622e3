import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../../core/random.ts";
import { Monitor } from "../../../host/runtime/monitor.ts";
import { compile } from "../../../trainer/compiler/compile.ts";
import { Columns } from "../../../trainer/learn/patterns/columns.ts";
import { Lanes } from "../../../trainer/learn/patterns/lanes.ts";
import {
  both,
  denied,
  lasting,
  previously,
  repeated,
  unbroken,
  within,
} from "../../../trainer/learn/patterns/shapes.ts";
import { Truths } from "../../../trainer/learn/patterns/truths.ts";
import { printFormula } from "../../../trainer/logic/syntax/print.ts";
import { partsOf } from "../../../trainer/logic/syntax/syntax.ts";

const signals = [
  { name: "x", holdFrames: 0 },
  { name: "event", categories: ["A", "B", "C"] },
];

/** More than one strip of each kind, of uneven lengths. Most change seldom; a few readings are missing, or rare. */
function randomLives(seed) {
  const random = seeded(seed);
  return Array.from({ length: 80 }, (_, unit) => {
    const frameCount = 1 + Math.floor(50 * random());
    const frames = Float32Array.from({ length: 2 * frameCount }, () =>
      random() < 0.05 ? Number.NaN : Math.floor(3 * random()),
    );
    for (let at = 2; at < frames.length; at++) if (unit % 3 && random() < 0.95) frames[at] = frames[at - 2];
    frames[0] = unit % 7 ? frames[0] : 3;
    return { unit: `${unit}`, frames, frameCount, ending: unit % 2 ? "failed" : "open" };
  });
}

const atom = fc.oneof(
  fc.record({
    kind: fc.constant("compare"),
    name: fc.constant("x"),
    comparison: fc.constantFrom("<", "<=", ">", ">=", "==", "!="),
    value: fc.constantFrom(0, 0.5, 1, 2, 3),
  }),
  fc.record({
    kind: fc.constant("category"),
    name: fc.constant("event"),
    comparison: fc.constantFrom("==", "!="),
    value: fc.constantFrom("A", "B", "C"),
  }),
);
const small = fc.nat(9);
const { formula } = fc.letrec((tie) => ({
  formula: fc.oneof(
    { maxDepth: 3 },
    atom,
    tie("formula").map(denied),
    tie("formula").map(previously),
    fc.tuple(tie("formula"), tie("formula")).map(([left, right]) => both(left, right)),
    fc.tuple(small, small, tie("formula")).map(([from, more, operand]) => within(from, from + more, operand)),
    fc.tuple(small, tie("formula")).map(([frames, operand]) => lasting(frames + 1, operand)),
    fc.tuple(small, fc.nat(30), tie("formula")).map(([times, frames, of]) => repeated(times + 1, frames + 1, of)),
    fc
      .tuple(small, small, tie("formula"), tie("formula"))
      .map(([from, more, left, right]) => unbroken(from, from + more, left, right)),
  ),
}));

test("formulas on lanes hold at just the frames where the compiled table fires", () => {
  const lives = randomLives(1);
  const lanes = new Lanes(lives);
  const truths = new Truths(
    lanes,
    new Columns(
      signals,
      signals.map((signal) => ({ name: signal.name, signal, kind: signal.categories ? "category" : "level" })),
    ),
  );
  const agrees = (formula, keep) => {
    const rules = [{ kind: "alarm", name: "rule", formula }];
    const engine = Monitor.loadSync(compile({ signals, channels: [], bands: [], rules })).engine();
    const fired = lives.map(({ frames }) => {
      engine.reset();
      return Array.from(engine.run(frames).status, (status) => +(status === 1));
    });
    engine.dispose();
    for (const part of keep ? partsOf(formula) : []) truths.keep(part);
    const truth = truths.of(formula);
    for (const strip of lanes.strips) {
      strip.lives.forEach((life, lane) => {
        const held = Array.from(truth.bits.subarray(strip.start, strip.end), (word) => (word >>> lane) & 1);
        expect(held.join(""), printFormula(formula)).toBe(fired[life].join("").padStart(held.length, "0"));
      });
    }
    const alarms = lanes.alarmsOf(truth);
    const leads = lives.map((_, life) => alarms.leads[alarms.lives.indexOf(life)] ?? -1);
    expect(leads).toEqual(fired.map((frames) => frames.toReversed().lastIndexOf(1)));
  };
  fc.assert(fc.property(formula, fc.boolean(), agrees), { seed: 1, numRuns: 300 });
});
