/** First alarms, which are all that a pool is judged by: one early frame is one early warning. */

import { lowestBit } from "../../../core/bits.ts";
import { seeded, shuffled } from "../../../core/random.ts";
import { trialEngine } from "../../compiler/compile.ts";
import type { Fleet, Life } from "../../data/fleet.ts";
import { framesFor } from "../../data/lives/frames.ts";
import type { Pool } from "../../logic/syntax/syntax.ts";
import { type Grade, gradeOfLead, type Wanted } from "../../scoring/summary.ts";
import type { Goal } from "../goal/goal.ts";
import { withoutUnused } from "../pool/names.ts";
import { signalsFor } from "../sample/replay.ts";
import { settingsOf } from "../settings/settings.ts";

/** For each life, the frames left at its first alarm; -1 if it has none. */
export type Leads = Int32Array;

/** The same for only the lives that have one, by their positions. */
export interface Alarms {
  readonly lives: readonly number[];
  readonly leads: readonly number[];
  /** The lives whose alarms were left out, because their outcome is unknown. */
  readonly censored?: readonly number[];
}

/** In their order: of the failed lives and of the others, about so many frames each, so that time and memory level off. */
export function someLives(lives: readonly Life[], goal: Goal, mostFrames: number, mostLives = Infinity): Life[] {
  const { leastLives } = settingsOf(goal, "selection");
  const [counts, frames] = [
    [0, 0],
    [0, 0],
  ];
  const chosen = new Set(
    shuffled(lives, seeded(goal.seed)).filter(({ ending, frameCount }) => {
      const kind = +(ending === "failed");
      frames[kind] += frameCount;
      return ++counts[kind] <= (frames[kind] <= mostFrames ? mostLives : leastLives);
    }),
  );
  return lives.filter((life) => chosen.has(life));
}

/** A pool alarms when any of its rules does. */
export function leadsOf(lifeCount: number, rules: readonly Alarms[]): Leads {
  const first = new Int32Array(lifeCount).fill(-1);
  for (const { lives, leads } of rules) {
    for (let at = 0; at < lives.length; at++) first[lives[at]] = Math.max(first[lives[at]], leads[at]);
  }
  return first;
}

export function gradeAt({ ending }: Life, lead: number, wanted: Wanted): Grade {
  return gradeOfLead(ending, lead < 0 ? undefined : lead, wanted);
}

/** Of each rule, through the compiled table. */
export function replayRules(pool: Pool, fleet: Fleet): Alarms[] {
  if (pool.rules.length === 0) return [];
  const alarms = pool.rules.map(() => ({ lives: [] as number[], leads: [] as number[] }));
  const used = withoutUnused({ signals: pool.signals, channels: pool.channels, bands: pool.bands, rules: pool.rules });
  const signals = signalsFor(used.signals, fleet.signals);
  const engine = trialEngine({ ...used, signals });
  const words = Math.ceil(alarms.length / 32);
  const seen = new Int32Array(words);
  for (const [position, life] of fleet.lives.entries()) {
    engine.reset();
    const verdicts = engine.run(framesFor(signals, fleet, life)).rules;
    seen.fill(0);
    for (let at = 0; at < verdicts.length; at++) {
      if (verdicts[at] === 0) continue;
      for (let fresh = verdicts[at] & ~seen[at % words]; fresh !== 0; fresh &= fresh - 1) {
        const { lives, leads } = alarms[32 * (at % words) + lowestBit(fresh)];
        lives.push(position);
        leads.push(life.frameCount - 1 - Math.floor(at / words));
      }
      seen[at % words] |= verdicts[at];
    }
  }
  engine.dispose();
  return alarms;
}
