/**
 * What a pool declares, as its monitor's description holds it.
 * Fields are copied in one order, so that equal pools give equal bytes however they were made.
 */
import type { Signal } from "../../core/signal.ts";
import type { Estimate, Settings } from "../../host/runtime/description.ts";
import { type Pool, quantitiesOf } from "../logic/syntax/syntax.ts";
import { SIGNAL_FLAGS } from "../logic/syntax/words.ts";

export function describeSettings({ columns, periodMs, spacingMs, frameUnit, running, lead, horizon }: Pool): Settings {
  const { names = [], unit, time, failed, repaired, component, tagPattern } = columns ?? {};
  const roles = columns && { names, unit, time, failed, repaired, component, tagPattern };
  return { columns: roles, periodMs, spacingMs, frameUnit, running, lead, horizon };
}

export function describeEstimate(estimate: Estimate | undefined): Estimate | undefined {
  return estimate && { channel: estimate.channel, interval: estimate.interval };
}

export function describeSignals(pool: Pool): Signal[] {
  const words = statusWordsOf(pool);
  return pool.signals.map((signal) => {
    const { name, unit, range, categories, usual, holdFrames, stuckFrames, of, event, ageOf } = signal;
    // The mean of two status words has bits that neither had.
    const gather = signal.gather ?? (words.has(name) ? "last" : undefined);
    const flags = Object.fromEntries(SIGNAL_FLAGS.filter((flag) => signal[flag]).map((flag) => [flag, true]));
    return { name, unit, range, categories, holdFrames, gather, stuckFrames, of, event, ageOf, usual, ...flags };
  });
}

/** The names whose bits are tested. */
function statusWordsOf({ channels }: Pool): Set<string> {
  const words = channels
    .flatMap(({ value }) => quantitiesOf(value))
    .flatMap((part) => (part.kind === "call" && ["bit", "bits"].includes(part.name) ? [part.inputs[0]] : []));
  return new Set(words.flatMap((word) => (word.kind === "name" ? [word.name] : [])));
}
