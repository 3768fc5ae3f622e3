/** A signal's behaviour as rule text. Every rule has the one shape that docs/normal.md shows. */
import { DEFAULT_HOLD_FRAMES } from "../../../core/signal.ts";
import type { Expectation } from "../../../host/runtime/description.ts";
import { chained, type Formula, type Quantity } from "../../logic/syntax/syntax.ts";
import { credibleReading } from "../features/cleaning.ts";
import { call, choice, difference, quantity, significant, weightedSum } from "../pool/writing.ts";
import type { Behaviour } from "./behaviour/behaviour.ts";
import { type Design, LAGS_TO_FORGET, type Term } from "./behaviour/design.ts";
import type { Envelope } from "./behaviour/envelope.ts";
import type { Equation } from "./behaviour/equation.ts";
import { primingFrames } from "./behaviour/limits.ts";
import type { Sides } from "./behaviour/start-up.ts";
import { NEW_CONDITIONS, type Shared } from "./conditions.ts";
import { compare, type Drafts, lasting } from "./history/drafts.ts";
import { levelBy } from "./history/groupings.ts";

/** In the first frames after a start, a spike has nothing before it to be told from. */
const UNSURE_FRAMES = 2;

/** When a signal is abnormal. */
export interface Judgement {
  readonly signal: string;
  readonly formula: Formula;
  readonly expectation?: Expectation;
}

export function writeRule(drafts: Drafts, design: Design, shared: Shared, behaviour: Behaviour): Judgement {
  const { slowFrames, briefFrames } = design.history;
  const { equation, limits, envelopes } = behaviour;
  const { signal, isCounter } = equation.target;
  const channel = (suffix: string, value: Quantity) => drafts.channel(`${signal.name}_${suffix}`, value);
  const smoothed = (value: Quantity) => call("smooth", call("otherwise", value, 0), slowFrames);

  const expected = channel("expected", expectedOf(design, shared, behaviour, channel));
  const error = channel("error", errorOf(design, shared, behaviour, expected));
  const drift = channel("drift", smoothed(quantity(error)));
  const noise = channel(
    "noise",
    smoothed(call("min", call("abs", call("increase", error, design.history.lagFrames)), 2 * limits.noise)),
  );
  const gradual = [
    compare(drift, "<", limits.drift.low),
    compare(drift, ">", limits.drift.high),
    compare(noise, ">", limits.noise),
  ];
  const stuckFrames = stuckFramesOf(design, equation);
  const inUse = (test: Formula) => chained("and", [test, ...testsOfUse(shared, 0)]);
  const formula = chained("or", [
    lasting(limits.shiftFrames, compare(error, "<", -limits.shift)),
    lasting(limits.shiftFrames, compare(error, ">", limits.shift)),
    chained("and", [compare(shared.age, ">", primingFrames(design.history)), chained("or", gradual)]),
    ...envelopes.map((envelope) => lasting(briefFrames, inUse(breachOf(envelope)))),
    ...(stuckFrames
      ? [lasting(stuckFrames, inUse(compare(channel("step", call("increase", signal.name, 1)), "==", 0)))]
      : []),
  ]);
  return {
    signal: signal.name,
    formula,
    expectation: isCounter ? undefined : { signal: signal.name, channel: expected },
  };
}

function expectedOf(
  design: Design,
  shared: Shared,
  behaviour: Behaviour,
  channel: (suffix: string, value: Quantity) => string,
): Quantity {
  const { equation, offset } = behaviour;
  const { target, terms, weights, levels, grouping } = equation;
  const parts = terms.map((term, at) => [weights[at], termOf(design, term)] as const);
  const level = grouping ? [[1, levelBy(grouping, levels)] as const] : [];
  const model =
    grouping || parts.length > 0 ? weightedSum(grouping ? 0 : levels[0], [...level, ...parts]) : quantity(levels[0]);
  if (!offset) return model;
  const [constant, varying] = model.kind === "number" ? [model.value, []] : [0, [channel("typical", model)]];
  const less = weightedSum(-constant + 0, [[1, target.reading], ...varying.map((name) => [-1, name] as const)]);
  // A spike or a wild reading does not count, or it would set the offset for life.
  const despiked = offset.spike ? call("despike", less, offset.spike, -offset.most, offset.most) : less;
  const gap = call("within", despiked, -offset.most, offset.most);
  const tests = testsOfUse(shared, waitOf(behaviour, "low"));
  const counted = tests.length > 0 ? choice(chained("and", tests), gap, Number.NaN) : gap;
  const own = channel("offset", call("otherwise", call(offset.name, counted, offset.frames), 0));
  return weightedSum(
    constant,
    [...varying, own].map((name) => [1, name]),
  );
}

function termOf({ history }: Design, { sensors: [first, second], lagFrames }: Term): Quantity {
  // One absurd reading would stay in a smoothed term for long.
  if (lagFrames) return call("smooth", credibleReading(first.signal, history.goal), lagFrames);
  return second ? call("product", first.reading, second.reading) : first.reading;
}

/** Less what new conditions excuse, and bounded. The bound is 0 in a stop, and on a side that is still settling. */
function errorOf(design: Design, shared: Shared, behaviour: Behaviour, expected: string): Quantity {
  const { equation, offset, allowance, limits } = behaviour;
  const { target } = equation;
  const { unfamiliar } = shared;
  const gap = difference(target.reading, expected);
  const excuse = unfamiliar && allowance > 0 && weightedSum(0, [[significant(allowance, 2), unfamiliar]]);
  const excused = excuse ? call("shrink", gap, excuse) : gap;
  // What makes a warm-up long also keeps a running machine cool. A short wait is no warm-up.
  const familiar = unfamiliar && !offset ? [compare(unfamiliar, "<=", NEW_CONDITIONS)] : [];
  const boundOn = (side: keyof Sides, bound: number) => {
    const wait = waitOf(behaviour, side);
    const tests = [
      ...testsOfUse(shared, wait),
      ...(wait > LAGS_TO_FORGET * design.history.longLagFrames ? familiar : []),
    ];
    return tests.length > 0 ? choice(chained("and", tests), bound, 0) : bound;
  };
  return call("clamp", excused, boundOn("low", -limits.bound), boundOn("high", limits.bound));
}

function waitOf({ waits, offset }: Behaviour, side: keyof Sides): number {
  return Math.max(waits[side], offset?.spike ? UNSURE_FRAMES : 0);
}

/** That the machine is not stopped, and has run for longer than `wait`. */
function testsOfUse({ operating, running }: Shared, wait: number): Formula[] {
  return [...(operating ? [compare(operating, ">", 0)] : []), ...(wait > 0 ? [compare(running, ">", wait)] : [])];
}

function breachOf(envelope: Envelope): Formula {
  return chained(
    "and",
    envelope.map(({ sensor, sign, level }) => compare(sensor.signal.name, sign < 0 ? "<" : ">", sign * level)),
  );
}

/**
 * The alarm comes just before the monitor takes a stuck reading as missing. Beside failure rules that report is
 * enough: an alarm would be an early warning.
 */
function stuckFramesOf({ history }: Design, { target }: Equation): number | undefined {
  const { stuckFrames = 0, holdFrames = DEFAULT_HOLD_FRAMES } = target.signal;
  return !history.isNet && stuckFrames > 2 * (holdFrames + 1) ? stuckFrames - 1 : undefined;
}
