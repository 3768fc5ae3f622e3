/** Shorthand for writing channels, with numbers short enough to read. */

import type { Argument, Formula, Pool, Quantity } from "../../logic/syntax/syntax.ts";
import { withoutUnused } from "./names.ts";

/** A string is a name, and an array is a list. */
type Written = Quantity | string | number;

type Values = Pick<Pool, "signals" | "channels">;

export function quantity(written: Written): Quantity {
  if (typeof written === "string") return { kind: "name", name: written };
  return typeof written === "number" ? { kind: "number", value: written } : written;
}

export function call(name: string, ...inputs: (Written | number[])[]): Quantity {
  const argument = (input: Written | number[]): Argument =>
    Array.isArray(input) ? { kind: "list", values: input } : quantity(input);
  return { kind: "call", name, inputs: inputs.map(argument) };
}

export function weightedSum(constant: number, terms: readonly (readonly [weight: number, of: Written])[]): Quantity {
  return { kind: "sum", constant, terms: terms.map(([weight, of]) => ({ weight, of: quantity(of) })) };
}

export function difference(from: Written, less: Written): Quantity {
  return weightedSum(0, [
    [1, from],
    [-1, less],
  ]);
}

/** `if test then yes else no`. */
export function choice(test: Formula, yes: Written, no: Written): Quantity {
  return { kind: "tree", tree: { test, yes: { leaf: quantity(yes) }, no: { leaf: quantity(no) } } };
}

/** 1 where the formula holds, and 0 where it does not. */
export function flagOf(test: Formula): Quantity {
  return choice(test, 1, 0);
}

/** The named signals and channels, and those that they rest on. */
export function restingOn({ signals, channels }: Values, names: readonly string[]): Values {
  const root = { name: "\0", value: call("max", ...names) };
  const used = withoutUnused({
    signals,
    channels: [...channels, root],
    bands: [],
    rules: [],
    estimate: { channel: root.name },
  });
  return { signals: used.signals, channels: used.channels.slice(0, -1) };
}

export function significant(value: number, digits = 3): number {
  return Number(value.toPrecision(digits));
}

/** To the decimal place at which `spread` has that many digits: 2388.06 needs all of its own if it varies by 0.07. */
export function roundedFor(spread: number, value: number, digits = 3): number {
  const grain = 10 ** (Math.floor(Math.log10(spread)) + 1 - digits);
  return significant(Math.round(value / grain) * grain, 12) + 0;
}
