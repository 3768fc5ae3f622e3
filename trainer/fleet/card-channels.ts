/** A fitted scorecard as channels that an engineer can read. */
import { claimName } from "../learning/names.ts";
import type { Channel, Quantity } from "../logic/syntax.ts";
import type { Input } from "./inputs.ts";
import type { Lessons } from "./lessons.ts";
import type { Curve, Index, Scorecard } from "./scorecard.ts";
import { VIEWS } from "./views.ts";
import { call, roundedFor, weightedSum } from "./writing.ts";

const INDEX_NAMES = ["wear", "pattern"];

export interface Card {
  readonly channels: readonly Channel[];
  /** The channels that hold the views of the indices. */
  readonly views: readonly string[];
  /** Health in points, where 100 is no failure in sight, is this plus the channels named in `points`. */
  readonly base: number;
  readonly points: readonly string[];
}

/** Each view of the named channel, called after it. */
export function viewChannels(name: string, lessons: Lessons, taken: Set<string>): Channel[] {
  const names = new Map(VIEWS.map((view) => [view.name, claimName(`${name}_${view.name}`, taken)]));
  const viewed = (view: string) => names.get(view) ?? view;
  return VIEWS.map((view) => ({ name: viewed(view.name), value: view.of(name, lessons, viewed) }));
}

export function writeCard(card: Scorecard, inputs: readonly Input[], lessons: Lessons, taken: Set<string>): Card {
  const channels: Channel[] = [];
  const views = card.indices.map((index, position) => {
    const name = claimName(INDEX_NAMES[position], taken);
    const viewed = viewChannels(name, lessons, taken);
    channels.push({ name, value: indexOf(card, index, inputs) }, ...viewed);
    return viewed.map((channel) => channel.name);
  });
  let base = 100;
  const points = card.curves.map((curve) => {
    const position = curve.index ? card.indices.indexOf(curve.index) : -1;
    const source = views[position]?.[curve.view];
    const heights = Array.from(card.heightsOf(curve), (height) => 100 * height);
    // Zero is the height halfway through the frames near a failure, which makes it the best guess for a lost curve.
    const middle = middleOf(heights);
    base += middle;
    const value = curveOf(
      source,
      curve,
      heights.map((height) => roundedFor(10, height - middle)),
    );
    const name = claimName(`${source ?? "age"}_points`, taken);
    // The second index only refines the first, so the pool can do without it.
    channels.push({ name, value: position > 0 ? call("otherwise", value, 0) : value });
    return name;
  });
  return { channels, views: views.flat(), base: roundedFor(10, base), points };
}

function indexOf({ parameters }: Scorecard, { at, terms }: Index, inputs: readonly Input[]): Quantity {
  const largest = Math.max(...terms.map((term) => Math.abs(parameters[at + term])));
  const weighed = terms
    .map((term) => [roundedFor(largest, parameters[at + term]), inputs[term].name] as const)
    .sort(([first], [second]) => Math.abs(second) - Math.abs(first));
  return terms.length > 1 ? call("index", weightedSum(0, weighed)) : weightedSum(0, weighed);
}

function curveOf(source: string | undefined, { knots }: Curve, heights: number[]): Quantity {
  return call("curve", source ?? call("age"), [...knots], heights);
}

function middleOf(heights: readonly number[]): number {
  return (heights[(heights.length - 1) >> 1] + heights[heights.length >> 1]) / 2;
}
