/** Pools of bounded past rules, and frames to run them on. */
import { existsSync, readFileSync } from "node:fs";
import { seeded } from "../../core/random.ts";
import type { Fleet } from "../../trainer/data/fleet.ts";
import { framesFor } from "../../trainer/data/lives/frames.ts";
import { readFleet } from "../../trainer/data/lives/read.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import type { Pool } from "../../trainer/logic/syntax/syntax.ts";
import { sharedPath } from "../support/shared.ts";

export interface Workload {
  readonly name: string;
  readonly pool: Pool;
  /** One long life. */
  readonly frames: Float32Array;
}

export function endToEnd(pool: Pool, fleet: Fleet): Float32Array {
  const frames = new Float32Array(pool.signals.length * fleet.lives.reduce((sum, life) => sum + life.frameCount, 0));
  let filled = 0;
  for (const life of fleet.lives) {
    frames.set(framesFor(pool.signals, fleet, life), filled);
    filled += life.frameCount * pool.signals.length;
  }
  return frames;
}

/** Makes a rule's kind and formula from fresh random atoms, and its position in the pool. */
export type Shape = (atom: () => string, rule: number) => readonly [kind: "alarm" | "require", formula: string];

/** Past operators in mixed shapes, with about four atoms and operators a rule. */
export function mixedPast(bound = 29): Shape {
  const long = `[0,${bound}]`;
  return (atom, rule) => {
    const short = `[0,${Math.floor((bound * (1 + (rule % 3))) / 6)}]`;
    const formulas = [
      () => `once${long} (${atom()} && historically${short} ${atom()})`,
      () => `historically${long} (${atom()} -> once${short} ${atom()})`,
      () => `(${atom()} since${long} ${atom()}) && once${short} ${atom()}`,
      () => `(once${short} ${atom()}) since${long} (${atom()} && ${atom()})`,
      () => `historically${long} (${atom()} || ${atom()}) || (${atom()} since${long} ${atom()})`,
    ];
    return ["alarm", formulas[rule % formulas.length]()];
  };
}

/** Rules of one shape, on noisy waves. */
export function madeUpWorkload(ruleCount: number, signalCount: number, shape = mixedPast()): Workload {
  const random = seeded(ruleCount);
  const below = (limit: number) => Math.floor(random() * limit);
  const atom = () => `(x${below(signalCount)} ${random() < 0.5 ? "<" : ">"} ${[-0.8, -0.3, 0.3, 0.8][below(4)]})`;
  const rules = Array.from({ length: ruleCount }, (_, rule) => shape(atom, rule).join(` r${rule}: `));
  const pool = parsePool(rules.join("\n"));
  const width = pool.signals.length;
  const frames = Float32Array.from({ length: 20_000 * width }, (_, at) => {
    return Math.sin(Math.floor(at / width) / (20 + (at % width))) + random() - 0.5;
  });
  return { name: `${ruleCount} made-up rules`, pool, frames };
}

/** The workload on which the peers were measured, or a made-up one of its size where that is absent. */
export async function standardWorkload(): Promise<Workload> {
  const path = sharedPath("speed/workload.rules");
  if (!existsSync(path)) return madeUpWorkload(32, 14);
  const pool = parsePool(readFileSync(path, "utf8"), path);
  const { fleet } = await readFleet([sharedPath("data/cmapss/train_FD001.txt")], {});
  return { name: "the 32-rule workload on FD001", pool, frames: endToEnd(pool, fleet) };
}
