/** The real program, on files and pipes. */
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { forewarnHost, scratchFolder } from "../support/programs.ts";
import { brief, eventsIn, launchHost, site } from "../support/running-host.ts";

const HOT = "alarm hot: x > 5";
/** Far more events than a pipe or the host's memory holds. */
const LIVES = 8000;
const MANY_LIVES = `x,repaired\n${"0,0\n9,1\n".repeat(LIVES)}`;

test("a file's columns pick the engine and end its lives, and a garbled line is counted and is no frame", () => {
  const { monitor, write } = site(HOT);
  const rows = ["unit,x,failed", "a,0,0", "b,0,1", "a,#@,!,0", "a,9,1", "a,9,1", "b,9,1", "a,9,0"];
  const { stdout, stderr, status } = forewarnHost([
    "run",
    "--monitor",
    monitor,
    "--input",
    write("in.csv", rows.join("\n")),
  ]);
  const story = ["ready", "alarm a@2 hot", "failure a@2", "alarm b@2 hot", "alarm a@1 hot", "failure b@2"];
  expect(eventsIn(stdout).map(brief)).toEqual(story);
  expect(stderr).toContain("1 wrong-length");
  expect(status).toBe(0);
});

test.each([
  [["--input", "absent.csv"], "absent.csv: no such file"],
  [["--input", "a", "--input", "b"], "--input can be given only once"],
  [["--input", "-", "--baud", "fast"], "--baud takes a number"],
  [["--input", "-", "--period", "2s"], "made for a period of 1s, and cannot run at 2s"],
])("run %j is a mistake, told without a stack trace", (args, message) => {
  const { stderr, status } = forewarnHost(["run", "--monitor", site(`period 1s\n${HOT}`).monitor, ...args]);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(status).toBe(2);
});

test("check shows the mapping, and refuses a unit that cannot be converted", () => {
  const { config, write } = site(`signal x: unit "kPa"\n${HOT}`, {
    sources: [{ input: "in.csv", signals: { x: { from: "oil" } } }],
  });
  write("in.csv", "rpm,oil [psi]\n900,1\n");
  expect(forewarnHost(["check", "--config", config])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/x \[kPa\] +from oil \[psi\]/),
  });
  write("in.csv", "rpm,oil [degC]\n900,1\n");
  expect(forewarnHost(["check", "--config", config])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("cannot be converted"),
  });
});

test("a slow reader loses no event", async () => {
  const { monitor, write } = site(HOT);
  const host = launchHost(["--monitor", monitor, "--input", write("in.csv", MANY_LIVES)], { read: false });
  await once(host.child.stdout, "readable");
  await sleep(200);
  await once(host.listen(), "end");
  expect(host.story().length).toBe(2 * LIVES);
});

test("a stalled stdout does not stop the monitoring, and catches up from the journal", async () => {
  const rules = Array.from({ length: 200 }, (_, level) => `alarm r${level}: x > ${level}`);
  const host = site(rules.join("\n")).launch({ read: false });
  const rows = Array.from({ length: 60 }, (_, unit) => `${unit},999`);
  host.send("unit,x", rows.slice(0, 10));
  await once(host.child.stdout, "readable");
  await host.took(10);
  host.send(rows.slice(10));
  await host.took(60);
  await host.until(async () => (await host.status()).outputs[0].waiting >= 50 * 200);
  host.listen();
  await host.until(() => host.events.length > 60 * 200);
  expect(host.events.every(({ id }, index) => id === index + 1)).toBe(true);
});

test("a closed stdout does not stop the monitoring or look healthy, and the next run prints its events", async () => {
  const place = site(HOT);
  const host = place.launch({ read: false });
  await once(host.child.stdout, "readable");
  host.child.stdout.destroy();
  host.send("unit,x", "a,9");
  await host.took(1);
  host.send("b,9");
  await host.took(2);
  const { engines, problems } = await host.status();
  expect(engines.map(({ alarms }) => alarms.length)).toEqual([1, 1]);
  expect(problems).toEqual(["stdout takes no events"]);
  expect(await host.stop()).toBe(0);
  const next = place.launch();
  await next.stop();
  expect(next.story()).toEqual(["alarm a@1 hot", "alarm b@1 hot"]);
});

test("an operator acknowledges, shelves and marks lives, and status shows it", async () => {
  const { config, start } = site(`channel rul = 100 - age()\nestimate rul\n${HOT}`, { alarms: { onDelay: 1 } });
  const command = (...args) => forewarnHost([...args, "--config", config]);
  const host = await start();
  host.send("unit,x", "007,9", "007,9", "b,9", "b,9", "b,9,too,many");
  await host.took(4);
  expect(command("ack", "007").stderr).toBe("Acknowledged hot on engine 007.\n");
  expect(command("ack")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("name an engine. There are: 007, b"),
  });
  const { stdout } = command("status");
  expect(stdout).toMatch(/^007 +running +ok +2 +98 frames +hot \(firing, acknowledged\) +1 at most [\d.]+ s old$/m);
  expect(stdout).toContain("1 wrong-length");
  command("shelve", "b", "--for", "50ms");
  await host.until(() => host.story().includes("unshelve b@2 hot"));
  command("failure", "007");
  await host.stop("SIGTERM");
  expect(host.story().join()).toBe(
    "alarm 007@2 hot,alarm b@2 hot,ack 007@2 hot,shelve b@2 hot,unshelve b@2 hot,failure 007@2",
  );
  expect(command("status")).toMatchObject({ status: 1, stderr: expect.stringContaining("no host is running") });
});

test("a stopped engine raises no alarm and is not blind, and a silent one is blind", async () => {
  const sources = [{ input: "-", running: "rpm > 400", silence: "300ms" }];
  const host = await site("alarm dry: oil < 100", { sources }).start();
  host.send("rpm,oil", "900,300", "0,0", "0,0");
  await host.until(() => host.story().length > 0);
  expect(await host.status()).toMatchObject({ healthy: false, engines: [{ health: "blind", frame: 1 }] });
  host.send("0,0", "900,0");
  await host.stop();
  // On a slow machine the engine falls silent again before the input ends.
  expect(host.story().join()).toMatch(/^blind 1@1,restored 1@1,alarm 1@2 dry(,blind 1@2)?$/);
});

test("several sources keep their engines apart", () => {
  const sources = ["fore", "aft"].map((name) => ({ name, input: `${name}.csv` }));
  const { config, write } = site(HOT, { sources });
  write("fore.csv", "x\n9\n");
  write("aft.csv", "unit,x\n1,0\n1,9\n");
  const alarms = eventsIn(forewarnHost(["run", "--config", config]).stdout).filter(({ rule }) => rule);
  expect(alarms.map(brief).sort()).toEqual(["alarm aft/1@2 hot", "alarm fore@1 hot"]);
});

test("names that noise invents are bounded, and give way to a real engine", async () => {
  const host = await site(HOT, { maxEngines: 2, sources: [{ input: "-", silence: "100ms" }] }).start();
  host.send("unit,x", Array(4).fill("a,0"), "n0ise,0", "b,9");
  await host.until(() => host.story().includes("blind n0ise@1"));
  host.send("b,9");
  await host.until(() => host.story().includes("alarm b@1 hot"));
  const { engines, sources } = await host.status();
  expect(engines.map(({ unit }) => unit)).toEqual(["a", "b"]);
  expect(sources[0].dropped).toEqual({ "too-many-engines": 1 });
});

test("a name that noise invents is retired in time, but a real engine that falls silent stays blind", async () => {
  const host = await site(HOT, { sources: [{ input: "-", silence: "100ms" }] }).start();
  host.send("unit,x,repaired", Array(5).fill("b,0,0"), "b,0,1", "b,0,0", "n0ise,0,0");
  await host.until(() => host.story().includes("blind n0ise@1"));
  host.send(Array(4000).fill("a,0,0"));
  await host.took(4008);
  expect(host.story().filter((event) => event.startsWith("retired"))).toEqual(["retired n0ise@1"]);
  expect((await host.status()).engines).toMatchObject([{ unit: "b", health: "blind" }, { unit: "a" }]);
});

test("the web pages are on loopback, read-only, and keep a unit's name as text", async () => {
  const host = await site(HOT, { http: { port: 0 } }).start();
  const [url] = await host.until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(host.log));
  const page = async (path) => (await fetch(url + path)).text();
  host.send(JSON.stringify({ unit: '<b>"x\\', x: 9 }));
  await host.took(1);
  expect(await page("/")).toContain("<h2>&lt;b&gt;&quot;x\\</h2>");
  expect(await page("/metrics")).toContain('forewarn_alarm_firing{unit="<b>\\"x\\\\",rule="hot"} 1');
  expect(await page("/health")).toBe("ok\n");
  host.send(Array(4).fill(JSON.stringify({ unit: "b", x: null })));
  await host.took(5);
  expect((await fetch(`${url}/health`)).status).toBe(503);
  expect((await fetch(url, { method: "POST" })).status).toBe(405);
  const [rebound] = await once(get(url, { headers: { host: "example.test" } }), "response");
  expect(rebound.resume().statusCode).toBe(403);
});

test("a page that cannot be made does not stop the host", async () => {
  const { write, start } = site(HOT, { http: { port: 0 } });
  const hooks = write(
    "hooks.mjs",
    `export const load = (url, context, next) =>
      url.endsWith("/page.js") ? Promise.reject(new Error("EIO: i/o error")) : next(url, context);`,
  );
  const badDisk = write("bad-disk.cjs", `require("node:module").register("${pathToFileURL(hooks)}");`);
  const host = await start({ env: { NODE_OPTIONS: `--require "${badDisk}"` } });
  const [url] = await host.until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(host.log));
  expect((await fetch(url)).status).toBe(500);
  host.send("x", "9");
  expect(await host.stop()).toBe(0);
  expect(host.story()).toEqual(["alarm 1@1 hot"]);
  expect(host.log).toContain("http: EIO");
});

test("under systemd, the host says again and again that it is ready and alive", async () => {
  const { folder, write, start } = site(HOT);
  const beats = write("beats", "");
  chmodSync(write("systemd-notify", `#!/bin/sh\necho "$@" >> "${beats}"\n`), 0o755);
  const host = await start({ env: { PATH: folder, NOTIFY_SOCKET: join(folder, "notify"), WATCHDOG_USEC: "300000" } });
  // Before v246, systemd may drop any one message.
  await host.until(() => readFileSync(beats, "utf8").startsWith("READY=1 WATCHDOG=1\n".repeat(3)));
});

test("the readings of an open period go to the life that a command ends, and not to the next", async () => {
  const host = await site("alarm hot: x > 5", { sources: [{ input: "-", period: "1s" }] }).start();
  host.send("time [s],x", "0,1", "1,9");
  await host.took(1);
  await host.ask({ command: "end", ending: "failure" });
  host.send("2,1", "3,1");
  await host.stop();
  expect(host.story()).toEqual(["alarm 1@2 hot", "failure 1@2"]);
});

test("a life that is shorter than a period still ends", async () => {
  const host = await site("alarm hot: x > 5", { sources: [{ input: "-", period: "10s" }] }).start();
  host.send("time [s],x,failed", "0,1,0", "1,1,1", "10,9,1", "20,1,0", "21,1,1", "30,9,0");
  await host.stop();
  expect(host.story()).toEqual(["failure 1@1", "failure 1@1", "alarm 1@1 hot"]);
});

test.each([
  [(folder) => ({ monitor: folder })],
  [(folder) => ({ publicKey: folder })],
  [(folder) => ({ register: folder })],
  [(folder) => ({ sources: [{ input: folder }] })],
  [(folder) => ({ sources: [{ input: "-", dbc: folder, period: "1s" }] })],
  [(folder) => ({ sources: [{ serial: "port", registers: folder }] })],
  [(folder) => ({ mqtt: { url: "mqtt://127.0.0.1", username: "me", passwordFile: folder } })],
])("a folder that is given for a file is named: %s", (settings) => {
  const folder = scratchFolder();
  const { status, stderr } = forewarnHost(["check", "--config", site("alarm hot: x > 5", settings(folder)).config]);
  expect([status, stderr]).toEqual([2, `forewarn-host: ${folder}: this is a folder; name a file\n`]);
});

test("a bit of a 32-bit word is exact once it is a signal, and the host says so where it is not", () => {
  const run = (rules, signals) => {
    const { config } = site(rules, { sources: [{ input: "-", signals }] });
    return forewarnHost(["run", "--config", config], { input: `word\n${0xc0000009}\n` });
  };
  const bits = { low: { from: "word", bit: 0 }, high: { from: "word", bit: "30-31" } };
  expect(run("alarm set: low == 1 && high == 3", bits).stdout).toContain('"alarm"');
  expect(run("channel low = bit(word, 0)\nalarm set: low == 1").stderr).toContain("word has over 24 bits");
});

test("check finds what is wrong with a log of events, and with the state folder", () => {
  const check = (settings) => forewarnHost(["check", "--config", site(HOT, settings).config]).stderr;
  const sources = [
    { name: "engine", input: "-" },
    { name: "panel", input: "absent.csv", eventsFor: "engine" },
  ];
  expect(check({ sources })).toContain("absent.csv: no such file");
  expect(check({ state: "engine.fwm" })).toContain("engine.fwm: is not a folder");
});
