/** Learning from healthy data alone. Everything is causal, and frames are scored one by one, with no point adjustment. */
import { readdirSync, readFileSync } from "node:fs";
import { mean } from "../../core/statistics.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import { compile } from "../../trainer/compiler/compile.ts";
import type { Fleet, Life } from "../../trainer/data/fleet.ts";
import { goalOf } from "../../trainer/evaluation/params.ts";
import type { Goal } from "../../trainer/learn/goal/goal.ts";
import { learnFleet } from "../../trainer/learn/warmup.ts";
import { firstAlarms } from "../../trainer/scoring/leads.ts";
import { gradeOf } from "../../trainer/scoring/summary.ts";
import { before, readEngine, scoreTrips } from "../support/normal/engine.ts";
import { alarmsIn, firing, framesAt } from "../support/normal/lives.ts";
import { dataPath } from "../support/shared.ts";
import { ablation, figure, heading, readShared, row } from "../support/table.ts";

const TEP_ONSET = 160;
/** No method tells these from normal running. */
const TEP_UNSEEN = ["3", "9", "15"];
const SKAB_TRAINING_FRAMES = 400;
const HOUR_MS = 3_600_000;

function goalFor(lead: number): Goal {
  return { ...goalOf({ lead }), settings: ablation };
}

function monitorOf(fleet: Fleet, lead = 0): Monitor {
  const lives = fleet.lives.map((life): Life => ({ ...life, ending: lead > 0 ? "failed" : "open" }));
  return Monitor.loadSync(compile(learnFleet({ ...fleet, lives }, goalFor(lead)).pool));
}

function percent(flags: readonly boolean[]): number {
  return 100 * mean(flags.map(Number));
}

export async function engine(): Promise<void> {
  const fleet = await readEngine();
  heading("Real engine, trained before", "Healthy trips that alarm", "Faults found, %", "Named in the first two, %");
  for (const [date, mostAlarmed, leastFound] of [
    ["2018-03-01", 1, 80],
    ["2018-01-01", 2, 55],
  ] as const) {
    const { trips, alarmed, faults, named } = scoreTrips(monitorOf(before(fleet, date)), fleet, date);
    row(
      date,
      `${figure(alarmed, { atMost: mostAlarmed }, 0)} of ${trips}`,
      figure((100 * named.length) / faults, { atLeast: leastFound }, 0),
      figure(percent(named), { atLeast: 90 }, 0),
    );
  }
}

export async function tep(): Promise<void> {
  const monitor = monitorOf(await readShared("tep/healthy.csv.gz"));
  const faults = await readShared("tep/faults.csv.gz");
  const runs = faults.lives.map((life) => ({ fault: life.unit, alarms: firing(monitor, faults, life) }));
  const faulty = runs.flatMap(({ fault, alarms }) => (TEP_UNSEEN.includes(fault) ? [] : alarms.slice(TEP_ONSET)));
  const healthy = runs.flatMap(({ alarms }) => alarms.slice(0, TEP_ONSET));
  heading("Tennessee Eastman", "Faulty frames found, %", "False, %");
  row(
    "Without faults 3, 9 and 15",
    figure(percent(faulty), { atLeast: 95.5 }),
    figure(percent(healthy), { atMost: 0.5 }, 2),
  );
}

export async function skab(): Promise<void> {
  const [faulty, healthy]: boolean[][] = [[], []];
  for (const folder of ["valve1", "valve2", "other"]) {
    for (const file of readdirSync(dataPath(`skab/${folder}`))) {
      const path = `skab/${folder}/${file}`;
      const fleet = await readShared(path, { ignore: ["anomaly", "changepoint"] });
      const known = framesAt(fleet.lives[0], [...Array(SKAB_TRAINING_FRAMES).keys()]);
      const alarms = firing(monitorOf({ ...fleet, lives: [known] }), fleet, fleet.lives[0]);
      for (const [frame, isFaulty] of labelsOf(path).entries()) {
        if (frame >= SKAB_TRAINING_FRAMES) (isFaulty ? faulty : healthy).push(alarms[frame]);
      }
    }
  }
  const [hits, falseAlarms] = [faulty, healthy].map((alarms) => alarms.filter(Boolean).length);
  heading("SKAB", "F1", "False, %");
  const f1 = (2 * hits) / (hits + falseAlarms + faulty.length);
  row("Each file's first 400 rows", figure(f1, { atLeast: 0.82 }, 3), figure(percent(healthy), { atMost: 13.5 }));
}

function labelsOf(path: string): boolean[] {
  const [header, ...rows] = readFileSync(dataPath(path), "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(";"));
  return rows.map((cells) => Number(cells[header.indexOf("anomaly")]) > 0);
}

export async function ims(): Promise<void> {
  const [second, third] = await Promise.all(
    ["2nd", "3rd"].map((test) => readShared(`ims/${test}_test_resmaple_10minutes.csv`)),
  );
  const [life] = third.lives;
  const times = life.times as Float64Array;
  heading("IMS, 2nd test to 3rd", "First alarm, % of the run", "Bearing 3 named, hours before the end");
  for (const [name, lead] of [
    ["As a healthy history", 0],
    ["As a failure, lead 12 h", 72],
  ] as const) {
    const alarms = alarmsIn(monitorOf(second, lead), third, life);
    const named = alarms.find(({ blamed }) => blamed[0] === "Bearing 3")?.frame ?? life.frameCount;
    const hours = (times[life.frameCount - 1] - times[named - 1]) / HOUR_MS;
    row(name, figure((100 * alarms[0]?.frame) / life.frameCount, { atLeast: 80 }, 0), figure(hours, { atLeast: 6 }));
  }
}

/** FD003's engines fail as FD001's do, or in a way that FD001 never shows. */
export async function unseenFailures(): Promise<void> {
  const [known, mixed] = await Promise.all(
    ["FD001", "FD003"].map((set) => readShared(`cmapss/train_${set}.txt`, { runToFailure: true })),
  );
  const goal = goalFor(30);
  const { pool } = learnFleet(known, goal);
  const [alone, withNet] = [pool.rules.filter(({ part }) => part !== "normal"), pool.rules].map((rules) =>
    firstAlarms(Monitor.loadSync(compile({ ...pool, rules })), mixed),
  );
  const warned = withNet.filter(({ frameCount, alarmFrame = frameCount }) => frameCount - alarmFrame >= 10);
  const familiar = [...mixed.lives.keys()].filter((life) => failsAsFd001(mixed, mixed.lives[life]));
  const [without, within] = [alone, withNet].map(
    (outcomes) => familiar.filter((life) => gradeOf(outcomes[life], goal) === "on time").length,
  );
  heading("FD001's monitor on FD003", "Warned 10 frames ahead", "Known kind: on time", "Without the net");
  row(
    "100 engines",
    figure(warned.length, { atLeast: 98 }, 0),
    `${figure(within, { atLeast: without }, 0)} of ${familiar.length}`,
    without,
  );
}

/** A worn compressor lowers its outlet pressure, s7. A worn fan raises it. */
function failsAsFd001({ signals }: Fleet, { frames }: Life): boolean {
  const slot = signals.findIndex(({ name }) => name === "s7");
  return frames[frames.length - signals.length + slot] < frames[slot];
}
