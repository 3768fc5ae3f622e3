/** The conditions that the history covered. Outside them the rules widen or stand aside, and the monitor says so. */
import { list } from "../../../core/wording.ts";
import { type Caution, chained, type Formula, type Quantity } from "../../logic/syntax/syntax.ts";
import { call, choice, difference, quantity, roundedFor, significant, weightedSum } from "../pool/writing.ts";
import type { Behaviour } from "./behaviour/behaviour.ts";
import type { Design } from "./behaviour/design.ts";
import { compare, type Drafts, lasting } from "./history/drafts.ts";
import type { Sensor } from "./history/sensors.ts";
import { momentsOf } from "./history/series.ts";

/** In whole ranges outside the one seen: where conditions are called new, and where no equation is trusted any more. */
export const NEW_CONDITIONS = 0.1;
const FOREIGN = 3;
/** The signals that tell the operating point. One sensor's fault moves one of them; a new load moves them all. */
const TELLERS = 3;
/** The share of its variance that a teller has in common with the first. */
const MOVES_WITH = 0.25;

/** The channels that all rules share. */
export interface Shared {
  readonly age: string;
  /** The frames since the machine started. */
  readonly running: string;
  /** By how many ranges the conditions are outside those seen, if anything tells. */
  readonly unfamiliar?: string;
  /** 0 while the machine is stopped, if stops were logged. */
  readonly operating?: string;
}

export interface Conditions {
  /** The channel that says by how many ranges they are outside those seen, if anything tells. */
  readonly unfamiliar?: string;
  readonly cautions: readonly Caution[];
}

export function writeConditions(
  drafts: Drafts,
  design: Design,
  behaviours: readonly Behaviour[],
  { running, operating }: Pick<Shared, "running" | "operating">,
): Conditions {
  const { briefFrames, settings } = design.history;
  const cautions: Caution[] = [];
  const watch = (name: string, excess: Quantity, reason: string) => {
    const channel = drafts.channel(`${name}_unfamiliar`, call("otherwise", excess, 0));
    const formula = lasting(briefFrames, compare(channel, ">", NEW_CONDITIONS));
    cautions.push({ name: drafts.ruleName(`${name}_never_seen`), reason, formula, part: "normal" });
    return quantity(channel);
  };
  const contexts = design.sensors.filter(
    ({ signal, explains }) => signal.context && explains && !signal.fixed && !signal.categories,
  );
  const excesses = contexts.map((sensor) => {
    const { name } = sensor.signal;
    const [low, high] = rangeOf(design, sensor);
    const reason =
      low < high
        ? `${name} is outside ${low} to ${high}, its range in training`
        : `${name} was always ${low} in training`;
    return call("within", watch(name, excessOf(design, sensor), reason), 0, FOREIGN);
  });
  for (const { name, categories, context, holdFrames } of design.history.fleet.signals) {
    // A category that is not held tells of events, unless it never changed.
    if (!context || !categories || !(holdFrames || categories.length === 1)) continue;
    const known = categories.map((value): Formula => ({ kind: "category", name, comparison: "==", value }));
    const excess = choice(chained("or", known), 0, FOREIGN + 1);
    excesses.push(call("within", watch(name, excess, `${name} is in a state never seen in training`), 0, FOREIGN));
  }
  const tellers = tellersOf(design, behaviours);
  if (tellers.length > 1) {
    const least = fold(
      "min",
      tellers.map((sensor) => excessOf(design, sensor)),
    );
    const reason = `${list(tellers.map(({ signal }) => signal.name))} are all outside their ranges in training`;
    const excess = watch("operation", operating ? call("product", operating, least) : least, reason);
    excesses.push(weightedSum(0, [[settings.loadWidening, excess]]));
  }
  if (excesses.length === 0) return { cautions };
  // New conditions tell most on a machine that is still warming up.
  const warmUp = Math.max(...behaviours.flatMap(({ waits }) => [waits.low, waits.high])) / settings.startMargin;
  const greatest = fold("max", excesses);
  const weighted = call("product", greatest, choice(compare(running, ">", warmUp), 1, settings.coldWidening));
  return { unfamiliar: drafts.channel("unfamiliar", warmUp > 0 ? weighted : greatest), cautions };
}

/** Those that move most beside their own errors, and together, and so with the load. */
function tellersOf(design: Design, behaviours: readonly Behaviour[]): Sensor[] {
  const clear = behaviours
    .map(({ equation: { target }, deviation, limits }) => ({ target, clarity: deviation / limits.deviation }))
    .filter(({ target, clarity }) => target.explains && clarity > 3)
    .sort((first, second) => second.clarity - first.clarity)
    .map(({ target }) => target);
  return clear.filter((sensor) => design.sharedBy(sensor, clear[0]) >= MOVES_WITH).slice(0, TELLERS);
}

function rangeOf(design: Design, { values }: Sensor): [number, number] {
  const { low, high } = momentsOf(design.included(values));
  return low < high
    ? [roundedFor(high - low, low), roundedFor(high - low, high)]
    : [significant(low, 7), significant(low, 7)];
}

/** How far the reading is outside its range, in such ranges. */
function excessOf(design: Design, sensor: Sensor): Quantity {
  const [low, high] = rangeOf(design, sensor);
  const { name } = sensor.signal;
  const beyond = call("abs", difference(name, call("clamp", name, low, high)));
  return call("ratio", beyond, significant(high - low || sensor.resolution));
}

/** Halves at a time, so that many values do not nest deeply. */
function fold(name: "min" | "max", values: readonly Quantity[]): Quantity {
  if (values.length < 2) return values[0];
  const halves = [values.slice(0, values.length >> 1), values.slice(values.length >> 1)];
  return call(name, ...halves.map((half) => fold(name, half)));
}
