/** The ways of looking at an index over time. Each is linear, so the view of a sum is the sum of its terms' views. */
import { claimName } from "../learning/names.ts";
import type { Channel, Quantity } from "../logic/syntax.ts";
import type { Lessons } from "./lessons.ts";
import { call, weightedSum } from "./writing.ts";

interface View {
  readonly name: string;
  /** `viewed` names the channel that holds an earlier view of the same thing. */
  readonly of: (name: string, lessons: Lessons, viewed: (view: string) => string) => Quantity;
}

const over = (filter: string, share: number) => (name: string, lessons: Lessons) =>
  call(filter, name, lessons.frames(share));

export const VIEWS: readonly View[] = [
  { name: "now", of: over("smooth", 0.15) },
  { name: "recent", of: over("smooth", 0.4) },
  { name: "start", of: over("baseline", 0.8) },
  {
    name: "rise",
    of: (_name, _lessons, viewed) =>
      weightedSum(0, [
        [1, viewed("recent")],
        [-1, viewed("start")],
      ]),
  },
  { name: "trend", of: over("trend", 1) },
];

/** Each view of the named channel, called after it. */
export function viewChannels(name: string, lessons: Lessons, taken: Set<string>): Channel[] {
  const names = new Map(VIEWS.map((view) => [view.name, claimName(`${name}_${view.name}`, taken)]));
  const viewed = (view: string) => names.get(view) ?? view;
  return VIEWS.map((view) => ({ name: viewed(view.name), value: view.of(name, lessons, viewed) }));
}
