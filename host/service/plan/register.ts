/** What is fixed for each unit, such as its model, and so comes from the config and not from the feed. */
import { parseAnyNumber } from "../../../core/cells.ts";
import { InputError } from "../../../core/input-error.ts";
import { nameKey } from "../../../core/names.ts";
import { categoryCode, type Signal } from "../../../core/signal.ts";
import { quoted } from "../../../core/wording.ts";
import type { Register } from "../../config/config.ts";

/** One unit's values, by the key of each signal's name. */
export type Registered = ReadonlyMap<string, string>;

export function indexRegister(register: Register): Map<string, Registered> {
  const keyed = (values: Register[string]) =>
    new Map(Object.entries(values).map(([name, value]) => [nameKey(name), String(value)]));
  return new Map(Object.entries(register).map(([unit, values]) => [unit, keyed(values)]));
}

/** Writes a unit's values into frames of `signals`, laid end to end. */
export function fillRegistered(frames: Float32Array, signals: readonly Signal[], values?: Registered): Float32Array {
  if (!values) return frames;
  for (const [position, signal] of signals.entries()) {
    const value = signal.fixed ? values.get(nameKey(signal.name)) : undefined;
    if (value === undefined) continue;
    const code = signal.categories ? categoryCode(signal, value) : parseAnyNumber(value);
    for (let at = position; at < frames.length; at += signals.length) frames[at] = code;
  }
  return frames;
}

export function checkRegister(register: ReadonlyMap<string, Registered>, signals: readonly Signal[]): void {
  for (const { name, categories } of signals.filter(({ fixed }) => fixed)) {
    for (const [unit, values] of register) {
      const value = values.get(nameKey(name)) ?? "0";
      const refuse = (reason: string) => new InputError(`register.${unit}.${name}: ${quoted(value)} ${reason}`);
      if (value.includes("\ufffd")) throw refuse("is not UTF-8 text. Save the register as UTF-8");
      if (!categories && Number.isNaN(parseAnyNumber(value))) throw refuse("must be a number");
    }
  }
}
