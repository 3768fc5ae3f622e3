/** What the benchmarks of the protocols share. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { categoryCode } from "../../core/signal.ts";
import { openFeed, type Source } from "../../firmware-bridge/index.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import { Watch } from "../../host/runtime/watch.ts";
import { ROOT } from "../support/shared.ts";

export const forewarn = (...args: string[]) =>
  spawnSync(process.execPath, [join(ROOT, "dist/trainer/main.js"), ...args], { maxBuffer: 1 << 28 }).stdout;

/** What the host does with a source, short of printing the events. */
export async function watch(source: Source, monitor: Monitor): Promise<void> {
  const { signals, columns } = monitor.description;
  const wanted = signals.map((signal) => ({
    ...signal,
    code: signal.categories && ((text: string) => categoryCode(signal, text)),
  }));
  const watches = new Map<string, Watch>();
  const frame = (unit: string, values: Float32Array) => {
    if (!watches.has(unit)) watches.set(unit, new Watch(monitor, unit, () => {}));
    watches.get(unit)?.step(values);
  };
  await (await openFeed(source, { signals: wanted, columns }, { frame })).run();
  for (const each of watches.values()) each.dispose();
}
