/** The ways of looking at an index over time. Each is linear, so the view of a sum is the sum of its terms' views. */
import type { Quantity } from "../../logic/syntax/syntax.ts";
import { call, difference } from "../pool/writing.ts";
import type { Sample } from "../sample/sample.ts";
import { settingsOf } from "../settings/settings.ts";

/** More of it takes health off (1), gives some back (-1), or does whichever the lives show (0). */
export type Direction = -1 | 0 | 1;

export interface View {
  readonly name: string;
  readonly of: (index: Quantity | string) => Quantity;
  readonly direction: Direction;
}

/** The position of the level among the views. */
export const LEVEL = 0;

export function viewsOf(sample: Sample): View[] {
  const { quickSpan, trendSpan, recentSpan, startSpan } = settingsOf(sample.goal, "wear");
  const over = (filter: string, span: number) => (index: Quantity | string) => call(filter, index, sample.frames(span));
  const [recent, start] = [over("smooth", recentSpan), over("baseline", startSpan)];
  // Over its first frames a trend is mostly noise, so it is eased in.
  const easing = call("curve", call("age"), [0, sample.frames(trendSpan)], [0, 1]);
  const trend = (index: Quantity | string) => call("product", over("trend", trendSpan)(index), easing);
  return [
    { name: "level", of: over("smooth", quickSpan), direction: 1 },
    { name: "pace", of: over("trend", quickSpan), direction: 1 },
    { name: "trend", of: trend, direction: 1 },
    // Where units differ, the rise is the wear. Where they do not, a large rise for its trend is a slow decline.
    { name: "rise", of: (index) => difference(recent(index), start(index)), direction: 0 },
  ];
}
