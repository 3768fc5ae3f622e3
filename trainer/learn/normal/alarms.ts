/** Where the rules of a pool fire in a fleet's lives, through the compiled table. */
import { trialEngine } from "../../compiler/compile.ts";
import type { Fleet, Stretch } from "../../data/fleet.ts";
import { framesFor } from "../../data/lives/frames.ts";
import type { Pool } from "../../logic/syntax/syntax.ts";
import { stretchesOf } from "./behaviour/set-aside.ts";

export interface Episode extends Stretch {
  readonly life: number;
  /** Those whose rules fired in it. */
  readonly signals: readonly string[];
}

const ALARM = 1;

/** Alarms that are at most `gap` frames apart make one episode. Frames that `counts` rejects raise none. */
export function episodesOf(
  pool: Pool,
  fleet: Fleet,
  gap: number,
  counts: (life: number, frame: number) => boolean,
): Episode[] {
  const engine = trialEngine(pool);
  const words = Math.ceil(pool.rules.length / 32);
  const episodes = fleet.lives.flatMap((own, life) => {
    engine.reset();
    const { status, rules } = engine.run(framesFor(pool.signals, fleet, own));
    const marks = status.map((verdict, frame) => Number(verdict === ALARM && counts(life, frame)));
    return stretchesOf(marks, gap).map((stretch) => {
      const fired = new Uint32Array(words);
      for (let at = stretch.from * words; at < stretch.to * words; at++) fired[at % words] |= rules[at];
      const firing = pool.rules.filter((_, at) => fired[at >> 5] & (1 << at));
      return { ...stretch, life, signals: firing.map(({ judges, name }) => judges ?? name) };
    });
  });
  engine.dispose();
  return episodes;
}

export function isWithin(stretches: readonly Stretch[] | undefined, frame: number): boolean {
  return stretches?.some(({ from, to }) => frame >= from && frame < to) ?? false;
}
