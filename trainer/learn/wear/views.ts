/** The ways of looking at an index over time. Each is linear, so the view of a sum is the sum of its terms' views. */
import type { Quantity } from "../../logic/syntax/syntax.ts";
import { call, difference } from "../pool/writing.ts";
import type { Sample } from "../sample/sample.ts";
import { settingsOf } from "../settings/settings.ts";

export interface View {
  readonly suffix: string;
  readonly of: (name: string) => Quantity;
  readonly sign: number;
}

export function viewsOf(sample: Sample): View[] {
  const s = settingsOf(sample.goal, "wear");
  const f = (share: number) => sample.frames(share);
  const all: Record<string, (name: string) => Quantity> = {
    level: (name) => call("smooth", name, f(s.levelSpan)),
    recent: (name) => call("smooth", name, f(s.recentSpan)),
    past: (name) => call("smooth", name, f(s.longSpan)),
    start: (name) => call("baseline", name, f(s.startSpan)),
    rise: (name) => difference(call("smooth", name, f(s.recentSpan)), call("baseline", name, f(s.startSpan))),
    gain: (name) => difference(call("smooth", name, f(s.levelSpan)), call("baseline", name, f(s.startSpan))),
    pace: (name) => call("trend", name, f(s.paceSpan)),
    trend: (name) => call("trend", name, f(s.trendSpan)),
    drift: (name) => call("trend", name, f(s.longSpan)),
    lead: (name) => difference(call("smooth", name, f(s.levelSpan)), call("smooth", name, f(s.longSpan))),
  };
  return s.views.split(" ").map((word) => ({
    suffix: word.slice(0, -1),
    of: all[word.slice(0, -1)],
    sign: { "+": 1, "-": -1 }[word.slice(-1)] ?? 0,
  }));
}
