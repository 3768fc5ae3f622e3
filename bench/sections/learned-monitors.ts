/** The speed and size of the monitors that training makes, with their channels, for one engine and for many. */
import { existsSync } from "node:fs";
import { Monitor } from "../../host/runtime/monitor.ts";
import { Watch } from "../../host/runtime/watch.ts";
import { compile } from "../../trainer/compiler/compile.ts";
import { type Fleet, fleetOf } from "../../trainer/data/fleet.ts";
import { readFleet } from "../../trainer/data/lives/read.ts";
import type { Goal } from "../../trainer/learn/goal/goal.ts";
import { learnPaper } from "../../trainer/learn/paper/warmup.ts";
import { learnFleet } from "../../trainer/learn/warmup.ts";
import { measurePool } from "../../trainer/logic/syntax/measure.ts";
import type { Pool } from "../../trainer/logic/syntax/syntax.ts";
import { makeFleet } from "../../trainer/simulation/fleet.ts";
import { frameCosts, framesOf, jobsFor } from "../monitor/jobs.ts";
import { endToEnd, type Workload } from "../monitor/workload.ts";
import { race, report } from "../support/measure.ts";
import { sharedPath } from "../support/shared.ts";

const GOAL: Goal = { lead: 30, horizon: 60, falseAlarms: 0.01, maxFormulas: 32, seed: 1 };

async function fleets(): Promise<[name: string, fleet: Fleet][]> {
  const found: [string, Fleet][] = [];
  for (const name of ["FD001", "FD002"]) {
    const path = sharedPath(`data/cmapss/train_${name}.txt`);
    if (existsSync(path)) found.push([name, (await readFleet([path], {})).fleet]);
  }
  return [...found, ["a made-up fleet", makeFleet({ units: 100 })]];
}

function workloadOf(name: string, pool: Pool, fleet: Fleet): Workload {
  return { name, pool, frames: endToEnd(pool, fleet) };
}

/** A pool with components, on the first machines' frames. */
async function plant(): Promise<Workload[]> {
  const file = (name: string) => sharedPath(`data/azure/PdM_${name}.csv`);
  if (!existsSync(file("errors"))) return [];
  const logs = { failures: file("failures"), repairs: file("maint"), component: ["failure", "comp"] };
  const { fleet } = await readFleet([file("errors"), file("machines")], { ...logs, period: "1h" });
  const { pool } = learnFleet(fleet, { ...GOAL, lead: 24, horizon: 48 });
  return [workloadOf("Azure's four components", pool, { ...fleet, lives: fleetOf(fleet).lives.slice(0, 2) })];
}

function watchJob({ pool, frames }: Workload): () => void {
  const watch = new Watch(Monitor.loadSync(compile(pool)), "1", () => {});
  const each = framesOf({ pool, frames });
  return () => {
    for (const frame of each) watch.step(frame);
  };
}

export async function run(): Promise<void> {
  const all = await fleets();
  const workloads = all.map(([name, fleet]) => workloadOf(name, learnFleet(fleet, GOAL).pool, fleet));
  for (const workload of [...workloads, ...(await plant())]) {
    const costs = await frameCosts(workload, { watch: watchJob(workload) }, 60);
    const { tableBytes, stateBytes } = Monitor.loadSync(compile(workload.pool));
    report(`the default pool for ${workload.name}: engine.run`, costs.run, "ns a frame");
    report("engine.step", costs.step, "ns a frame");
    report("watch.step, with events and their accounts", costs.watch, "ns a frame");
    report("table", tableBytes / 1024, "KiB");
    report("state", stateBytes / 1024, "KiB an engine");
  }

  const times = await race({ one: jobsFor(workloads[0]).step, many: jobsFor(workloads[0], 10_000).step }, 30);
  report("engine.step on 10,000 engines in turn, against one", times.many / times.one, "times the time");

  const [name, fleet] = all[0];
  const { pool } = learnPaper(fleet, { ...GOAL, lead: 140, horizon: 280 });
  const costs = await frameCosts(workloadOf(name, pool, fleet), {}, 10);
  report(`the paper's pool for ${name}, ${measurePool(pool).formulas} formulas: engine.run`, costs.run, "ns a frame");
  report("engine.step", costs.step, "ns a frame");
}
