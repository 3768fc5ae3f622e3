/** The ways of looking at an index over time. Each is linear, so the view of a sum is the sum of its terms' views. */

import type { Channel, Quantity } from "../../logic/syntax/syntax.ts";
import { claimName } from "../pool/names.ts";
import { call, difference } from "../pool/writing.ts";
import type { Lessons } from "../sample/lessons.ts";

/** Each view of the named channel, called after it. `channels` are the views and all that they rest on. */
export function viewsOf(name: string, lessons: Lessons, taken: Set<string>): { views: Channel[]; channels: Channel[] } {
  const view = (suffix: string, value: Quantity) => ({ name: claimName(`${name}_${suffix}`, taken), value });
  const recent = view("recent", call("smooth", name, lessons.frames(0.4)));
  const start = view("start", call("baseline", name, lessons.frames(1.3)));
  const rise = view("rise", difference(recent.name, start.name));
  const views = [
    recent,
    rise,
    view("now", call("smooth", name, lessons.frames(0.15))),
    view("trend", call("trend", name, lessons.frames(1))),
    view("pace", call("trend", name, lessons.frames(0.3))),
  ];
  return { views, channels: [start, ...views] };
}
