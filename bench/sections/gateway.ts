/** The gateway as a whole process, with a learned monitor on a made-up fleet. */
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { quantile } from "../../core/statistics.ts";
import { ask } from "../../host/control/socket.ts";
import type { Status } from "../../host/health/status.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import { compile } from "../../trainer/compiler/compile.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { type Cable, layCable, type NodeProcess, startBareNode, startHost } from "../gateway/processes.ts";
import { report, skip } from "../support/measure.ts";
import { ROOT } from "../support/shared.ts";

const SERIAL_FRAMES = 200_000;
const LONG_RUN_FRAMES = 10_000_000;
const BLOCK_FRAMES = 10_000;
const ENGINES = 1000;
const PAGE_ENGINES = 10;
const PAGE_LOADS = 300;
const LATENCY_SAMPLES = 2000;

interface Rig {
  readonly folder: string;
  readonly monitor: string;
  readonly cable: Cable;
  readonly header: string;
  /** Each life's rows, without the unit and the failed flag. */
  readonly lives: readonly (readonly string[])[];
}

export async function run(): Promise<void> {
  if (process.platform !== "linux" || spawnSync("socat", ["-V"]).error)
    return skip("gateway", "it needs Linux and socat");
  const folder = mkdtempSync(join(tmpdir(), "forewarn-"));
  const inMemory = mkdtempSync("/dev/shm/forewarn-");
  const cable = await layCable(folder);
  try {
    const rig = { folder, cable, ...trainOnMadeUpFleet(folder) };
    await startUp(rig);
    await memoryOnSerial(rig);
    await memoryWithPage(rig);
    await latency(rig, "through socat and a pipe", []);
    await latency(rig, "journalled on a RAM disk", ["--state", inMemory]);
    await manyEngines(rig);
    await longRun(rig);
  } finally {
    cable.cut();
    for (const path of [folder, inMemory]) rmSync(path, { recursive: true });
  }
}

function trainOnMadeUpFleet(folder: string): Pick<Rig, "monitor" | "header" | "lives"> {
  const [data, monitor] = [join(folder, "fleet.csv"), join(folder, "engine.fwm")];
  const forewarn = (...args: string[]) => spawnSync(process.execPath, [join(ROOT, "dist/trainer/main.js"), ...args]);
  forewarn("simulate", "--seizures", "0", "--out", data);
  forewarn("train", data, "--lead", "30", "--out", monitor);
  const [header, ...rows] = readFileSync(data, "utf8").trimEnd().split("\n");
  const lives: string[][] = [[]];
  for (const row of rows) {
    lives[lives.length - 1].push(row.slice(row.indexOf(",") + 1, row.lastIndexOf(",")));
    if (row.endsWith(",1")) lives.push([]);
  }
  return { monitor, header, lives: lives.slice(0, -1) };
}

/** One engine whose readings stay young, as a real one's mostly are, while its cycles go on after `past`. */
function steadyRows({ lives }: Rig, count: number, past = 0): string {
  const readings = lives[0].slice(0, 50).map((row) => row.slice(row.indexOf(",") + 1));
  return Array.from({ length: count }, (_, row) => `1,${past + row + 1},${readings[row % 50]},0\n`).join("");
}

/** The flags of a service with all that it keeps on disk, and the state folder that they name. */
function service({ folder, monitor }: Rig, source: object, settings = {}): { args: string[]; state: string } {
  const state = mkdtempSync(join(folder, "state-"));
  writeFileSync(
    `${state}.json`,
    JSON.stringify({ monitor, state, sources: [source], recorderMegabytes: 64, ...settings }),
  );
  return { args: ["--config", `${state}.json`], state };
}

async function statusAfter(state: string, frames: number): Promise<Status> {
  for (;;) {
    const status = (await ask(state, { command: "status" }))?.result as Status;
    if (status.sources[0].frames >= frames) return status;
    await sleep(50);
  }
}

async function startUp(rig: Rig): Promise<void> {
  const { args } = service(rig, { serial: rig.cable.port });
  const starts = [
    startBareNode,
    () => startHost(["--monitor", rig.monitor, "--serial", rig.cable.port]),
    () => startHost(args),
  ];
  const bestMs = starts.map(() => Number.POSITIVE_INFINITY);
  for (let round = 0; round < 12; round++) {
    for (const [which, start] of starts.entries()) {
      const began = performance.now();
      const started = await start();
      bestMs[which] = Math.min(bestMs[which], performance.now() - began);
      await started.stop();
    }
  }
  report("Ready on a serial port, against bare Node's start", bestMs[1] / bestMs[0], "x", { atMost: 3 });
  report("  with a config file and a state folder", bestMs[2] / bestMs[0], "x", { atMost: 3 });
}

async function memoryOnSerial(rig: Rig): Promise<void> {
  const bare = await startBareNode();
  const { args, state } = service(rig, { serial: rig.cable.port });
  const host = await startHost(args);
  await writeFile(rig.cable.device, `${rig.header}\n${steadyRows(rig, SERIAL_FRAMES)}`);
  const { recorderBytes } = await statusAfter(state, SERIAL_FRAMES);
  const ratio = host.residentMegabytes / bare.residentMegabytes;
  report("RSS on a serial feed, with config and state, against bare Node", ratio, "x", { atMost: 1.6 });
  report("Recorded for each frame of 13 signals", recorderBytes / SERIAL_FRAMES, "bytes");
  await Promise.all([bare.stop(), host.stop()]);
}

/** A fleet of which every engine is in alarm, and a page that has been open for a quarter of an hour. */
async function memoryWithPage(rig: Rig): Promise<void> {
  const bare = await startBareNode();
  const { args, state } = service(rig, { serial: rig.cable.port }, { http: { port: 0 } });
  const host = await startHost(args);
  const rows = rig.lives.slice(0, PAGE_ENGINES).flatMap((life, unit) => life.map((row) => `${unit},${row},0\n`));
  await writeFile(rig.cable.device, `${rig.header}\n${rows.join("")}`);
  await statusAfter(state, rows.length);
  for (let load = 0; load < PAGE_LOADS; load++) await (await fetch(/http:\S+/.exec(host.log)?.[0] ?? "")).text();
  report("  with the status page open", host.residentMegabytes / bare.residentMegabytes, "x", { atMost: 1.6 });
  await Promise.all([bare.stop(), host.stop()]);
}

/** The monitor gains a rule that each sample's last line fires. That line also ends the life, and so the latch. */
async function latency({ folder, monitor, cable, header, lives }: Rig, what: string, flags: string[]): Promise<void> {
  const probed = join(folder, "probed.fwm");
  const { text } = Monitor.loadSync(readFileSync(monitor)).description;
  writeFileSync(probed, compile(parsePool(`${text}\nalarm probe: load > 500`)));
  const host = await startHost(["--monitor", probed, "--serial", cable.port, ...flags]);
  const device = openSync(cable.device, constants.O_WRONLY | constants.O_NOCTTY);
  writeSync(device, `${header}\n`);
  const [calm] = lives[0];
  const overloaded = calm.replace(/,[^,]*/, ",999");
  const samplesMs: number[] = [];
  // Otherwise the pauses in which this process compiles its own loop are timed as the host's.
  setFlagsFromString("--no-opt");
  for (let sample = 0; sample < LATENCY_SAMPLES; sample++) {
    writeSync(device, `1,${calm},0\n1,${overloaded},1`);
    await sleep(1);
    const told = host.printed('"probe"');
    const began = performance.now();
    writeSync(device, "\n");
    await told;
    samplesMs.push(performance.now() - began);
  }
  setFlagsFromString("--opt");
  closeSync(device);
  await host.stop();
  samplesMs.sort((a, b) => a - b);
  report(`Last byte to alarm, ${what}: median`, quantile(samplesMs, 0.5), "ms");
  report("  99th percentile", quantile(samplesMs, 0.99), "ms", { atMost: 2 });
}

async function manyEngines(rig: Rig): Promise<void> {
  const { args, state } = service(rig, { input: "-" });
  const host = await startHost(args);
  const before = { megabytes: host.residentMegabytes, seconds: host.cpuSeconds };
  host.child.stdin.write(`${rig.header}\n`);
  const rounds = 20;
  for (let round = 0; round < rounds; round++) {
    const rows = Array.from(
      { length: ENGINES },
      (_, unit) => `${unit},${rig.lives[unit % rig.lives.length][round]},0\n`,
    );
    host.child.stdin.write(rows.join(""));
    // Longer than the recorder's flush, so that each round is written as it would be at one a second.
    await sleep(250);
  }
  const share = (host.cpuSeconds - before.seconds) / rounds;
  const kilobytes = ((host.residentMegabytes - before.megabytes) * 1024) / ENGINES;
  const { engines } = await statusAfter(state, rounds * ENGINES);
  report("Engines watched and recorded by one host", engines.length, "", { atLeast: ENGINES });
  report("  share of a core, at a frame a second each", 100 * share, "%");
  report("  RSS for each", kilobytes, "KiB");
  await host.stop();
}

async function longRun(rig: Rig): Promise<void> {
  const { args, state } = service(rig, { input: "-" });
  const host = await startHost(args);
  host.child.stdin.write(`${rig.header}\n`);
  const feed = feeder(host, rig);
  await statusAfter(state, await feed(LONG_RUN_FRAMES / 5));
  const early = host.residentMegabytes;
  await statusAfter(state, await feed(LONG_RUN_FRAMES));
  report("RSS after 10 million frames, against that after 2 million", host.residentMegabytes / early, "x", {
    atMost: 1.1,
  });
  await host.stop();
}

/** Gives a function that sends blocks until so many frames have gone in all. */
function feeder({ child }: NodeProcess, rig: Rig): (frames: number) => Promise<number> {
  let sent = 0;
  return async (frames) => {
    for (; sent < frames; sent += BLOCK_FRAMES) {
      if (!child.stdin.write(steadyRows(rig, BLOCK_FRAMES, sent))) await once(child.stdin, "drain");
    }
    return sent;
  };
}
