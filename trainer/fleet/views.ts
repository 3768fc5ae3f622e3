/** The ways of looking at an index over time. Each is linear, so the view of a sum is the sum of its terms' views. */
import { claimName } from "../learning/names.ts";
import type { Channel, Quantity } from "../logic/syntax.ts";
import type { Lessons } from "./lessons.ts";
import { call, weightedSum } from "./writing.ts";

/** With few failures, only the first views are used: the later ones could tell a handful of lives apart by chance. */
const FAILURES_PER_VIEW = 5;

/** Each view of the named channel, called after it. `channels` are the views and all that they rest on. */
export function viewsOf(name: string, lessons: Lessons, taken: Set<string>): { views: Channel[]; channels: Channel[] } {
  const view = (suffix: string, value: Quantity) => ({ name: claimName(`${name}_${suffix}`, taken), value });
  const recent = view("recent", call("smooth", name, lessons.frames(0.4)));
  const start = view("start", call("baseline", name, lessons.frames(1.3)));
  const all = [
    recent,
    view(
      "rise",
      weightedSum(0, [
        [1, recent.name],
        [-1, start.name],
      ]),
    ),
    view("now", call("smooth", name, lessons.frames(0.15))),
    view("trend", call("trend", name, lessons.frames(1))),
    view("pace", call("trend", name, lessons.frames(0.3))),
    start,
  ];
  const count = Math.max(4, Math.ceil(lessons.failures / FAILURES_PER_VIEW));
  return { views: all.slice(0, count), channels: all };
}
