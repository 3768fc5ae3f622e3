/** A fitted model as channels: the indices, their views, and the health that is read from those. */

import { sortedPresent } from "../../../core/columns.ts";
import { quantile } from "../../../core/statistics.ts";
import type { Channel, Quantity } from "../../logic/syntax/syntax.ts";
import { claimName } from "../pool/names.ts";
import { call, quantity, roundedFor, weightedSum } from "../pool/writing.ts";
import type { Model } from "./model.ts";
import { CONSTANT, heightsOf, type Index, type Scorecard } from "./scorecard.ts";
import type { Addend } from "./stand-ins.ts";
import { LEVEL, type View, viewsOf } from "./views.ts";

/** Health is written in per cent. */
export const FULL_HEALTH = 100;
/** A level tells of wear by itself if it is usually higher within the lead than at this share of the healthy frames. */
const SOUND_SHARE = 0.95;

/** They rest on the features, and the last is the health. */
export function channelsOf(model: Model, taken: Set<string>): Channel[] {
  const { card, ages } = model;
  const views = viewsOf(card.sample);
  const { health, placings } = card.read();
  const channels: Channel[] = [];
  const define = (wanted: string, value: Quantity) => {
    channels.push({ name: claimName(wanted, taken), value });
    return channels[channels.length - 1].name;
  };
  const indices = new Map(
    card.indices.map((index) => [index, ages.get(index) ?? define("wear", indexOf(index, model))]),
  );
  const viewed = new Map<string, Quantity>();
  const inputOf = (index: Index, view: View) => {
    const of = indices.get(index) as Quantity | string;
    if (typeof of !== "string") return of;
    const name = `${of}_${view.name}`;
    if (!viewed.has(name)) viewed.set(name, quantity(define(name, view.of(of))));
    return viewed.get(name) as Quantity;
  };
  const curves = placings.flatMap(
    ({ index, curve }) =>
      curveOf(inputOf(index, views[curve.view]), curve.knots, [...heightsOf(curve, card.parameters)]) ?? [],
  );
  const sum = weightedSum(
    inPerCent(card.parameters[CONSTANT]),
    curves.map((curve) => [-1, curve]),
  );
  const surest = card.indices.map((index) => ceilingOf(index, health, card)).find(Boolean);
  const ceiling = surest && curveOf(inputOf(surest.index, views[LEVEL]), surest.knots, surest.heights);
  define("health", ceiling ? call("min", sum, ceiling) : sum);
  return channels;
}

function inPerCent(health: number): number {
  return roundedFor(FULL_HEALTH, FULL_HEALTH * health, 4);
}

/** Without the knots at which it is level on both sides. Undefined if it is level throughout. */
function curveOf(input: Quantity, knots: readonly number[], healths: readonly number[]): Quantity | undefined {
  const heights = healths.map(inPerCent);
  const bends = (_: unknown, at: number) =>
    [heights[at - 1], heights[at + 1]].some((next) => (next ?? heights[at]) !== heights[at]);
  return knots.some(bends) ? call("curve", input, knots.filter(bends), heights.filter(bends)) : undefined;
}

/**
 * The most health that any life had from each level of an index on. A decline that is slower than any in training, or
 * that levels off, thus still raises the alarm. Undefined if no level of it is sure enough for that.
 */
function ceilingOf(index: Index, health: Float32Array, card: Scorecard) {
  const { truths, weights, atLead } = card.loss;
  const levels = card.levelsOf(index);
  const levelsWhere = (holds: (truth: number) => boolean) =>
    sortedPresent(levels.map((level, row) => (holds(truths[row]) ? level : Number.NaN)));
  const [worn, sound] = [levelsWhere((truth) => truth < atLead), levelsWhere((truth) => truth >= 1)];
  // Where units differ by an offset, the level by itself says little.
  if (index.fixed || quantile(worn, 1 / 2) < quantile(sound, SOUND_SHARE)) return undefined;
  const knots = card.knotsFor(levels);
  const ceilings = knots.map((knot) =>
    health.reduce((most, own, row) => (levels[row] >= knot && weights[row] > 0 ? Math.max(most, own) : most), 0),
  );
  // No ceiling holds down a machine that is as healthy as can be.
  const heights = ceilings.map((ceiling) => (ceiling < 1 ? ceiling : ceilings[0]));
  return heights[heights.length - 1] < atLead ? { index, knots, heights } : undefined;
}

/** The weightiest term first. */
function indexOf({ terms }: Index, { card: { parameters }, features }: Model): Quantity {
  const largest = Math.max(...terms.map(({ at }) => Math.abs(parameters[at])));
  const weighted = terms
    .map(({ at, input }) => [roundedFor(largest, parameters[at]), features.get(input) as Addend] as const)
    .filter(([weight]) => weight !== 0)
    .sort(([first], [second]) => Math.abs(second) - Math.abs(first));
  return call(
    "index",
    weightedSum(
      0,
      weighted.map(([weight, feature]) => [weight, terms.length > 1 ? bounded(feature, weight) : feature.reading]),
    ),
  );
}

/** No feature counts as healthier than training ever saw it, so that one cannot hide what the others show. */
function bounded({ reading, least, greatest }: Addend, weight: number): Quantity {
  const limit = weight > 0 ? least : greatest;
  return limit === undefined ? reading : call(weight > 0 ? "max" : "min", reading, limit);
}
