/** SLCAN and the log forms, against python-can and can-utils. */
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { named, scratchFile } from "../support/feeds.ts";
import { liveFeed, python } from "../support/live-feed.ts";
import { forewarn, forewarnHost, scratchFolder } from "../support/programs.ts";
import { ptyPair, until } from "../support/pty.ts";
import { launchHost } from "../support/running-host.ts";

const SPEEDS = `
def speeds(count):
    for step in range(count):
        data = b"\\xff\\xff\\xff" + (8 * step).to_bytes(2, "little") + b"\\xff\\xff\\xff"
        yield can.Message(timestamp=1e9 + step / 100, arbitration_id=0x0CF00400, data=data, channel="can0")
`;
const counting = (count) => [...Array(count).keys()];

test("python-can's SLCAN frames are all read, and the host opens no adapter that gives no name", async () => {
  const cable = await ptyPair();
  const peer = python(
    `import can, sys, time${SPEEDS}
bus = can.Bus(interface="slcan", channel=sys.argv[1], bitrate=250000, sleep_after_open=0)
print("open")
sys.stdin.readline()
for message in speeds(2000):
    bus.send(message)
bus.send(can.Message(arbitration_id=0x123, is_extended_id=False, is_remote_frame=True, dlc=8))
port = bus.serialPortOrig
port.timeout = 100
commands = port.read_until(b"V\\r")
time.sleep(1)
print(*sorted(set((commands + port.read_all()).decode().split())))`,
    cable.device,
  );
  await until(() => peer.output);
  const source = { serial: cable.gateway, protocol: "slcan", baud: 115_200, periodMs: 1000, silenceMs: 3_600_000 };
  const { feed, readings, links } = await liveFeed(source, named("EngineSpeed"));
  await until(() => links.length > 0);
  peer.child.stdin.write("\n");
  await until(() => feed.status().dropped["remote-frame"]);
  expect(readings.map(([, , speed]) => speed)).toEqual(counting(2000));
  await peer.done;
  expect(peer.output).toBe("open\nC V\n");
});

test("python-can reads what simulate plays", async () => {
  const cable = await ptyPair();
  const peer = python(
    `import can, sys
bus = can.Bus(interface="slcan", channel=sys.argv[1], sleep_after_open=0)
print("open")
for _ in range(2):
    message = bus.recv(60)
    print(hex(message.arbitration_id), message.data.hex())`,
    cable.gateway,
  );
  await until(() => peer.output);
  const data = scratchFile("data.csv", "CoolantTemp (degF),FuelTemp\n212,0\n32,1\n");
  forewarn(["simulate", data, "--serial", cable.device, "--protocol", "slcan", "--interval", "10ms"]);
  await peer.done;
  expect(peer.output).toBe("open\n0x18feee00 8c28ffffffffffff\n0x18feee00 2829ffffffffffff\n");
});

test("logs as python-can and can-utils write them decode alike", async () => {
  const folder = scratchFolder();
  const logs = ["python.log", "python.asc", "utils.asc", "long.txt", "python.trc", "python.csv"].map((name) =>
    join(folder, name),
  );
  const writer = `import can, sys${SPEEDS}
for path in sys.argv[1:]:
    with can.Logger(path) as log:
        for message in speeds(50):
            log(message)`;
  expect(await python(writer, logs[0], logs[1], logs[4], logs[5]).done).toBe(0);
  execFileSync("log2asc", ["-I", logs[0], "-O", logs[2], "can0"]);
  writeFileSync(logs[3], execFileSync("log2long", { input: readFileSync(logs[0]) }));
  for (const log of logs) {
    const { stdout, stderr } = forewarnHost(["decode", log, "--signals", "EngineSpeed"]);
    const rows = stdout.trim().split("\n").slice(1);
    expect([stderr, ...rows.map((row) => Number(row.split(",")[3]))], log).toEqual(["", ...counting(50)]);
  }
});

test("a PEAK trace is read as python-can reads it", async () => {
  const lines = counting(20).map((step) => `${step + 1})  ${10.5 * step}  Rx  0CF00400  5  FF FF FF 00 ${step + 10}`);
  const trace = scratchFile("bus.trc", [";$FILEVERSION=1.1", ";$STARTTIME=25569", ...lines, ""].join("\r\n"));
  const reader = python(
    `import can, sys
for message in can.TRCReader(sys.argv[1]):
    print(f"{message.timestamp:g},EngineSpeed,{int.from_bytes(message.data[3:5], 'little') // 8}")`,
    trace,
  );
  await reader.done;
  const { stdout } = forewarnHost(["decode", trace, "--signals", "EngineSpeed"]);
  expect(stdout.match(/[\d.]+,EngineSpeed,\d+/g)).toEqual(reader.output.trim().split("\n"));
});

test("a BLF log converts as its refusal says", async () => {
  const [blf, log] = ["bus.blf", "bus.log"].map((name) => join(scratchFolder(), name));
  await python(`import can, sys${SPEEDS}\nwith can.Logger(sys.argv[1]) as log:\n    log(list(speeds(8))[7])`, blf).done;
  expect(forewarnHost(["decode", blf]).stderr).toContain("python3 -m can.logconvert");
  execFileSync("/usr/bin/python3", ["-m", "can.logconvert", blf, log]);
  expect(forewarnHost(["decode", log]).stdout).toContain("EngineSpeed,7,ok");
});

/** Stand-ins for candump and ip, since a machine without CAN sockets can only make the real ones fail. */
async function socketCan(modes, settings = {}) {
  const folder = scratchFolder();
  const install = (name, script) => writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  install("candump", 'echo "(1.0) can0 0CF00400#FFFFFF401F"; printf "(1.0) can0 0CF"; echo "down: $*" >&2');
  const details = (name, modes) =>
    `echo '3: ${name}: <NOARP,UP> mtu 16 \\ link/can \\ can ${modes} state ERROR-ACTIVE'`;
  // BusyBox's ip knows no -details.
  install("ip", modes ? `${details("can1", "")}; ${details("can0", modes)}` : "exit 1");
  vi.stubEnv("PATH", folder);
  onTestFinished(vi.unstubAllEnvs);
  return liveFeed({ socketcan: "can0", periodMs: 100, ...settings }, named("EngineSpeed"));
}

test("a candump child that dies is started again, and its complaint is told", async () => {
  const { feed, readings, links } = await socketCan("<LISTEN-ONLY,FD>");
  await until(() => links.length >= 6);
  expect(links.slice(0, 3)).toEqual(["up", "candump can0: down: -L -d can0,0:0,#FFFFFFFF", "up"]);
  expect(readings.slice(0, 3)).toEqual(Array(3).fill(["can0:0", 0, 1000, "ok"]));
  expect(Object.keys(feed.status().dropped)).toEqual(["torn"]);
});

test.each([
  ["<FD>", /^can0 is not listen-only/],
  [undefined, /^can0 is not known to be listen-only/],
])("a SocketCAN interface whose modes are %s is used only with consent", async (modes, reason) => {
  const { readings, links } = await socketCan(modes);
  await until(() => links.length > 0);
  expect([links, readings]).toEqual([[expect.stringMatching(reason)], []]);
  const allowed = await socketCan(modes, { allowBusAck: true });
  await until(() => allowed.readings.length > 0);
});

test("from a CAN log, through decode and train, to a live SLCAN alarm", async () => {
  const [log, frames, monitor] = ["fleet.log", "frames.csv", "engine.fwm"].map((name) => join(scratchFolder(), name));
  const fleet = ["simulate", "--seizures", "0", "--interval", "100ms"];
  forewarn([...fleet, "--units", "40", "--protocol", "candump", "--out", log]);
  writeFileSync(frames, forewarnHost(["decode", log, "--period", "100ms"]).stdout);
  const training = forewarn([
    "train",
    frames,
    "--run-to-failure",
    "--period",
    "100ms",
    "--lead",
    "3s",
    "--out",
    monitor,
  ]);
  expect(training.status, training.stderr).toBe(0);

  const unseen = [...fleet, "--seed", "2", "--only", "1"];
  const lifeFrames = forewarn(unseen).stdout.trim().split("\n").length - 1;
  const cable = await ptyPair();
  // By the adapter's own times, a busy machine makes the same frames as an idle one.
  const flags = [
    "--serial",
    cable.gateway,
    "--protocol",
    "slcan",
    "--baud",
    "115200",
    "--clock",
    "data",
    "--silence",
    "1h",
  ];
  const host = await launchHost(["--monitor", monitor, ...flags]).ready();
  forewarn([...unseen, "--protocol", "slcan", "--out", log]);
  await writeFile(cable.device, readFileSync(log));
  await host.until(() => host.events.some(({ event }) => event === "alarm"));
  const alarms = host.events.filter(({ event }) => event === "alarm");
  expect(alarms).toMatchObject([{ unit: "0", rule: "wear" }]);
  expect(lifeFrames - alarms[0].frame).toBeGreaterThan(10);
  expect(lifeFrames - alarms[0].frame).toBeLessThan(55);
});
