/** The check on later time: learn from the earlier part of a history alone, and count the alarms in the rest. */
import { quantile, sum } from "../../../core/statistics.ts";
import type { Fleet } from "../../data/fleet.ts";
import type { Goal } from "../goal/goal.ts";
import type { LaterCheck, SetAside } from "../goal/normal-check.ts";
import { settingsOf } from "../settings/settings.ts";
import { episodesOf, isWithin } from "./alarms.ts";
import { primingFrames } from "./behaviour/limits.ts";
import { History } from "./history/history.ts";
import { learnModel } from "./model.ts";

/** An alarm in a stretch that was set aside is not false, so those frames do not count. */
export function checkLater(fleet: Fleet, goal: Goal, setAside: readonly SetAside[]): LaterCheck | undefined {
  const cuts = cutsOf(fleet, 1 - settingsOf(goal, "normal").checkedShare);
  const earlier = new History(fleet, goal, cuts);
  const { pool } = learnModel(earlier);
  if (pool.rules.length === 0) return undefined;
  const unhealthy = fleet.lives.map((_, life) => setAside.filter((stretch) => stretch.life === life));
  const counts = (life: number, frame: number) => frame >= cuts[life] && !isWithin(unhealthy[life], frame);
  const episodes = episodesOf(pool, fleet, primingFrames(earlier), counts);
  const later = sum(fleet.lives.map(({ frameCount }, life) => frameCount - cuts[life]));
  const frames = later - sum(setAside.map(({ life, from, to }) => Math.max(to - Math.max(from, cuts[life]), 0)));
  const signals = [...new Set(episodes.flatMap(({ signals }) => signals))];
  return frames > 0 ? { frames, falseAlarms: episodes.length, signals } : undefined;
}

/** For each life, its frames that are in the earlier `share`: by date if there is one, else in the order of the lives. */
function cutsOf({ lives, dated }: Fleet, share: number): number[] {
  const total = sum(lives.map(({ frameCount }) => frameCount));
  if (dated && lives.every(({ times }) => times)) {
    const stride = Math.ceil(total / 100_000);
    const some = lives.flatMap(({ times = [] }) => Array.from(times).filter((_, frame) => frame % stride === 0));
    const date = quantile(Float64Array.from(some).sort(), share);
    return lives.map(({ times = [] }) => times.findLastIndex((time) => time < date) + 1);
  }
  let left = Math.round(share * total);
  return lives.map(({ frameCount }) => {
    const cut = Math.min(frameCount, left);
    left -= cut;
    return cut;
  });
}
