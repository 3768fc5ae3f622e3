/** The monitor's speed on rules: against its peers, and as pools, bounds and fleets grow. */
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { Monitor } from "../../host/monitor.ts";
import { compile } from "../../trainer/compiler/compile.ts";
import { race, report, skip } from "../measure.ts";
import { buildCopilot, hasCopilot } from "../monitor/copilot.ts";
import { frameCosts, jobsFor } from "../monitor/jobs.ts";
import { straightLineJavaScript } from "../monitor/straight-line.ts";
import { madeUpWorkload, standardWorkload } from "../monitor/workload.ts";
import { ROOT } from "../shared.ts";

async function againstPeers(): Promise<void> {
  const workload = await standardWorkload();
  const { name, pool, frames } = workload;
  const monitor = await Monitor.load(compile(pool));
  const expected = monitor.engine().run(frames).rules;
  const baseline = straightLineJavaScript(pool);
  assert.deepEqual(baseline(frames), expected, "the JavaScript baseline gives other verdicts");
  const copilot = hasCopilot() ? buildCopilot(workload) : undefined;
  const rivals = { javaScript: () => baseline(frames), copilot: () => copilot?.time() };
  const { run, step, javaScript } = await frameCosts(workload, rivals, 300);
  report(`${name}: engine.run`, run, "ns a frame");
  report("engine.step", step, "ns a frame");
  report("straight-line JavaScript", javaScript, "ns a frame");
  report("engine.run against straight-line JavaScript", javaScript / run, "times as fast", { atLeast: 2 });
  if (!copilot) return skip("Copilot", "install ghc, libghc-copilot-dev and libghc-copilot-c99-dev");
  assert.deepEqual(copilot.rules, expected, "Copilot gives other verdicts");
  report("Copilot", copilot.frameNs, "ns a frame");
  report("engine.run against Copilot", copilot.frameNs / run, "times as fast", { atLeast: 3 });
  report("engine.step against Copilot", copilot.frameNs / step, "times as fast", { atLeast: 1.5 });
}

async function growingPools(): Promise<void> {
  for (const [ruleCount, signalCount] of [
    [32, 14],
    [250, 64],
    [1000, 256],
    [4000, 1024],
  ]) {
    const { run, step } = await frameCosts(madeUpWorkload(ruleCount, signalCount), {}, 8);
    report(`${ruleCount} rules over ${signalCount} signals: engine.run`, run / ruleCount, "ns a rule");
    report("engine.step", step / ruleCount, "ns a rule");
  }
}

async function growingBounds(): Promise<void> {
  const [short, long, longest] = [29, 2000, 1_000_000].map((bound) => jobsFor(madeUpWorkload(32, 14, bound)).run);
  const times = await race({ short, long, longest }, 40);
  report("past bounds of 2,000 frames against 29", times.long / times.short, "times the time");
  report("past bounds of 1,000,000 frames against 2,000", times.longest / times.long, "times the time", {
    atMost: 1.1,
  });
}

export async function run(): Promise<void> {
  report("WASM module", statSync(join(ROOT, "dist/assembly/monitor.wasm")).size / 1024, "KiB", { atMost: 16 });
  await againstPeers();
  await growingPools();
  await growingBounds();
}
