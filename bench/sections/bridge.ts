/** From bytes to verdicts on a CAN bus, against tools that only read the same bytes. */
import { spawnSync } from "node:child_process";
import { closeSync, constants, existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Monitor } from "../../host/runtime/monitor.ts";
import { layCable, startHost } from "../gateway/processes.ts";
import { forewarn, watch } from "../gateway/watching.ts";
import { race, report, skip } from "../support/measure.ts";
import { sharedPath } from "../support/shared.ts";

const LOG_FRAMES = 450_000;
/** An extended frame of eight bytes is at least 131 bits long. */
const SATURATED_FRAMES_PER_SECOND = Math.ceil(1e6 / 131);
const SATURATION_SECONDS = 6;
const WARM_UP_SECONDS = 3;

const CAN_RULES = `
alarm hot: historically[0,4] (CoolantTemp > 104) && OilTemp > 120
alarm oil: EngineSpeed > 600 && once[0,10] (OilPressure < 100)
alarm supply: BoostPressure > 400 || FuelRate > 200 || BatteryVoltage < 20
`;

const PYTHON_CAN = `
import can, sys, time
def read():
    began = time.perf_counter()
    for _ in can.CanutilsLogReader(sys.argv[1]): pass
    return time.perf_counter() - began
print(min(read() for _ in range(3)) * 1e9)`;

export async function run(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "forewarn-"));
  try {
    const monitor = join(folder, "can.fwm");
    writeFileSync(join(folder, "can.rules"), CAN_RULES);
    forewarn("compile", join(folder, "can.rules"), "--out", monitor);
    await candumpLogs(folder, monitor);
    await saturatedBus(folder, monitor);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Every frame of it is one that the monitor wants, which is the worst case. */
function madeUpTraffic(protocol: string): Buffer {
  return forewarn("simulate", "--units", "4", "--life-frames", "2000", "--protocol", protocol, "--interval", "10ms");
}

/** The log again and again, each time later. */
function lengthened(log: string): string {
  const lines = log.trimEnd().split("\n");
  const secondsOf = (line: string) => Number(line.slice(1, line.indexOf(")")));
  const span = Math.ceil(secondsOf(lines[lines.length - 1]) - secondsOf(lines[0]));
  return Array.from({ length: LOG_FRAMES }, (_, index) => {
    const line = lines[index % lines.length];
    const seconds = 1.6e9 + secondsOf(line) - secondsOf(lines[0]) + span * Math.floor(index / lines.length);
    return `(${seconds.toFixed(6)}${line.slice(line.indexOf(")"))}\n`;
  }).join("");
}

async function candumpLogs(folder: string, monitorFile: string): Promise<void> {
  const monitor = Monitor.loadSync(readFileSync(monitorFile));
  const real = sharedPath("data/can/logs/css-j1939-idle.log");
  const logs = new Map([["made up, every frame wanted", String(madeUpTraffic("candump"))]]);
  if (existsSync(real)) logs.set("an idling engine", readFileSync(real, "latin1"));
  for (const [name, log] of logs) {
    const input = join(folder, "bus.log");
    writeFileSync(input, lengthened(log));
    const { ours } = await race({ ours: () => watch({ input, protocol: "candump", periodMs: 1000 }, monitor) }, 8);
    const theirs = Number(String(spawnSync("/usr/bin/python3", ["-c", PYTHON_CAN, input]).stdout));
    report(`candump log to verdicts (${name})`, (LOG_FRAMES * 1e9) / ours, "frames/s");
    if (theirs > 0) report("  against python-can only reading it", theirs / ours, "x", { atLeast: 10 });
    else skip("  python-can", "it is not installed");
  }
}

/** An adapter hands over its frames every millisecond, as USB does. */
async function saturatedBus(folder: string, monitor: string): Promise<void> {
  if (process.platform !== "linux" || spawnSync("socat", ["-V"]).error)
    return skip("SLCAN", "it needs Linux and socat");
  const records = String(madeUpTraffic("slcan")).split(/(?<=\r)/);
  const cable = await layCable(folder);
  const host = await startHost(["--monitor", monitor, "--serial", cable.port, "--protocol", "slcan", "--period", "1s"]);
  const device = openSync(cable.device, constants.O_WRONLY | constants.O_NOCTTY);
  const saturate = async (seconds: number) => {
    const began = performance.now();
    for (let sent = 0; sent < seconds * SATURATED_FRAMES_PER_SECOND; await sleep(1)) {
      let text = "";
      const due = ((performance.now() - began) / 1000) * SATURATED_FRAMES_PER_SECOND;
      while (sent < due) text += records[sent++ % records.length];
      writeFileSync(device, text);
    }
  };
  await saturate(WARM_UP_SECONDS);
  const before = host.cpuSeconds;
  await saturate(SATURATION_SECONDS);
  const share = (100 * (host.cpuSeconds - before)) / SATURATION_SECONDS;
  report("A saturated 1 Mbit/s bus over SLCAN: the host's share of a core", share, "%", { atMost: 5 });
  closeSync(device);
  await host.stop();
  cable.cut();
}
