/** The part that each signal plays: judged, explaining others, both or neither. */
import type { Signal } from "../../../../core/signal.ts";
import type { Quantity } from "../../../logic/syntax/syntax.ts";
import { isCounter, movementsOf, totalOf } from "../../features/movement.ts";
import type { Unjudged } from "../../goal/normal-check.ts";
import { call, quantity } from "../../pool/writing.ts";
import type { History } from "./history.ts";
import { type Moments, momentsOf } from "./series.ts";

/** Nearly all its changes: a temperature that climbs slowly after each start also rises more often than it falls. */
const COUNTER_RISES = 0.97;

/** Blanks that are rarer than this hardly ever follow an extreme reading. */
const RARE_BLANKS = 0.005;

/** A signal with fewer shows nothing of how far a sound life may take it, and a net must not guess. */
const LEAST_LEVELS = 10;

export interface Sensor {
  readonly signal: Signal;
  /** A counter is read by how much it rises in a frame, as its level only tells an age. */
  readonly isCounter: boolean;
  readonly reading: Quantity;
  /** The reading at each frame of the history. */
  readonly values: Float32Array;
  readonly moments: Moments;
  /** The least change that it can show. */
  readonly resolution: number;
  /** Whether readings are missing here and there, so that the one before is held. */
  readonly hasBlanks: boolean;
  readonly isJudged: boolean;
  /** Whether it may be a term of another's equation. */
  readonly explains: boolean;
}

export interface Roles {
  readonly sensors: readonly Sensor[];
  readonly unjudged: readonly Unjudged[];
}

export function rolesOf(history: History): Roles {
  const { fleet, isNet, settings } = history;
  const unjudged: Unjudged[] = [];
  const leaveOut = ({ name, context }: Signal, reason: string) => {
    if (!context) unjudged.push({ signal: name, reason });
    return [];
  };
  const taken = { ...fleet, lives: history.runs().map(({ life }) => life) };
  const read = fleet.signals.flatMap((signal, position) => {
    if (signal.categories) return [];
    if (signal.ageOf !== undefined) return leaveOut(signal, "it is an age");
    const movements = movementsOf(taken, position);
    const counts = isCounter(movements, COUNTER_RISES);
    if (isNet && (counts || signal.event !== undefined)) return leaveOut(signal, "it counts events");
    const reading = counts ? call("max", call("increase", signal.name, 1), 0) : quantity(signal.name);
    const hasBlanks = totalOf(movements, "readings") < (1 - RARE_BLANKS) * totalOf(movements, "span");
    return [{ signal, isCounter: counts, hasBlanks, reading }];
  });
  const columns = read.length > 0 ? history.trace(read.map(({ reading }) => reading)) : [];
  const sensors = read.flatMap((own, position): Sensor[] => {
    const { signal } = own;
    const values = columns[position];
    const moments = momentsOf(values);
    const { count, low, high } = moments;
    if (count < 2 * settings.blocks) return leaveOut(signal, "it has too few readings");
    if (low === high && (own.isCounter || !signal.context))
      return leaveOut(signal, own.isCounter ? "it is a clock" : "it never changed");
    const resolution = low < high ? resolutionOf(values, Math.max(-low, high)) : Math.abs(low || 1) / 100;
    const isCoarse = isNet && high - low < LEAST_LEVELS * resolution;
    if (signal.fixed || isCoarse)
      leaveOut(signal, signal.fixed ? "it is fixed for each unit" : "it has only a few values");
    const isJudged = !signal.context && !signal.fixed && !isCoarse;
    const explains = !own.isCounter && signal.event === undefined;
    return [{ ...own, values, moments, resolution, isJudged, explains }];
  });
  return { sensors, unjudged };
}

/** No finer than a sum of 32-bit floats of that magnitude can be trusted. */
function resolutionOf(values: Float32Array, magnitude: number): number {
  let least = magnitude;
  for (let at = 1; at < values.length; at++) {
    const step = Math.abs(values[at] - values[at - 1]);
    if (step > 0 && step < least) least = step;
  }
  return Math.max(least, 2e-6 * magnitude);
}
