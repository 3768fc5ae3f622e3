/** The monitor's speed on rules: against its peers, and as pools, bounds and fleets grow. */
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { Monitor } from "../../host/runtime/monitor.ts";
import { compile } from "../../trainer/compiler/compile.ts";
import { buildCopilot, hasCopilot } from "../monitor/copilot.ts";
import { frameCosts, jobsFor } from "../monitor/jobs.ts";
import { straightLineJavaScript } from "../monitor/straight-line.ts";
import { madeUpWorkload, mixedPast, type Shape, standardWorkload } from "../monitor/workload.ts";
import { race, report, skip } from "../support/measure.ts";
import { ROOT } from "../support/shared.ts";

async function againstPeers(): Promise<void> {
  const workload = await standardWorkload();
  const { name, pool, frames } = workload;
  const monitor = await Monitor.load(compile(pool));
  const expected = monitor.engine().run(frames).rules;
  const baseline = straightLineJavaScript(pool);
  assert.deepEqual(baseline(frames), expected, "the JavaScript baseline gives other verdicts");
  const { run, step, javaScript } = await frameCosts(workload, { javaScript: () => baseline(frames) }, 300);
  report(`${name}: engine.run`, run, "ns a frame");
  report("engine.step", step, "ns a frame");
  report("straight-line JavaScript", javaScript, "ns a frame");
  report("engine.run against straight-line JavaScript", run / javaScript, "times the time", { atMost: 0.33 });
  if (!hasCopilot()) return skip("Copilot", "install ghc, libghc-copilot-dev and libghc-copilot-c99-dev");
  // A race of its own: starting Copilot's process makes each page of this one fault again, which costs `run` a tenth.
  const copilot = buildCopilot(workload);
  const beside = await frameCosts(workload, { copilot: () => copilot.time() }, 300);
  assert.deepEqual(copilot.rules, expected, "Copilot gives other verdicts");
  report("Copilot", copilot.frameNs, "ns a frame");
  report("engine.run against Copilot", copilot.frameNs / beside.run, "times as fast", { atLeast: 5 });
  report("engine.step against Copilot", copilot.frameNs / beside.step, "times as fast", { atLeast: 2.2 });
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
  const [short, long, longest] = [29, 2000, 1_000_000].map(
    (bound) => jobsFor(madeUpWorkload(32, 14, mixedPast(bound))).run,
  );
  const times = await race({ short, long, longest }, 40);
  report("past bounds of 2,000 frames against 29", times.long / times.short, "times the time");
  report("past bounds of 1,000,000 frames against 2,000", times.longest / times.long, "times the time", {
    atMost: 1.1,
  });
}

function windows(frames: number): Shape {
  return (atom) => ["alarm", `window[${frames}] (${atom()} until ${atom()})`];
}

const OTHER_SHAPES: Record<string, Shape> = {
  previously: (atom) => ["alarm", `${atom()} && previously ${atom()}`],
  "a lower bound": (atom, rule) => ["alarm", `${atom()} since[${1 + rule},40] ${atom()}`],
  count: (atom, rule) => ["alarm", `count[0,${20 + rule}] ${atom()} >= 5`],
  "a deadline": (atom) => ["require", `always (${atom()} -> eventually[0,20] ${atom()})`],
  "a window of 30": windows(30),
  "a window of 1,024": windows(1024),
  "a deadline in a window of 1,024": (atom) => [
    "alarm",
    `window[1024] always (${atom()} -> eventually[0,20] ${atom()})`,
  ],
  "a bounded until in a window of 1,024": (atom) => [
    "alarm",
    `window[1024] always (${atom()} -> ${atom()} until[0,40] ${atom()})`,
  ],
  "a bound under an until": (atom) => ["alarm", `window[1024] (${atom()} until always[0,20] ${atom()})`],
  "a bound under two unbounded operators": (atom) => [
    "alarm",
    `window[1024] always (${atom()} -> eventually always[0,20] ${atom()})`,
  ],
  "nested bounds in a window": (atom) => [
    "alarm",
    `window[1024] always (${atom()} -> eventually[0,20] always[0,5] ${atom()})`,
  ],
  "a bound over an unbounded operator": (atom) => [
    "alarm",
    `window[1024] always (${atom()} -> eventually[0,20] (${atom()} && eventually ${atom()}))`,
  ],
};

async function otherOperators(): Promise<void> {
  const usual = madeUpWorkload(32, 14);
  const width = usual.pool.signals.length;
  const deadSensor = { ...usual, frames: usual.frames.map((value, at) => (at % width ? value : Number.NaN)) };
  const others = Object.entries(OTHER_SHAPES).map(([name, shape]) => [name, madeUpWorkload(32, 14, shape)] as const);
  for (const [name, workload] of [...others, ["a dead sensor", deadSensor] as const]) {
    const times = await race({ usual: jobsFor(usual).run, other: jobsFor(workload).run }, 20);
    const target = { atMost: workload === deadSensor ? 2 : 10 };
    report(`32 rules with ${name}, against the usual`, times.other / times.usual, "times the time", target);
  }
}

export async function run(): Promise<void> {
  report("WASM module", statSync(join(ROOT, "dist/assembly/monitor.wasm")).size / 1024, "KiB", { atMost: 16 });
  await againstPeers();
  await growingPools();
  await growingBounds();
  await otherOperators();
}
