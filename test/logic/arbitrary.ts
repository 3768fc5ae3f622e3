/** Any pool that the types and the language allow, with the awkward names and numbers that exports hold. */
import fc from "fast-check";
import { GATHERS } from "../../core/signal.ts";
import { PARTS } from "../../host/runtime/description.ts";

const NUMBERS = [
  "s4",
  "F",
  "G",
  "U",
  "oil temp",
  "Öldruck",
  "count",
  "alarm",
  "in",
  "IF",
  "a.b",
  "a-b",
  'q"\\\n#',
  "2nd",
  "age",
  "running",
  "component",
  "min",
];
const CATEGORIES = ["", "E7", "on", "“x”", "a\tb", "\ud800", "\ufffd\u009b"];
const COMPARISON = fc.constantFrom("<", "<=", ">", ">=", "==", "!=");

const number = fc.oneof(fc.constantFrom(0, -0, 1, -1, 2.5), fc.double({ noNaN: true }));
const frames = fc.integer({ min: 1, max: 1000 });
const name = fc.constantFrom(...NUMBERS);
const bounds = fc.tuple(fc.nat(99), fc.nat(1e6)).map(([from, more]) => ({ from, to: from + more }));
const some = (fields, ...optional) =>
  fc.record(fields, {
    requiredKeys: Object.keys(fields).filter((key) => !optional.includes(key)),
    noNullPrototype: true,
  });
const node = (kinds, fields) => some({ kind: fc.constantFrom(...kinds), ...fields }, "bounds");
const call = (called, ...inputs) => node(["call"], { name: fc.constant(called), inputs: fc.tuple(...inputs) });
const literal = (value) => node(["number"], { value });
const list = node(["list"], { values: fc.tuple(number, number) });
const shallow = (...choices) => fc.oneof({ maxDepth: 4, depthIdentifier: "pool" }, ...choices);

const atom = fc.oneof(
  node(["compare"], { name, comparison: COMPARISON, value: number }),
  node(["category"], {
    name: fc.constant("event"),
    comparison: fc.constantFrom("==", "!="),
    value: fc.constantFrom(...CATEGORIES),
  }),
  node(["band"], { name: fc.constant("F"), band: fc.nat(30) }),
  node(["constant"], { value: fc.boolean() }),
);

const treeOf = (test, leaf, subtree) =>
  shallow(some({ leaf }), some({ test, yes: subtree, no: subtree, unknown: subtree }, "unknown"));

export const { past, future, quantity, verdicts } = fc.letrec((tie) => {
  const [past, future, quantity] = ["past", "future", "quantity"].map(tie);
  return {
    past: shallow(
      atom,
      node(["not", "previously"], { operand: past }),
      node(["and", "or", "implies"], { left: past, right: past }),
      node(["once", "historically"], { bounds, operand: past }),
      node(["since"], { bounds, left: past, right: past }),
      node(["count"], { bounds, operand: past, comparison: COMPARISON, value: fc.nat(9) }),
      node(["window"], { frames, operand: future }),
    ),
    future: shallow(
      past,
      node(["not", "next"], { operand: future }),
      node(["and", "or", "implies", "release"], { left: future, right: future }),
      node(["always", "eventually"], { bounds, operand: future }),
      node(["until"], { bounds, left: future, right: future }),
    ),
    sum: node(["sum"], { constant: number, terms: fc.array(some({ weight: number, of: quantity }), { maxLength: 3 }) }),
    quantity: shallow(
      fc.oneof(literal(fc.oneof(number, fc.constant(Number.NaN))), node(["name"], { name })),
      tie("sum"),
      fc.oneof(...["product", "ratio", "otherwise"].map((called) => call(called, quantity, quantity))),
      fc.oneof(
        call("age"),
        call("smooth", quantity, literal(frames)),
        call("normalise", quantity, quantity, list, list),
        call("index", tie("sum")),
      ),
      node(["tree"], { tree: tie("numbers") }),
    ),
    numbers: treeOf(past, quantity, tie("numbers")),
    verdicts: shallow(some({ leaf: fc.boolean() }), some({ test: past, yes: tie("verdicts"), no: tie("verdicts") })),
  };
});

const text = fc.oneof(name, fc.string({ unit: "binary", maxLength: 4 }));
const signal = (called) =>
  some(
    {
      name: fc.constant(called),
      unit: text,
      range: fc.tuple(number, number).map((ends) => ends.sort((a, b) => (a < b ? -1 : 1))),
      holdFrames: fc.nat(9),
      gather: fc.constantFrom(...GATHERS),
      usual: number,
      stuckFrames: frames,
      of: text,
      event: text,
      ageOf: text,
      fixed: fc.constant(true),
      context: fc.constant(true),
    },
    ...["unit", "range", "holdFrames", "gather", "usual", "stuckFrames", "of", "event", "ageOf", "fixed", "context"],
  );
const component = fc.constantFrom("pump", "for");
const marks = { learned: fc.constant(true), component, judges: name, part: fc.constantFrom(...PARTS) };
const caution = some({ name: text, component, part: marks.part, reason: text, formula: past }, "component", "part");
const rule = fc.oneof(
  ...[
    { kind: fc.constant("alarm"), formula: past },
    { kind: fc.constant("require"), formula: future },
    { kind: fc.constant("tree"), tree: verdicts },
  ].map((fields) => some({ name: text, ...marks, ...fields }, ...Object.keys(marks))),
);

export const pool = some(
  {
    lead: frames,
    horizon: frames,
    periodMs: fc.constantFrom(0.5, 250, 1000, 90_000, 3_600_000, 86_400_000),
    spacingMs: fc.constantFrom(1003, 600_000),
    frameUnit: text,
    running: text,
    components: fc.constant([{ name: "pump", estimate: { channel: "lead" } }, { name: "for" }]),
    expectations: fc.tuple(some({ signal: name, channel: fc.constant("low end") })),
    cautions: fc.uniqueArray(caution, { selector: (made) => made.name, minLength: 1, maxLength: 2 }),
    columns: some(
      {
        names: fc.array(text),
        unit: text,
        time: text,
        failed: text,
        repaired: text,
        component: text,
        tagPattern: text,
      },
      "unit",
      "time",
      "failed",
      "repaired",
      "component",
      "tagPattern",
    ),
    signals: fc.tuple(...NUMBERS.map(signal), fc.constant({ name: "event", categories: CATEGORIES, usual: 1 })),
    channels: fc.tuple(
      ...["rul", "lead", "low end"].map((called) => some({ name: fc.constant(called), value: quantity })),
    ),
    bands: fc.constant([{ name: "F", cuts: Array.from({ length: 30 }, (_, cut) => cut / 3) }]),
    rules: fc.uniqueArray(rule, { selector: (made) => made.name, maxLength: 4 }),
    estimate: fc.constantFrom({ channel: "rul" }, { channel: "rul", interval: ["low end", "lead"] }),
  },
  ...[
    "lead",
    "horizon",
    "periodMs",
    "spacingMs",
    "frameUnit",
    "running",
    "columns",
    "estimate",
    "expectations",
    "cautions",
  ],
);
