/** Learning a pool, and trying it on other lives. */
import { Monitor } from "../../../host/runtime/monitor.ts";
import { compile } from "../../../trainer/compiler/compile.ts";
import { goalOf } from "../../../trainer/evaluation/wishes.ts";
import { learnFleet } from "../../../trainer/learn/warmup.ts";
import { firstAlarms } from "../../../trainer/scoring/leads.ts";
import { summarise } from "../../../trainer/scoring/summary.ts";

export const LEAD = 30;

export function learn(fleet, wishes = {}) {
  const goal = goalOf({ lead: LEAD, ...wishes });
  const learned = learnFleet(fleet, goal);
  const monitor = Monitor.loadSync(compile(learned.pool));
  const alarmsOn = (lives) => firstAlarms(monitor, lives).map(({ alarmFrame }) => alarmFrame);
  return { ...learned, monitor, alarmsOn, tryOn: (lives) => summarise(firstAlarms(monitor, lives), goal) };
}

/** The life without its last frames, ended in another way. */
export function endedEarly(fleet, life, frames, ending) {
  const frameCount = life.frameCount - frames;
  return { ...life, frames: life.frames.subarray(0, frameCount * fleet.signals.length), frameCount, ending };
}
