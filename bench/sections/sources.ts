/** The gateway on each kind of source, against lines on a serial port; and each form of CAN log, against candump's. */
import { spawn, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Monitor } from "../../host/runtime/monitor.ts";
import { freePort } from "../free-port.ts";
import { layCable, NodeProcess } from "../gateway/processes.ts";
import { forewarn, watch } from "../gateway/watching.ts";
import { race, report, skip } from "../support/measure.ts";
import { ROOT } from "../support/shared.ts";

const ROWS = 5000;
const LOG_FRAMES = 100_000;
/** Only the last row has a fuel rate, so the alarm shows that the source was read to its end. */
const RULE = "alarm last: FuelRate > 0 && EngineSpeed > 0 && CoolantTemp > 0";
const MAP = "name,address\nEngineSpeed,0\nCoolantTemp,1\nFuelRate,2\n";

interface Rig {
  readonly folder: string;
  readonly monitor: string;
  readonly data: string;
}

export async function run(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "forewarn-"));
  try {
    const [rules, monitor, data] = ["last.rules", "last.fwm", "rows.csv"].map((name) => join(folder, name));
    writeFileSync(rules, RULE);
    forewarn("compile", rules, "--out", monitor);
    const rows = Array.from(
      { length: ROWS },
      (_, row) => `${1500 + (row % 7)},${80 + (row % 5)},${row === ROWS - 1 ? 99 : 0}`,
    );
    writeFileSync(data, ["EngineSpeed,CoolantTemp,FuelRate", ...rows, ""].join("\n"));
    await logs({ folder, monitor, data });
    await liveSources({ folder, monitor, data });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The host's memory, and its CPU time from being ready until it has read all that `simulate` plays at 1,000 rows/s. */
async function measure({ monitor, data }: Rig, hostFlags: string[], deviceFlags: string[]) {
  const host = new NodeProcess([join(ROOT, "dist/host/main.js"), "run", "--monitor", monitor, ...hostFlags]);
  // Ready; or blind, until a device listens.
  await host.printed('"event"');
  const alarm = host.printed('"alarm"');
  await sleep(1000);
  const before = host.cpuSeconds;
  const device = new NodeProcess([join(ROOT, "dist/trainer/main.js"), "simulate", data, ...deviceFlags]);
  await alarm;
  const cost = { megabytes: host.residentMegabytes, cpuSeconds: host.cpuSeconds - before };
  await Promise.all([host.stop(), device.stop()]);
  return cost;
}

async function liveSources(rig: Rig): Promise<void> {
  if (process.platform !== "linux" || ["socat", "mosquitto"].some((peer) => spawnSync(peer, ["-h"]).error))
    return skip("live sources", "they need Linux, socat and mosquitto");
  const map = join(rig.folder, "map.csv");
  writeFileSync(map, MAP);
  const [cable, brokerPort] = await Promise.all([layCable(rig.folder), freePort()]);
  const broker = spawn("mosquitto", ["-p", String(brokerPort)], { stdio: "ignore" });
  const tcp = ["--tcp", `127.0.0.1:${await freePort()}`];
  const mqtt = ["--mqtt", `mqtt://127.0.0.1:${brokerPort}`, "--topic"];
  const [paced, gathered, polled] = [
    ["--interval", "1ms"],
    ["--period", "100ms"],
    ["--poll", "1ms"],
  ];
  // The flags of both ends, of the host, and of the device.
  const sources: Record<string, string[][]> = {
    "lines over TCP": [tcp, [], paced],
    "SLCAN over TCP": [[...tcp, "--protocol", "slcan"], gathered, paced],
    "Modbus TCP": [[...tcp, "--registers", map], polled, []],
    "Modbus RTU over TCP": [[...tcp, "--registers", map, "--rtu"], polled, []],
    "MQTT, an object a row": [[...mqtt, "plant/{unit}"], [], paced],
    "MQTT, a topic a signal": [[...mqtt, "plant/{unit}/{signal}"], gathered, paced],
  };
  try {
    const serial = await measure(rig, ["--serial", cable.port], ["--serial", cable.device, ...paced]);
    report("Lines on a serial port: memory", serial.megabytes, "MB");
    report("  CPU time a row, at 1,000 rows/s", (serial.cpuSeconds * 1e6) / ROWS, "us");
    for (const [name, [both, host, device]] of Object.entries(sources)) {
      const { megabytes, cpuSeconds } = await measure(rig, [...both, ...host], [...both, ...device]);
      report(`${name}: memory, against serial lines`, megabytes / serial.megabytes, "x");
      report("  CPU time a row, against serial lines", cpuSeconds / serial.cpuSeconds, "x");
    }
  } finally {
    cable.cut();
    broker.kill();
  }
}

const clock = (timeMs: number) => new Date(timeMs).toISOString().slice(11, 23);
const EEC1 = "FF FF 84 48 14 00 F0 84";

/** Each form's header, and its line for a frame at a time. */
const LOG_FORMS: Record<string, [header: string, line: (timeMs: number) => string]> = {
  candump: ["", (timeMs) => `(${(timeMs / 1000).toFixed(6)}) can0 0CF00400#${EEC1.replaceAll(" ", "")}`],
  "PEAK TRC": [
    ";$FILEVERSION=1.1\n;$STARTTIME=45365.4",
    (timeMs) => `${timeMs})  ${timeMs}.0  Rx  0CF00400  8  ${EEC1}`,
  ],
  SavvyCAN: [
    "Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8",
    (timeMs) => `${timeMs}000,0CF00400,true,Rx,0,8,${EEC1.replaceAll(" ", ",")}`,
  ],
  CANedge: [
    "TimestampEpoch;BusChannel;ID;IDE;DLC;DataLength;Dir;EDL;BRS;DataBytes",
    (timeMs) => `${timeMs / 1000};1;CF00400;1;8;8;0;0;0;${EEC1.replaceAll(" ", "")}`,
  ],
  "Yacht Devices": ["", (timeMs) => `${clock(timeMs)} R 0CF00400 ${EEC1}`],
};

const PYTHON_CAN = `
import can, sys, time
began = time.perf_counter()
for _ in can.TRCReader(sys.argv[1]): pass
print((time.perf_counter() - began) * 1e9)`;

async function logs({ folder, monitor: file }: Rig): Promise<void> {
  const monitor = Monitor.loadSync(readFileSync(file));
  const jobs = Object.entries(LOG_FORMS).map(([name, [header, line]]) => {
    const input = join(folder, name);
    writeFileSync(input, [header, ...Array.from({ length: LOG_FRAMES }, (_, at) => line(10 * at))].join("\n"));
    return [name, () => watch({ input, protocol: "candump", periodMs: 1000 }, monitor)] as const;
  });
  const { candump, ...others } = await race(Object.fromEntries(jobs), 5);
  for (const [name, time] of Object.entries(others))
    report(`${name} log to verdicts: time against candump's`, time / candump, "x");
  const theirs = Number(String(spawnSync("/usr/bin/python3", ["-c", PYTHON_CAN, join(folder, "PEAK TRC")]).stdout));
  if (theirs > 0) report("PEAK TRC: speed against python-can only reading it", theirs / others["PEAK TRC"], "x");
  else skip("python-can", "it is not installed");
}
