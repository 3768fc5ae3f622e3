/** A workload through each interface of the library. */
import { Monitor } from "../../host/runtime/monitor.ts";
import { compile } from "../../trainer/compiler/compile.ts";
import { race } from "../support/measure.ts";
import type { Workload } from "./workload.ts";

type Job = () => unknown;

export function framesOf({ pool, frames }: Pick<Workload, "pool" | "frames">): Float32Array[] {
  const width = pool.signals.length;
  return Array.from({ length: frames.length / width }, (_, at) => frames.subarray(at * width, (at + 1) * width));
}

/** `step` deals the frames out to `engineCount` engines in turn. */
export function jobsFor({ pool, frames }: Workload, engineCount = 1): { run: Job; step: Job } {
  const monitor = Monitor.loadSync(compile(pool));
  const engines = Array.from({ length: engineCount }, () => monitor.engine());
  const each = framesOf({ pool, frames });
  return {
    run: () => engines[0].run(frames),
    step: () => {
      for (let frame = 0, turn = 0; frame < each.length; frame++, turn = turn + 1 < engineCount ? turn + 1 : 0) {
        engines[turn].step(each[frame]);
      }
    },
  };
}

/** Nanoseconds a frame for `run`, `step` and any rivals on the same frames. */
export async function frameCosts<Rival extends string>(
  workload: Workload,
  rivals: Record<Rival, Job>,
  rounds: number,
): Promise<Record<Rival | "run" | "step", number>> {
  const times = await race({ ...jobsFor(workload), ...rivals } as Record<Rival | "run" | "step", Job>, rounds);
  const frameCount = workload.frames.length / workload.pool.signals.length;
  for (const name of Object.keys(times) as Rival[]) times[name] /= frameCount;
  return times;
}
