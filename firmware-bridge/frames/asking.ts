/** From the signals that a caller wants to the columns that a source is asked for, and how each is sampled. */
import { nameKey, splitHeading, typedKey } from "../../core/names.ts";
import type { Mapping, Source, Wanted, WantedSignal } from "../source/source.ts";
import type { SampledSignal } from "./gatherer.ts";
import { parseRunning, type RunningCondition } from "./running.ts";
import { SINCE_START } from "./since-start.ts";

/** Named as its column is. */
export interface AskedSignal extends WantedSignal {
  /** It is no part of the frames, and is only read for this. */
  readonly condition?: RunningCondition;
}

/** The wanted signals in their order, and then that of the running condition. */
export function askedSignals(wanted: Wanted, source: Source): AskedSignal[] {
  const asked = wanted.signals.map((signal): AskedSignal => {
    const { name, of = name, event } = signal;
    if (event === undefined) return { ...signal, name: of, optional: signal.optional || name === SINCE_START };
    const optional = signal.optional || source.eventsElsewhere;
    const key = typedKey(event);
    return { name: of, event, optional, code: (text) => Number(text !== "" && typedKey(text) === key) };
  });
  const running = source.running ?? wanted.running;
  if (running === undefined) return asked;
  const condition = parseRunning(running);
  // The level is in the wanted signal's unit, if it is one of them, and else in the source's.
  const unit = asked.find(({ name }) => nameKey(name) === nameKey(condition.signal))?.unit;
  return [...asked, { name: condition.signal, unit, gather: "last", code: condition.code, condition }];
}

/** Equal for signals whose gathered readings mean the same. */
export function identityOf({ name, unit, gather, event, code, condition }: AskedSignal): string {
  return JSON.stringify([name, unit, gather, event, Boolean(code), Boolean(condition)]);
}

/** For each identity, its position among the old ones; -1 if it is new. */
export function positionsAmong(old: readonly string[], identities: readonly string[]): number[] {
  const positions = new Map(old.map((identity, slot) => [identity, slot]));
  return identities.map((identity) => {
    const slot = positions.get(identity) ?? -1;
    positions.delete(identity);
    return slot;
  });
}

export function sampledSignal(
  signal: AskedSignal,
  running: RunningCondition | undefined,
  { staleMs, field }: Mapping = {},
): SampledSignal {
  const { name, gather, code, event, range } = signal;
  if (event !== undefined) return { gather: "sum", noEvent: 0 };
  const quiet = code?.("") ?? Number.NaN;
  if (code) return { gather: "last", staleMs, noEvent: Number.isNaN(quiet) ? undefined : quiet };
  // The mean of a code says nothing.
  if (field && field.width > 1) return { gather: gather ?? "last", staleMs };
  // Stopped readings are judged one by one, so a statistic of them is no measure.
  const isLevel = gather === undefined || ["mean", "min", "last"].includes(gather);
  const isWitness = running && isLevel && !signal.fixed && nameKey(name) !== nameKey(splitHeading(running.signal).name);
  return { gather, staleMs, leastRunning: isWitness ? (range?.[0] ?? Number.POSITIVE_INFINITY) : undefined };
}
