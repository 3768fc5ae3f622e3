/** A fitted model as channels: features, their indices, the views of those, and the health that is read from them. */
import type { Channel, Quantity } from "../../logic/syntax/syntax.ts";
import type { Feature } from "../features/features.ts";
import { claimName } from "../pool/names.ts";
import { call, roundedFor, weightedSum } from "../pool/writing.ts";
import type { Model } from "./model.ts";
import { CONSTANT, type Curve, heightsOf, type Index, type Input } from "./scorecard.ts";
import { viewsOf } from "./views.ts";

/** Health is written in per cent. */
export const FULL_HEALTH = 100;

/** The last is the health. They rest on the features. */
export function channelsOf({ card, features, ages }: Model, taken: Set<string>): Channel[] {
  const views = viewsOf(card.sample);
  const channels: Channel[] = [];
  const define = (wanted: string, value: Quantity) => {
    channels.push({ name: claimName(wanted, taken), value });
    return channels[channels.length - 1].name;
  };
  const inPerCent = (health: number) => roundedFor(FULL_HEALTH, FULL_HEALTH * health, 4);
  const curveOf = (value: Quantity | string, curve: Curve) =>
    call("curve", value, [...curve.knots], Array.from(heightsOf(curve, card.parameters), inPerCent));
  const indices = card.indices.filter((index) =>
    index.curves.some((curve) => heightsOf(curve, card.parameters).some(inPerCent)),
  );
  const curves = indices.flatMap((index) => {
    const age = ages.get(index);
    if (age) return index.curves.map((curve) => curveOf(age, curve));
    const name = define("wear", indexOf(index, card.parameters, features));
    return index.curves.map((curve) =>
      curveOf(define(`${name}_${views[curve.view].suffix}`, views[curve.view].of(name)), curve),
    );
  });
  define(
    "health",
    weightedSum(
      inPerCent(card.parameters[CONSTANT]),
      curves.map((curve) => [-1, curve]),
    ),
  );
  return channels;
}

/** The weightiest term first. */
function indexOf({ terms }: Index, parameters: Float64Array, features: ReadonlyMap<Input, Feature>): Quantity {
  const largest = Math.max(...terms.map(({ at }) => Math.abs(parameters[at])));
  const weighted = terms
    .map(({ at, input }) => [roundedFor(largest, parameters[at]), (features.get(input) as Feature).name] as const)
    .filter(([weight]) => weight !== 0)
    .sort(([first], [second]) => Math.abs(second) - Math.abs(first));
  return call("index", weightedSum(0, weighted));
}
