/** Learning what is normal, with its check on later time: against LightGBM, and as the signals grow. */
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { compile } from "../../trainer/compiler/compile.ts";
import type { Fleet } from "../../trainer/data/fleet.ts";
import { goalOf } from "../../trainer/evaluation/params.ts";
import { learnFleet } from "../../trainer/learn/warmup.ts";
import { makeFleet } from "../../trainer/simulation/fleet.ts";
import { race, report, skip } from "../support/measure.ts";
import { before, readEngine } from "../support/normal/engine.ts";
import { sharedPath } from "../support/shared.ts";

const CUT = "2018-03-01";
/** Prints the seconds that the residual models and their held-out limits take, without reading the file. */
const THEIRS = `
import time, pandas, baselines_normal as b
known = [trip for trip in b.TRIPS if trip.index[0] < pandas.Timestamp("${CUT}")]
began = time.perf_counter()
b.residual_limits(b.boosted)(known)
print(time.perf_counter() - began)`;

function jobFor(fleet: Fleet): () => unknown {
  return () => compile(learnFleet(fleet, goalOf({ lead: 0 })).pool);
}

export async function run(): Promise<void> {
  const jobOf = (signals: number) => jobFor(makeFleet({ healthy: true, units: 1, lifeFrames: 2000, signals }));
  const times = await race({ narrow: jobOf(200), wide: jobOf(2000) }, 1);
  report("2,000 healthy frames of 200 signals", times.narrow / 1e9, "s");
  report("ten times the signals", times.wide / times.narrow, "x that", { atMost: 100 });

  const what = "the real engine's 165,000 rows";
  const python = ["python3", "python"].find((name) => spawnSync(name, ["-c", "import lightgbm"]).status === 0);
  if (!existsSync(sharedPath("baselines_normal.py"))) return skip(what, "there is no ../shared");
  if (!python) return skip(what, "no Python on PATH has lightgbm");
  const { ours } = await race({ ours: jobFor(before(await readEngine(), CUT)) }, 1);
  const theirs = Number(execFileSync(python, ["-B", "-c", THEIRS], { cwd: sharedPath(""), encoding: "utf8" }));
  report(what, ours / 1e9 / theirs, "x LightGBM's residual models", { atMost: 0.5 });
}
