/** The ways of looking at an index over time. Each is linear, so the view of a sum is the sum of its terms' views. */
import type { Quantity } from "../../logic/syntax/syntax.ts";
import { call, difference } from "../pool/writing.ts";
import type { Sample } from "../sample/sample.ts";
import { settingsOf } from "../settings/settings.ts";

/** More of it takes health off (1), gives some back (-1), or does whichever the lives show (0). */
export type Direction = -1 | 0 | 1;

export interface View {
  readonly name: string;
  readonly of: (index: string) => Quantity;
  readonly direction: Direction;
}

/** The position of the level among the views. */
export const LEVEL = 0;

export function viewsOf(sample: Sample): View[] {
  const { quickSpan, slowSpan } = settingsOf(sample.goal, "wear");
  const [quick, slow] = [sample.frames(quickSpan), sample.frames(slowSpan)];
  const level = (index: string) => call("smooth", index, quick);
  return [
    { name: "level", of: level, direction: 1 },
    { name: "pace", of: (index) => call("trend", index, quick), direction: 1 },
    { name: "trend", of: (index) => call("trend", index, slow), direction: 1 },
    // Where units differ, the rise is the wear. Where they do not, a large rise for its trend is a slow decline.
    { name: "rise", of: (index) => difference(level(index), call("baseline", index, slow)), direction: 0 },
  ];
}
