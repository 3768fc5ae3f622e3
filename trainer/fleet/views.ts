/** The ways of looking at an index over time. Each is linear, so the view of a sum is the sum of its terms' views. */
import type { Quantity } from "../logic/syntax.ts";
import type { Lessons } from "./lessons.ts";
import { call, weightedSum } from "./writing.ts";

export interface View {
  readonly name: string;
  /** More of it in an index of wear can only mean less life. */
  readonly grows: boolean;
  /** `viewed` names the channel that holds an earlier view of the same thing. */
  readonly of: (name: string, lessons: Lessons, viewed: (view: string) => string) => Quantity;
}

const over = (filter: string, share: number) => (name: string, lessons: Lessons) =>
  call(filter, name, lessons.frames(share));

export const VIEWS: readonly View[] = [
  { name: "now", grows: true, of: over("smooth", 0.15) },
  { name: "recent", grows: true, of: over("smooth", 0.4) },
  { name: "start", grows: false, of: over("baseline", 0.8) },
  {
    name: "rise", grows: true,
    of: (_name, _lessons, viewed) =>
      weightedSum(0, [
        [1, viewed("recent")],
        [-1, viewed("start")],
      ]),
  },
  { name: "trend", grows: true, of: over("trend", 1) },
];
