/** Learning a pool, and trying it on other lives. */
import { Monitor } from "../../../host/runtime/monitor.ts";
import { compile } from "../../../trainer/compiler/compile.ts";
import { goalOf } from "../../../trainer/evaluation/params.ts";
import { withoutUnused } from "../../../trainer/learn/pool/names.ts";
import { learnFleet } from "../../../trainer/learn/warmup.ts";
import { firstAlarms } from "../../../trainer/scoring/leads.ts";
import { summarise } from "../../../trainer/scoring/summary.ts";

export const LEAD = 30;

export function learn(fleet, params = {}) {
  const goal = goalOf({ lead: LEAD, ...params });
  return triedOut(learnFleet(fleet, goal), goal);
}

/** Without the net of normal behaviour, which reads every signal. */
export function learnFailures(fleet, params = {}) {
  const goal = goalOf({ lead: LEAD, ...params });
  const learned = learnFleet(fleet, goal);
  const [rules, cautions] = [learned.pool.rules, learned.pool.cautions].map((all) =>
    all?.filter(({ part }) => part !== "normal"),
  );
  return triedOut({ ...learned, pool: withoutUnused({ ...learned.pool, rules, cautions, expectations: [] }) }, goal);
}

function triedOut(learned, goal) {
  const monitor = Monitor.loadSync(compile(learned.pool));
  const alarmsOn = (lives) => firstAlarms(monitor, lives).map(({ alarmFrame }) => alarmFrame);
  return { ...learned, monitor, alarmsOn, tryOn: (lives) => summarise(firstAlarms(monitor, lives), goal) };
}

/** The life without its last frames, ended in another way. */
export function endedEarly(fleet, life, frames, ending) {
  const frameCount = life.frameCount - frames;
  return { ...life, frames: life.frames.subarray(0, frameCount * fleet.signals.length), frameCount, ending };
}
