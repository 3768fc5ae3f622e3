/**
 * How a channel moves with each signal beneath it. Sums and scales are exact; a curve counts by its overall slope. That
 * is enough to rank sensors and to say which way each must go.
 */
import { mean } from "../../../core/statistics.ts";
import { type Argument, inputsOf, namesIn, type Quantity, testsOf } from "../syntax/syntax.ts";
import type { Glossary } from "./glossary.ts";

export interface Influence {
  /** The change in the channel for one unit of the signal. */
  readonly slope: number;
  /** The channel rises whichever way the signal moves, or not in one direction at all. */
  readonly eitherWay?: boolean;
  /** Where the signal is normalised: its usual value in each regime, its usual deviation, and what picks the regime. */
  readonly normal?: { readonly values: readonly number[]; readonly deviation: number; readonly regime: Quantity };
}

/** By signal. */
export type Influences = ReadonlyMap<string, Influence>;

const NONE: Influences = new Map();
const known = new WeakMap<Quantity, Influences>();

const listOf = (input: Argument) => (input.kind === "list" ? input.values : []);

export function influencesOn(quantity: Argument, glossary: Glossary): Influences {
  switch (quantity.kind) {
    case "name": {
      const value = glossary.definitions.get(quantity.name);
      if (!value) return new Map([[quantity.name, { slope: 1 }]]);
      const influences = known.get(value) ?? influencesOn(value, glossary);
      known.set(value, influences);
      return influences;
    }
    case "sum":
      return combined(quantity.terms.map(({ weight, of }) => scaled(influencesOn(of, glossary), weight)));
    case "call":
      return throughCall(quantity.name, quantity.inputs, glossary);
    case "tree": {
      const tested = [...namesIn(testsOf(quantity.tree))].map((name) => influencesOn({ kind: "name", name }, glossary));
      return combined([
        ...inputsOf(quantity).map((leaf) => influencesOn(leaf, glossary)),
        ...tested.map((one) => scaled(one, 1, true)),
      ]);
    }
    default:
      return NONE;
  }
}

function throughCall(name: string, inputs: readonly Argument[], glossary: Glossary): Influences {
  const [first, second] = inputs.slice(0, 2).map((input) => influencesOn(input, glossary));
  switch (name) {
    // A regime or a life's own start only says what is usual.
    case "age":
    case "regime":
    case "baseline":
      return NONE;
    case "trend":
      return scaled(first, inputs[1].kind === "number" ? 1 / inputs[1].value : 1);
    case "curve": {
      const [run, rise] = [inputs[1], inputs[2]].map(listOf).map((values) => values[values.length - 1] - values[0]);
      return scaled(first, rise / run || 0);
    }
    case "normalise":
      return normalised(first, inputs, glossary);
    case "abs":
      return scaled(first, 1, true);
    case "otherwise":
      return first.size > 0 ? first : second;
    case "ratio":
      return combined([first, scaled(second, -1)]);
    default:
      return combined([first, second ?? NONE]);
  }
}

function normalised(inner: Influences, [value, regime, means, deviations]: readonly Argument[], glossary: Glossary) {
  const [centres, spreads] = [means, deviations].map(listOf);
  const values = centres.map((centre) => readingFor(centre, value, glossary));
  const deviation = mean(centres.map((centre, at) => readingFor(centre + spreads[at], value, glossary) - values[at]));
  if (inner.size !== 1 || !Number.isFinite(1 / deviation)) return scaled(inner, 1 / mean(spreads));
  const normal = { values, deviation: Math.abs(deviation), regime: regime as Quantity };
  return new Map([...inner.keys()].map((signal) => [signal, { slope: 1 / deviation, normal }]));
}

/** The reading at which a function of one signal has this value; NaN if there is no telling. */
function readingFor(value: number, given: Argument, glossary: Glossary): number {
  const quantity = given.kind === "list" ? given : glossary.bare(given);
  if (quantity.kind === "name") return glossary.signals.has(quantity.name) ? value : Number.NaN;
  if (quantity.kind === "sum" && quantity.terms.length === 1) {
    const [{ weight, of }] = quantity.terms;
    return readingFor((value - quantity.constant) / weight, of, glossary);
  }
  if (quantity.kind !== "call") return Number.NaN;
  const inverses: Record<string, number> = { log: Math.exp(value), sqrt: value ** 2, max: value, min: value };
  return quantity.name in inverses ? readingFor(inverses[quantity.name], quantity.inputs[0], glossary) : Number.NaN;
}

function scaled(influences: Influences, by: number, eitherWay?: boolean): Influences {
  return new Map(
    [...influences].map(([signal, own]) => [
      signal,
      eitherWay ? { ...own, slope: Math.abs(own.slope * by), eitherWay } : { ...own, slope: own.slope * by },
    ]),
  );
}

/** Of two ways in which a signal acts, one that has a direction and a normal value is the one that is told. */
function combined(parts: readonly Influences[]): Influences {
  const all = new Map<string, Influence>();
  for (const [signal, own] of parts.flatMap((part) => [...part])) {
    const other = all.get(signal);
    if (!other || (other.eitherWay && !own.eitherWay)) all.set(signal, own);
    else if (!other.eitherWay === !own.eitherWay) {
      all.set(signal, { ...other, slope: other.slope + own.slope, normal: other.normal ?? own.normal });
    }
  }
  return all;
}
