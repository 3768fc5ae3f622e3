/** Recording with no monitor, false alarms, parts, the register, and what the status says of each. */
import { expect, test } from "vitest";
import { fileOf } from "../support/monitors.ts";
import { forewarnHost } from "../support/programs.ts";
import { site } from "../support/running-host.ts";

const HOT = "alarm hot: x > 5";
const commandsOf =
  ({ state }) =>
  (name, ...args) =>
    forewarnHost([name, "--state", state, ...args]);

/** The export's columns, each as one text. */
function exported(place) {
  const [header, ...rows] = commandsOf(place)("export")
    .stdout.trimEnd()
    .split("\n")
    .map((line) => line.split(","));
  return Object.fromEntries(header.map((name, column) => [name, rows.map((row) => row[column]).join()]));
}

test("with no monitor it records and says so, and its first monitor runs at the recorded period and condition", async () => {
  const sources = [{ input: "-", period: "2s", running: "rpm > 400" }];
  const place = site(HOT, { monitor: undefined, sources });
  const command = commandsOf(place);
  const host = await place.start();
  host.send("time [s],rpm,x", "0,900,6", "1,900,8", "2,0,0", "4,900,1", "6,900,9");
  await host.took(2);
  expect(host.log).toContain("only records");
  expect(command("status").stdout).toContain("There is no monitor on main: it only records.");
  expect(exported(place)).toMatchObject({ rpm: "900,900", x: "7,1" });
  expect(command("install", place.write("first.fwm", fileOf("alarm twice: count[0,9] (x > 5) >= 2"))).status).toBe(0);
  await host.stop();
  expect(host.story()).toEqual(["alarm 1@3 twice"]);

  place.write("gateway.json", JSON.stringify({ state: "state", sources: [{ input: "-" }] }));
  const restarted = await place.start();
  restarted.send("time [s],rpm,x", "10,0,0", "12,900,1", "13,900,1", "14,900,1");
  await restarted.took(1);
  expect(await restarted.status()).toMatchObject({ sources: [{ periodMs: 2000 }], engines: [{ frame: 4 }] });
  expect(command("rollback").stderr).toContain("only records");
});

test("a false alarm's frames are marked, even after it has cleared, and the mark outlasts a kill", async () => {
  const place = site(HOT);
  const command = commandsOf(place);
  const host = await place.start();
  host.send("x", "0");
  await host.took(1);
  expect(command("ack", "1", "--false-alarm")).toMatchObject({ status: 2 });
  host.send("9", "9");
  await host.took(3);
  expect(command("ack", "1", "hot", "--false-alarm").stderr).toMatch(/^Acknowledged hot.*\nMarked frames 2 to 3 /);
  host.send("0", "0", "9", "0", "0");
  await host.took(8);
  await host.ask({ command: "ack" });
  await host.stop("SIGKILL");
  const restarted = await place.start();
  await restarted.ask({ command: "ack", falseAlarm: true });
  await restarted.stop("SIGKILL");
  expect(exported(place).false_alarm).toBe("0,1,1,0,0,1,1,0");
});

test("a name may begin with a dash, and its control bytes reach no terminal", async () => {
  const place = site(HOT);
  const command = commandsOf(place);
  const host = await place.start();
  host.send(["-A1", "-h", "-7", "\x1b[2J\x9b"].map((unit) => JSON.stringify({ unit, x: 9 })));
  await host.took(4);
  for (const names of [["-A1"], ["--", "-h", "hot"], ["-7", "hot"]]) {
    expect(command("ack", ...names).stderr).toMatch(/^Acknowledged hot on engine -/);
  }
  expect(command("export", "--unit", "-A1").stderr).toContain("1 running");
  const printed = [["status"], ["status", "--json"], ["export"], ["events"], ["ack", "nobody"]].map((args) => {
    const { stdout, stderr } = command(...args);
    return stdout + stderr;
  });
  for (const text of printed) expect(text).toMatch(/^[\n\P{Cc}]*\[2J[\n\P{Cc}]*$/u);
});

const PARTS = `period 1h
horizon 60
signal pump_age: age of pump
signal size: fixed
channel left = min(60, 100 - pump_age * size)
component pump: estimate left
component fan
alarm worn for pump: left < 10
alarm rattled for fan: count[0,99] (x > 5) >= 2`;

test("each part has its own age, remaining life and latch, in the status, the metrics and the export", async () => {
  const place = site(PARTS, { register: { 1: { Size: 2 } }, http: { port: 0 } });
  const command = commandsOf(place);
  const host = await place.start();
  expect(command("repaired", "1", "--component", "Pump", "--age", "44h").stderr).toContain("44 frame(s) old");
  expect(command("failure", "1", "--component", "belt").stderr).toContain("There are: pump, fan");
  host.send("time [h],x", "0,9", "1,9", "2,0");
  await host.took(2);
  expect((await host.status()).engines[0].components).toMatchObject([
    { name: "pump", age: 46, rul: 8, remaining: "8 h", alarms: ["worn"] },
    { name: "fan", alarms: ["rattled"] },
  ]);
  command("failure", "1", "--component", "pump");
  host.send("3,0", "4,0");
  await host.took(4);
  expect(command("status").stdout).toMatch(/^Engine +State +Health +Frame/m);
  expect(command("status").stdout).toMatch(/^1 +pump +1 h +over 60 h +none\n1 +fan +not stated +- +rattled$/m);
  const metrics = await (await fetch(`${/http:\S+/.exec(host.log)[0]}metrics`)).text();
  expect(metrics).toContain('forewarn_component_remaining_frames{unit="1",component="pump"} 60');
  expect(exported(place)).toMatchObject({ pump_age: "45,46,47,1", failed: "0,0,1,0", component: ",,pump," });
});

test.each([
  ["a reading far out of range", "signal x: range [0, 1]", "4,A", /far outside the range.*x/],
  [
    "an unknown category",
    'signal code: categories ["A"]\nlearned alarm coded: code != "A" && x > 99',
    "0,Z",
    /"Z" never seen.*code/,
  ],
  ["a caution", 'caution cold saying "it is colder than in training": x < 0', "-1,A", /colder than in training/],
])("%s is unhealthy, and the status says why", async (_, rules, row, reason) => {
  const host = await site(`${rules}\n${HOT}`).start();
  host.send("x,code", "0,A");
  await host.took(1);
  expect((await host.status()).healthy).toBe(true);
  host.send(Array(40).fill(row));
  await host.took(41);
  expect(await host.status()).toMatchObject({ healthy: false, problems: [expect.stringMatching(reason)] });
});

test("the status tells of an alarm that is held back, and keeps an alarm's summary over a restart", async () => {
  const place = site(HOT, { alarms: { onDelay: 1 } });
  const host = await place.start();
  host.send("x", "9");
  await host.took(1);
  expect(commandsOf(place)("status").stdout).toContain("1: hot fires, and waits out its on-delay");
  host.send("9");
  await host.stop();
  await place.start();
  expect(commandsOf(place)("status").stdout).toContain(`1: ${host.events.at(-1).summary}`);
});
