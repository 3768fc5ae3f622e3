/**
 * Stops that were logged, where no `--running` left them out. It takes two signals at rest to tell one, so that a
 * speed pickup that fails to 0 is still judged.
 */
import { chained, type Quantity } from "../../logic/syntax/syntax.ts";
import { quantity, significant } from "../pool/writing.ts";
import { stretchesOf } from "./behaviour/set-aside.ts";
import { compare } from "./history/drafts.ts";
import type { History } from "./history/history.ts";
import type { Sensor } from "./history/sensors.ts";
import { momentsOf } from "./history/series.ts";

/** As shares of its mean in use: a signal is at rest below the first, and only passes through the second. */
const [AT_REST, PASSING] = [0.03, 0.25];
/** What is over sooner, on average, is a regime. */
const LEAST_STOP_FRAMES = 10;

export interface Stops {
  /** 0 in a stop, and otherwise 1. */
  readonly operating: Quantity;
  /** 1 at those frames of the history. */
  readonly mask: Uint8Array;
  readonly warning: string;
}

interface Rest {
  readonly name: string;
  /** Below this it counts as at rest. */
  readonly level: number;
  /** 1 at the frames where it is at zero. */
  readonly marks: Uint8Array;
  /** The frames in which it is low but not at zero, for each in which it is. */
  readonly passing: number;
}

export function findStops(history: History, sensors: readonly Sensor[]): Stops | undefined {
  const resting = sensors.flatMap((sensor) => (sensor.explains && !sensor.signal.fixed ? (restOf(sensor) ?? []) : []));
  const [first, ...others] = resting.sort((one, other) => one.passing - other.passing);
  if (!(first?.passing < PASSING)) return undefined;
  const [alone, both] = [
    ({ marks }: Rest) => countBoth(marks, marks),
    ({ marks }: Rest) => countBoth(marks, first.marks),
  ];
  const second = others.find((other) => both(other) > 0.8 * Math.max(alone(first), alone(other)));
  if (!second) return undefined;
  if (alone(first) < LEAST_STOP_FRAMES * stretchesOf(first.marks).length) return undefined;
  const tests = [first, second].map(({ name, level }) => compare(name, "<", level));
  const test = chained("and", tests);
  const [yes, no] = [0, 1].map((value) => ({ leaf: quantity(value) }));
  const operating: Quantity = { kind: "tree", tree: { test, yes, no, unknown: no } };
  const stop = `${first.name} is below ${first.level} and ${second.name} below ${second.level}`;
  return {
    operating,
    mask: Uint8Array.from(history.trace([operating])[0], (value) => 1 - value),
    warning: `Nothing is judged while ${stop}: that is taken as a stop. With --running, the warm-up after a stop is learned too.`,
  };
}

/** Undefined unless the signal, which is no flag, comes down to zero. */
function restOf({ signal: { name }, values, moments, resolution }: Sensor): Rest | undefined {
  const { low, high, mean } = moments;
  if (Math.abs(low) > AT_REST * high || resolution > PASSING * high) return undefined;
  const inUse = momentsOf(values.filter((value) => value > mean / 2)).mean;
  const level = significant(PASSING * inUse, 2);
  const marks = Uint8Array.from(values, (value) => Number(value < AT_REST * inUse));
  const passing = values.filter((value) => value < level).length / countBoth(marks, marks) - 1;
  return { name, level: passing < PASSING ? level : significant(2 * AT_REST * inUse, 1), marks, passing };
}

function countBoth(marks: Uint8Array, others: Uint8Array): number {
  let count = 0;
  for (let at = 0; at < marks.length; at++) count += marks[at] & others[at];
  return count;
}
