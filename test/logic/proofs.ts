/** The compiled monitor against the definition. `npm test` runs a little of each proof, and the peer tests a lot. */
import { expect } from "vitest";
import { Monitor } from "../../host/runtime/monitor.ts";
import { compile } from "../../trainer/compiler/compile.ts";
import { windowDfa } from "../../trainer/logic/automata/automata.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { printPool } from "../../trainer/logic/syntax/print.ts";
import { traceOf, truthsOf, UNKNOWN, verdictsOf, verdictsOfPart } from "../support/definition.ts";
import { chance, FREE_ATOMS, formulaMakers, MIXED_ATOMS, MIXED_SIGNALS, randomFrames, sequences } from "./formulas.ts";

const FREE_SIGNALS = "signal p: hold 0\nsignal q: hold 0\n";
export const MIXED_VALUES = [0, 0.1, 1, 1.5, 2, 3, 4];

/** Each rule's truth at each frame, in the definition's terms. */
export function monitored(monitor, frames) {
  const engine = monitor.engine();
  const { rules, unknown, status } = engine.trace(frames);
  engine.dispose();
  const words = Math.ceil(monitor.rules.length / 32);
  const bit = (bits, frame, rule) => (bits[frame * words + (rule >> 5)] >>> (rule & 31)) & 1;
  const truths = monitor.rules.map((_, rule) =>
    new Float32Array(status.length).map((_, frame) => bit(rules, frame, rule) + UNKNOWN * bit(unknown, frame, rule)),
  );
  const worst = (frame) => [0, 2, 1][2 * truths.reduce((most, truth) => Math.max(most, truth[frame]), 0)];
  if (status.some((value, frame) => value !== worst(frame))) expect.fail("the status is not that of the worst rule");
  return truths;
}

const ruleText = (rule) => printPool({ signals: [], channels: [], bands: [], rules: [rule] });

/** Compares every verdict of every life, and returns how many there were. */
export function prove(pool, lives) {
  const monitor = Monitor.loadSync(compile(pool));
  let verdicts = 0;
  for (const frames of lives) {
    const [found, defined] = [monitored(monitor, frames), verdictsOf(pool, frames)];
    pool.rules.forEach((rule, at) => {
      const frame = found[at].findIndex((truth, frame) => truth !== defined[at][frame]);
      verdicts += found[at].length;
      if (frame < 0) return;
      const lately = frames.slice(Math.max(0, frame - 8) * pool.signals.length, (frame + 1) * pool.signals.length);
      expect(found[at][frame], `${ruleText(rule)} at frame ${frame + 1}, after ${lately}`).toBe(defined[at][frame]);
    });
  }
  return verdicts;
}

const named = (bodies) => bodies.map(([kind, body], at) => `${kind} r${at}: ${body}`).join("\n");

/** Every formula of up to `size` operators from these, over p and q. */
function allFormulas(size, prefixes, infixes) {
  const bySize = [FREE_ATOMS.slice(0, 2)];
  for (let operators = 1; operators <= size; operators++) {
    const prefixed = prefixes.flatMap((prefix) => bySize.at(-1).map((operand) => prefix.replace("_", operand)));
    const pairs = bySize.flatMap((lefts, at) =>
      lefts.flatMap((left) => bySize.at(-1 - at).map((right) => [left, right])),
    );
    bySize.push([
      ...prefixed,
      ...infixes.flatMap((infix) => pairs.map(([left, right]) => `(${left}) ${infix} (${right})`)),
    ]);
  }
  return bySize.flat();
}

/** All formulas of up to `size` operators, on all traces of `length` frames of these values. */
export function allShortTraces(size, length, values) {
  const spans = (operator, rest = " (_)") => ["", "[0,1]", "[1,2]"].map((bounds) => operator + bounds + rest);
  const past = allFormulas(
    size,
    [
      "!(_)",
      "previously (_)",
      ...spans("once"),
      ...spans("historically"),
      ...spans("count", " (_) >= 2"),
      "count[0,2] (_) == 1",
    ],
    ["&&", "||", "->", ...spans("since", "")],
  );
  const future = allFormulas(
    size,
    ["!(_)", "next (_)", ...spans("always"), ...spans("eventually")],
    ["&&", "||", "release", ...spans("until", "")],
  );
  const rules = [
    ...past.map((formula) => ["alarm", formula]),
    ...future.flatMap((formula) => [
      ["alarm", `window[3] (${formula})`],
      ["require", formula],
    ]),
  ];
  const lives = [...sequences(values, 2 * length)].map((life) => Float32Array.from(life));
  return prove(parsePool(FREE_SIGNALS + named(rules)), lives);
}

export function randomPool(dice, count, options, declarations = MIXED_SIGNALS) {
  const { past, future, tree } = formulaMakers(dice, { atoms: MIXED_ATOMS, ...options });
  const rules = Array.from({ length: count }, () =>
    dice.pick([
      () => ["alarm", past(1 + dice.below(3))],
      () => ["alarm", past(1 + dice.below(8))],
      () => ["alarm", past(1 + dice.below(5))],
      () => ["require", dice.below(2) ? `always (${future(1 + dice.below(2))})` : future(1 + dice.below(3))],
      () => ["tree", tree(3)],
    ])(),
  );
  return parsePool(declarations + named(rules));
}

export function randomRules(seed, { pools, rules, frames, runs = [1, 1, 2, 5, 12], ...options }) {
  const dice = chance(seed);
  let verdicts = 0;
  for (let round = 0; round < pools; round++) {
    const pool = randomPool(dice, dice.pick(rules), options);
    const life = (missing) => randomFrames(dice, pool.signals, frames, { values: MIXED_VALUES, runs, missing });
    verdicts += prove(pool, [0, 0.02, 0.3].map(life));
  }
  return verdicts;
}

/** Random rules shared out among a machine and two parts that are replaced at random, with stuck sensors and cautions. */
export function randomPlant(seed, { pools, rules, frames: frameCount }) {
  const dice = chance(seed);
  const owners = [undefined, "pump", "seal"];
  let verdicts = 0;
  for (let round = 0; round < pools; round++) {
    const declarations = `${MIXED_SIGNALS}component pump\ncomponent seal\nchannel age = age()\n`;
    const plain = randomPool(dice, rules, { atoms: [...MIXED_ATOMS, "age > 4"] }, declarations);
    const cautions = plain.rules
      .filter(({ kind }) => kind === "alarm")
      .slice(0, 3)
      .map(({ name, formula }) => ({ name, reason: name, formula }));
    const pool = {
      ...plain,
      signals: plain.signals.map((signal) => ({ ...signal, stuckFrames: dice.pick([undefined, 1, 4]) })),
      rules: plain.rules.map((rule) => ({ ...rule, component: dice.pick(owners) })),
      cautions,
    };
    const width = pool.signals.length;
    const life = { values: MIXED_VALUES, runs: [1, 2, 7], missing: dice.pick([0, 0.05]) };
    const frames = randomFrames(dice, pool.signals, frameCount, life);
    const engine = Monitor.loadSync(compile(pool)).engine();
    const starts = new Map(owners.map((owner) => [owner, [0]]));
    const found = Array.from({ length: frameCount }, (_, frame) => {
      for (const part of owners.slice(1).filter(() => frame > 0 && dice.below(12) === 0)) {
        engine.renew(part);
        starts.get(part).push(frame);
      }
      engine.step(frames.subarray(frame * width, (frame + 1) * width));
      const truths = pool.rules.map((_, rule) => ({ ok: 0, alarm: 1, unknown: UNKNOWN })[engine.verdict(rule)]);
      return { truths, cautions: engine.cautions.map(({ name }) => name) };
    });
    pool.rules.forEach((rule, at) => {
      const defined = verdictsOfPart(pool, rule, frames, starts.get(rule.component));
      const given = found.map(({ truths }) => truths[at]);
      // A require tries its unknown conditions apart, so where they are related it may stay in doubt for longer.
      const mayDoubt = rule.kind === "require" && given.includes(UNKNOWN) && defined.includes(UNKNOWN);
      expect(given, ruleText(rule)).toEqual(
        defined.map((truth, frame) => (mayDoubt && given[frame] === UNKNOWN ? UNKNOWN : truth)),
      );
      verdicts += frameCount;
    });
    const trace = traceOf(pool, frames, { age: found.map((_, frame) => frame + 1) });
    for (const { name, formula } of cautions) {
      expect(found.map((row) => row.cautions.includes(name))).toEqual(
        [...truthsOf(formula, trace)].map((truth) => truth === 1),
      );
    }
  }
  return verdicts;
}

/** Each past operator at each bound, on runs and gaps that end just before, on and just after that bound. */
export function longBounds(bound) {
  const spans = [`[0,${bound}]`, `[${bound},${bound}]`, `[2,${bound + 2}]`, `[${bound >> 1},${bound}]`];
  const rulesOver = (span) => [
    `once${span} (p > 0.5)`,
    `historically${span} (p < 0.5)`,
    `q > 0.5 since${span} p > 0.5`,
    `count${span} (p > 0.5) >= 2`,
    `count${span} (p < 0.5) > ${bound - 1}`,
  ];
  const life = (gap) => {
    const marks = [bound, 2 * bound + 1, 2 * bound + 2, 3 * bound + 4];
    const frames = new Float32Array(2 * (4 * bound + 9)).map((_, at) => at % 2);
    for (const [position, frame] of marks.entries()) frames[2 * frame] = position === 2 ? gap : 1;
    frames[2 * (3 * bound + 6) + 1] = gap === 1 ? 0 : gap;
    return frames;
  };
  const lives = [life(1), life(Number.NaN)];
  const poolOver = (span) => parsePool(FREE_SIGNALS + named(rulesOver(span).map((rule) => ["alarm", rule])));
  return spans.reduce((verdicts, span) => verdicts + prove(poolOver(span), lives), 0);
}

/** Windows of this length and deadlines nearly as long, on traces whose runs are about as long as they are. */
export function longWindows(length) {
  const deadline = Math.max(length - 24, 1);
  const windows = [
    "always (p > 0.5)",
    "eventually always (q > 0.5)",
    "p > 0.5 until q > 0.5",
    "always (p > 0.5 -> next eventually q > 0.5)",
    `eventually[${length - 1},${length - 1}] (p > 0.5)`,
    "eventually (always[0,20] (p > 0.5) && q > 0.5)",
    "p > 0.5 until[0,15] q > 0.5",
    "always (p > 0.5 -> eventually[0,20] q > 0.5)",
    "always (p < 0.5 -> q > 0.5 until[0,18] p > 0.5) || eventually[3,19] next always[0,2] q > 0.5",
    "eventually (q > 0.5 && always (p > 0.5 -> eventually[0,18] q < 0.5))",
    "always (p > 0.5 -> eventually[0,18] always q > 0.5)",
    "always (q < 0.5 -> eventually[0,18] (p > 0.5 && always q > 0.5))",
    "eventually (q > 0.5 && always[0,9] eventually[0,7] p > 0.5)",
  ].map((formula) => ["alarm", `window[${length}] (${formula})`]);
  const pool = parsePool(
    FREE_SIGNALS + named([...windows, ["require", `always (p > 0.5 -> eventually[0,${deadline}] (q > 0.5))`]]),
  );
  const dice = chance(length);
  const runs = [1, 3, deadline, deadline + 1, length, length + 1];
  const life = (missing) => randomFrames(dice, pool.signals, 5 * length + 50, { values: [0, 1], runs, missing });
  return prove(pool, [life(0), life(0.1)]);
}

/** Windows of any shape whose automata are too large for one vector. They are mostly compiled to past operators. */
export function boundedWindows(seed, count) {
  const dice = chance(seed);
  const { future } = formulaMakers(dice, { atoms: FREE_ATOMS, futureBounds: [1, 2, 3, 6, 15, 17], windows: [2] });
  const rules = [];
  while (rules.length < count) {
    const outer = dice.pick(["", "always", "always", "eventually", "p > 0.5 until", "q > 0.5 release"]);
    const rule = ["alarm", `window[${dice.pick([7, 16, 18, 19, 24, 45])}] (${outer} (${future(1 + dice.below(4))}))`];
    if (statesOf(parsePool(named([rule]))) > 16) rules.push(rule);
  }
  const pool = parsePool(`${FREE_SIGNALS}signal r: hold 0\n${named(rules)}`);
  const life = (runs, missing) => randomFrames(dice, pool.signals, 300, { values: [0, 1], runs, missing });
  return prove(pool, [life([1, 2, 5, 16, 18, 24], 0), life([1, 1, 2, 3, 7], 0), life([1, 2, 5, 16, 18, 24], 0.03)]);
}

/** Of the window that is a pool's only rule; 0 if it has too many. */
function statesOf(pool) {
  try {
    return windowDfa(pool.rules[0].formula.operand, pool).stateCount;
  } catch {
    return 0;
  }
}

/** Many rules over many signals, so that a rule's inputs lie far apart in the table. */
export function largePool(ruleCount, signalCount, frames) {
  const dice = chance(ruleCount);
  const atoms = Array.from(
    { length: 4 * signalCount },
    (_, at) => `s${at >> 2} ${dice.pick(["<", ">=", ">"])} ${at % 4}`,
  );
  const pool = randomPool(dice, ruleCount, { atoms, pastBounds: [0, 1, 4, 30, 300] }, "");
  const life = (missing) =>
    randomFrames(dice, pool.signals, frames, { values: MIXED_VALUES, runs: [1, 4, 40], missing });
  return prove(pool, [life(0), life(0.02)]);
}

/** `step`, `run` in pieces, and a new engine restored at every frame all give what one `trace` does. */
export function everyWayOfRunning(seed, frameCount) {
  const dice = chance(seed);
  const pool = randomPool(dice, 40, { pastBounds: [0, 1, 3, 20, 260], windows: [1, 5, 17, 40] });
  const file = compile(pool);
  const monitors = [Monitor.loadSync(file), Monitor.loadSync(file)];
  const width = pool.signals.length;
  const frames = randomFrames(dice, pool.signals, frameCount, {
    values: MIXED_VALUES,
    runs: [1, 3, 30],
    missing: dice.pick([0, 0.05]),
  });
  const whole = monitors[0].engine().trace(frames);
  const rowOf = (bits, frame) => [...bits.subarray(2 * frame, 2 * frame + 2)];
  const expectAt = (engine, frame) =>
    expect([...engine.rules, ...engine.unknown].join()).toBe(
      [...rowOf(whole.rules, frame), ...rowOf(whole.unknown, frame)].join(),
    );
  const [stepped, inPieces] = [monitors[0].engine(), monitors[0].engine()];
  let restored = monitors[1].engine();
  for (let frame = 0; frame < frameCount; frame++) {
    const values = frames.subarray(frame * width, (frame + 1) * width);
    expect(stepped.step(values)).toBe(["ok", "alarm", "unknown"][whole.status[frame]]);
    expectAt(stepped, frame);
    const saved = restored.save();
    restored.dispose();
    restored = monitors[frame % 2].engine();
    restored.restore(saved);
    restored.step(values);
    expectAt(restored, frame);
  }
  for (let first = 0, end = 0; first < frameCount; first = end) {
    end = Math.min(first + dice.pick([1, 2, 17, 150]), frameCount);
    const { rules, status } = inPieces.run(frames.subarray(first * width, end * width));
    expect([...rules, ...status]).toEqual([
      ...whole.rules.subarray(2 * first, 2 * end),
      ...whole.status.subarray(first, end),
    ]);
  }
}
