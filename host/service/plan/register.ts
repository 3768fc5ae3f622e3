/** What is fixed for each unit, such as its model, and so comes from the config and not from the feed. */
import { parseAnyNumber } from "../../../core/cells.ts";
import { InputError } from "../../../core/input-error.ts";
import { nameKey } from "../../../core/names.ts";
import { categoryCode, type Signal } from "../../../core/signal.ts";
import { quoted } from "../../../core/wording.ts";
import type { Register, RegisterCell } from "../../config/config.ts";

/** One unit's values, by the key of each signal's name. */
export type Registered = ReadonlyMap<string, RegisterCell>;

function asCell(value: Register[string][string]): RegisterCell {
  return typeof value === "object" ? value : { text: String(value), number: parseAnyNumber(String(value)) };
}

export function indexRegister(register: Register): Map<string, Registered> {
  const keyed = (values: Register[string]) =>
    new Map(Object.entries(values).map(([name, value]) => [nameKey(name), asCell(value)]));
  return new Map(Object.entries(register).map(([unit, values]) => [unit, keyed(values)]));
}

/** Writes a unit's values into frames of `signals`, laid end to end. */
export function fillRegistered(frames: Float32Array, signals: readonly Signal[], values?: Registered): Float32Array {
  if (!values) return frames;
  for (const [position, signal] of signals.entries()) {
    const cell = signal.fixed ? values.get(nameKey(signal.name)) : undefined;
    if (!cell) continue;
    const code = signal.categories ? categoryCode(signal, cell.text) : cell.number;
    for (let at = position; at < frames.length; at += signals.length) frames[at] = code;
  }
  return frames;
}

export function checkRegister(register: ReadonlyMap<string, Registered>, signals: readonly Signal[]): void {
  for (const { name, categories } of signals.filter(({ fixed }) => fixed)) {
    for (const [unit, values] of register) {
      const { text, number, doubt } = values.get(nameKey(name)) ?? asCell(0);
      const refuse = (reason: string) => new InputError(`register.${unit}.${name}: ${quoted(text)} ${reason}`);
      if (text.includes("\ufffd")) throw refuse("is not UTF-8 text. Save the register as UTF-8");
      if (!categories && Number.isNaN(number)) throw doubt ?? refuse("must be a number");
    }
  }
}
