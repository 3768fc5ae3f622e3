/**
 * The rule language by its definition, with no automata and no code of the product's. A truth is 0, 1, or
 * one half for unknown, so that "and" is the minimum, "or" the maximum and "not" the distance from 1.
 */

export const UNKNOWN = 0.5;

const COMPARE = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
};

const FUTURE = ["next", "always", "eventually", "until", "release"];
const CONNECTIVES = ["not", "and", "or", "implies"];

/** For what depends on the formula alone, since one formula is judged on thousands of traces. */
function onceEach(work) {
  const results = new WeakMap();
  return (formula, ...rest) => {
    if (!results.has(formula)) results.set(formula, work(formula, ...rest));
    return results.get(formula);
  };
}

const operands = (formula) => [formula.operand, formula.left, formula.right].filter(Boolean);
const looksAhead = onceEach(
  (formula) => FUTURE.includes(formula.kind) || (formula.kind !== "window" && operands(formula).some(looksAhead)),
);
const span = (formula) => [formula.bounds?.from ?? 0, formula.bounds?.to ?? Number.POSITIVE_INFINITY];

/**
 * Each rule's truth at each frame. `frames` lie end to end in the order of `pool.signals`. `channels` gives the values
 * of any channel that a rule tests, by name.
 */
export function verdictsOf(pool, frames, channels = {}) {
  const trace = traceOf(pool, frames, channels);
  return pool.rules.map((rule) => ruleTruths(rule, trace));
}

function ruleTruths(rule, trace) {
  if (rule.kind === "tree") return treeTruths(rule.tree, trace);
  return rule.kind === "alarm" ? truthsOf(rule.formula, trace) : violations(rule.formula, trace);
}

/** One life as formulas see it: a reading stands in for missing ones as long as its signal's hold allows. */
export function traceOf(pool, frames, channels = {}) {
  const length = frames.length / pool.signals.length;
  const values = { ...channels };
  pool.signals.forEach((signal, position) => {
    const hold = signal.holdFrames ?? (signal.categories ? 0 : 3);
    const readings = Float32Array.from({ length }, (_, frame) => frames[frame * pool.signals.length + position]);
    const sound = withoutStuck(readings, signal.stuckFrames);
    values[signal.name] = Float32Array.from({ length }, (_, frame) => {
      for (let at = frame; at >= Math.max(0, frame - hold); at--) {
        if (isReading(sound[at])) return sound[at];
      }
      return Number.NaN;
    });
  });
  return { pool, length, values };
}

const isReading = (value) => Math.abs(value) <= Math.fround(1e30);

/** A reading is stuck when the `most` readings before it were all the same as it. */
function withoutStuck(readings, most) {
  if (most === undefined) return readings;
  return readings.map((value, frame) => {
    const before = readings.subarray(0, frame).filter(isReading).slice(-most);
    return before.length === most && before.every((earlier) => earlier === value) ? Number.NaN : value;
  });
}

/** A component's rule, where the part is new at each of `starts`. The sensors are the machine's, and go on. */
export function verdictsOfPart(pool, rule, frames, starts) {
  const { values, length } = traceOf(pool, frames);
  const lives = starts.map((start, at) => {
    const end = starts[at + 1] ?? length;
    const own = Object.entries(values).map(([name, all]) => [name, all.subarray(start, end)]);
    const age = Float32Array.from({ length: end - start }, (_, frame) => frame + 1);
    return ruleTruths(rule, { pool, length: end - start, values: { ...Object.fromEntries(own), age } });
  });
  return lives.flatMap((truths) => [...truths]);
}

function atomTruth(atom, value, pool) {
  if (Number.isNaN(value)) return UNKNOWN;
  if (atom.kind === "compare") return Number(COMPARE[atom.comparison](value, Math.fround(atom.value)));
  if (atom.kind === "band") return Number(cutsOf(atom, pool).filter((cut) => value >= cut).length === atom.band);
  return Number(COMPARE[atom.comparison](categoriesOf(atom, pool)[value], atom.value));
}

const cutsOf = (atom, pool) => pool.bands.find(({ name }) => name === atom.name).cuts.map(Math.fround);
const categoriesOf = (atom, pool) => pool.signals.find(({ name }) => name === atom.name).categories;

function connective(kind, a, b) {
  if (kind === "not") return 1 - a;
  return kind === "and" ? Math.min(a, b) : Math.max(kind === "or" ? a : 1 - a, b);
}

/** The truth at each frame of a formula that has no free future operator. */
export function truthsOf(formula, trace) {
  const each = (truth) => new Float32Array(trace.length).map((_, frame) => truth(frame));
  const { kind } = formula;
  if (kind === "constant") return each(() => Number(formula.value));
  if ("name" in formula) return each((frame) => atomTruth(formula, trace.values[formula.name][frame], trace.pool));
  if (kind === "window") return each(windowTruth(formula, trace));
  const [p, q] = operands(formula).map((operand) => truthsOf(operand, trace));
  if (CONNECTIVES.includes(kind)) return each((frame) => connective(kind, p[frame], q?.[frame]));
  if (kind === "previously") return each((frame) => p[frame - 1] ?? 0);
  const [from, to] = span(formula);
  if (kind === "since") return each(sinceTruth(p, q, from, to));
  const [sure, possible] = [tally(p, 1), tally(p, UNKNOWN)];
  return each((frame) => {
    const [first, last] = [Math.max(frame - to, 0), frame - from];
    const [least, most, frames] = [sure(first, last), possible(first, last), Math.max(last - first + 1, 0)];
    if (kind === "once") return graded(least > 0, most > 0);
    if (kind === "historically") return formula.bounds && frame < to ? 0 : graded(least === frames, most === frames);
    // Any count from `least` to `most` may be the true one. A comparison can change only around its value.
    const counts = [least, most, Math.round(formula.value)].filter((count) => count >= least && count <= most);
    const outcomes = counts.map((count) => COMPARE[formula.comparison](count, formula.value));
    return graded(outcomes.every(Boolean), outcomes.some(Boolean));
  });
}

const graded = (surely, possibly) => (surely ? 1 : possibly ? UNKNOWN : 0);

/** How many frames from `first` to `last` are at least this true. Running totals let a span be a million frames. */
function tally(truths, level) {
  const totals = new Int32Array(truths.length + 1);
  for (let frame = 0; frame < truths.length; frame++)
    totals[frame + 1] = totals[frame] + (truths[frame] >= level ? 1 : 0);
  return (first, last) => (last < first ? 0 : totals[last + 1] - totals[first]);
}

/** q at some frame of the span, and p at every frame after it: so q no earlier than the last frame without p. */
function sinceTruth(p, q, from, to) {
  const [surely, possibly] = [1, UNKNOWN].map((level) => {
    const witnesses = tally(q, level);
    const lastBreak = new Int32Array(p.length);
    for (let frame = 0; frame < p.length; frame++)
      lastBreak[frame] = p[frame] < level ? frame : (lastBreak[frame - 1] ?? 0);
    return (frame) => witnesses(Math.max(frame - to, lastBreak[frame]), frame - from) > 0;
  });
  return (frame) => graded(surely(frame), possibly(frame));
}

function treeTruths(tree, trace) {
  if ("leaf" in tree) return new Float32Array(trace.length).fill(Number(tree.leaf));
  const [yes, no] = [treeTruths(tree.yes, trace), treeTruths(tree.no, trace)];
  return truthsOf(tree.test, trace).map((test, frame) => {
    if (test !== UNKNOWN) return test ? yes[frame] : no[frame];
    if (tree.unknown) return Number(tree.unknown.leaf);
    return yes[frame] === no[frame] ? yes[frame] : UNKNOWN;
  });
}

/** The largest parts with no free future operator. A negation belongs to the operators above it. */
function inputsOf(formula) {
  return looksAhead(formula) || formula.kind === "not" ? operands(formula).flatMap(inputsOf) : [formula];
}

function windowTruth({ frames, operand }, trace) {
  const inputs = new Map(inputsOf(operand).map((input) => [input, truthsOf(input, trace)]));
  return (frame) => {
    if (frame + 1 < frames) return 0;
    const seen = (input) => inputs.get(input).subarray(frame + 1 - frames, frame + 1);
    return [...inputs.keys()].some((input) => seen(input).includes(UNKNOWN)) ? UNKNOWN : finiteTruths(operand, seen)[0];
  };
}

/** LTL on a finite trace: the truth at each position, given that of each input. */
export function finiteTruths(formula, inputTruths) {
  const { kind } = formula;
  if (!looksAhead(formula) && kind !== "not") return inputTruths(formula);
  const [p, q] = operands(formula).map((operand) => finiteTruths(operand, inputTruths));
  if (CONNECTIVES.includes(kind)) return p.map((_, at) => connective(kind, p[at], q?.[at]));
  if (kind === "next") return p.map((_, at) => p[at + 1] ?? 0);
  const [from, to] = span(formula);
  const negated = (truths) => truths.map((truth) => 1 - truth);
  const until = (holds, ends) => {
    const [nextBreak, nextEnd] = [nextWith(holds, 0), nextWith(ends, 1)];
    return p.map((_, at) => Number(nextEnd[at + from] <= Math.min(at + to, nextBreak[at], p.length - 1)));
  };
  const anything = p.map(() => 1);
  if (kind === "until") return until(p, q);
  if (kind === "eventually") return until(anything, p);
  return negated(kind === "always" ? until(anything, negated(p)) : until(negated(p), negated(q)));
}

/** For each position, the first one from there on that has this truth, or else the length. */
function nextWith(truths, wanted) {
  const positions = new Int32Array(truths.length + 1).fill(truths.length);
  for (let at = truths.length - 1; at >= 0; at--) positions[at] = truths[at] === wanted ? at : positions[at + 1];
  return positions;
}

/**
 * A `require` at each frame. A prefix is bad if no continuation satisfies the formula, and all that a continuation
 * means to the frames before it is its outlook: which sub-formulas hold at its first frame. There are finitely many.
 * So a prefix is known by the set of outlooks that would complete it, and is bad when that set is empty.
 */
function violations(formula, trace) {
  const { inputs, letters, before, satisfied } = outlooks(formula, trace.pool);
  const truths = inputs.map((input) => truthsOf(input, trace));
  let prefixes = [satisfied];
  return new Float32Array(trace.length).map((_, frame) => {
    const allowed = (letter) => letter.every((truth, input) => Math.abs(truth - truths[input][frame]) < 1);
    const steps = before.filter((_, letter) => allowed(letters[letter]));
    const longer = prefixes.flatMap((prefix) => steps.map((step) => prefix.map((_, outlook) => prefix[step[outlook]])));
    const bad = longer.map((prefix) => !prefix.includes(1));
    const restarted = longer.map((prefix, at) => (bad[at] ? satisfied : prefix));
    prefixes =
      restarted.length > 1 ? [...new Map(restarted.map((prefix) => [prefix.join(""), prefix])).values()] : restarted;
    return graded(bad.every(Boolean), bad.some(Boolean));
  });
}

/** `before[letter][outlook]` is the outlook with that letter put in front. Outlook 0 is that of the empty trace. */
const outlooks = onceEach((formula, pool) => {
  const inputs = [...new Map(inputsOf(formula).map((input) => [JSON.stringify(input), input])).values()];
  const letters = lettersOf(inputs, pool);
  const texts = inputs.map((input) => JSON.stringify(input));
  const bits = new Map(inputsOf(formula).map((input) => [input, texts.indexOf(JSON.stringify(input))]));
  const found = [{ owed: [], satisfied: 0 }];
  const numbers = new Map();
  const before = letters.map(() => []);
  for (const { owed } of found) {
    letters.forEach((letter, position) => {
      const outlook = { owed: [], satisfied: 0 };
      outlook.satisfied = holdsFirst(formula, (input) => letter[bits.get(input)], owed, outlook.owed);
      const key = JSON.stringify(outlook);
      if (!numbers.has(key)) numbers.set(key, found.push(outlook) - 1);
      before[position].push(numbers.get(key));
    });
  }
  const satisfied = Uint8Array.from(found, (outlook) => outlook.satisfied);
  return { inputs, letters, before, satisfied };
});

/**
 * The truth at a trace's first frame. For each future operator in turn, `later` lists the distances at which the rest
 * of the trace has a witness, and `now` is filled likewise. Of those past the lower bound, only the nearest matters.
 */
function holdsFirst(formula, truthOf, later, now) {
  const { kind } = formula;
  if (!looksAhead(formula) && kind !== "not") return truthOf(formula);
  const [p, q] = operands(formula).map((operand) => holdsFirst(operand, truthOf, later, now));
  if (CONNECTIVES.includes(kind)) return connective(kind, p, q);
  const [from, to] = kind === "next" ? [1, 1] : span(formula);
  const [holds, ends] = { until: [p, q], release: [!p, !q], always: [1, !p], eventually: [1, p], next: [1, p] }[kind];
  const step = Number.isFinite(to) ? 1 : 0;
  const distances = [
    ...(ends ? [0] : []),
    ...(holds ? (later[now.length] ?? []) : []).map((distance) => distance + step),
  ];
  const witness = distances.find((distance) => distance >= from && distance <= to);
  now.push([...new Set(distances)].filter((distance) => distance < from || distance === witness));
  return Number((witness !== undefined) !== (kind === "always" || kind === "release"));
}

/** The inputs' truths under all readings, where a past sub-formula acts as an atom. */
function lettersOf(inputs, pool) {
  const leavesOf = (part) => (CONNECTIVES.includes(part.kind) ? operands(part).flatMap(leavesOf) : [part]);
  const keyOf = (leaf) => leaf.name ?? JSON.stringify(leaf);
  const choices = new Map();
  for (const leaf of inputs.flatMap(leavesOf)) {
    choices.set(keyOf(leaf), new Set([...(choices.get(keyOf(leaf)) ?? []), ...tellingValues(leaf, pool)]));
  }
  let frames = [{}];
  for (const [key, values] of choices)
    frames = frames.flatMap((frame) => [...values].map((value) => ({ ...frame, [key]: value })));
  const truth = (part, frame) => {
    if (CONNECTIVES.includes(part.kind))
      return connective(part.kind, ...operands(part).map((operand) => truth(operand, frame)));
    return "name" in part ? atomTruth(part, frame[part.name], pool) : frame[keyOf(part)];
  };
  const letters = frames.map((frame) => inputs.map((input) => truth(input, frame)));
  return [...new Map(letters.map((letter) => [letter.join(), letter])).values()];
}

/** Values on, just below and just above all that a leaf compares with. */
function tellingValues(leaf, pool) {
  if (leaf.kind === "constant") return [Number(leaf.value)];
  if (leaf.kind === "category") return [-1, ...categoriesOf(leaf, pool).keys()];
  if (!("name" in leaf)) return [0, 1];
  const limits = leaf.kind === "band" ? cutsOf(leaf, pool) : [leaf.value];
  return limits.flatMap((limit) => [-1, 0, 1].map((side) => Math.fround(limit + side * 1e-6 * (Math.abs(limit) || 1))));
}
