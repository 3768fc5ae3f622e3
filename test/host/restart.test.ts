import { cpSync, existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { forewarnHost } from "../support/programs.ts";
import { site } from "../support/running-host.ts";

const RULES = "alarm hot: x > 5\nalarm third: count[0,99] (x > 5) >= 3";

/** Leaves `hot` latched on a, acknowledged on b and shelved on c, with two hot frames behind each; d has failed. */
async function firstRun(place, signal) {
  const host = await place.start();
  host.send(
    "unit,x",
    ["a", "b", "c", "d"].flatMap((unit) => [`${unit},9`, `${unit},9`]),
  );
  await host.took(8);
  await host.ask({ command: "ack", unit: "b" });
  await host.ask({ command: "shelve", unit: "c", forMs: 3_600_000 });
  await host.ask({ command: "end", unit: "d", ending: "failure" });
  await host.ask({ command: "flush" });
  await host.stop(signal);
  return host;
}

async function secondRun(place) {
  const host = await place.start();
  host.send("unit,x", "a,9", "b,9", "c,9", "d,9", "b,0", "b,9");
  await host.stop();
  const expected = ["a@3 third", "b@3 third", "c@3 third", "d@1 hot"].map((alarm) => `alarm ${alarm}`);
  expect(host.story()).toEqual([...expected, "clear b@4 hot", "alarm b@5 hot"]);
  return host;
}

test.each(["SIGTERM", "SIGKILL"])("history, latches, acknowledgements and shelves outlast %s", async (signal) => {
  const place = site(RULES);
  const events = [...(await firstRun(place, signal)).events, ...(await secondRun(place)).events];
  expect(events.map(({ id }) => id)).toEqual(events.map((_, index) => index + 1));
});

test("a damaged state file is set aside and reported, and the journal and recorder make up for it", async () => {
  const place = site(RULES);
  await firstRun(place, "SIGTERM");
  writeFileSync(join(place.state, "engines"), "");
  const host = await secondRun(place);
  expect(host.events[0]).toMatchObject({ event: "fault", reason: expect.stringContaining("engines is damaged") });
  expect(existsSync(join(place.state, "engines.damaged"))).toBe(true);
});

test("a life whose recording was lost keeps its latches and its age over later kills", async () => {
  const place = site(RULES);
  await firstRun(place, "SIGKILL");
  rmSync(join(place.state, "lives"), { recursive: true });
  const second = await place.start();
  second.send("unit,x", "a,9");
  await second.took(1);
  await second.ask({ command: "flush" });
  await second.stop("SIGKILL");
  const { engines } = await (await place.start()).status();
  expect(engines[0]).toMatchObject({ unit: "a", frame: 2, alarms: [{ rule: "hot", frame: 1 }] });
});

test("with every file damaged, the host starts and raises alarms", async () => {
  const place = site(RULES);
  await firstRun(place, "SIGTERM");
  for (const name of readdirSync(place.state, { recursive: true })) {
    if (statSync(join(place.state, name)).isFile()) writeFileSync(join(place.state, name), "\0\xff\n".repeat(99));
  }
  const host = await place.start();
  host.send("unit,x", "a,9");
  expect(await host.stop()).toBe(0);
  expect(host.story()).toEqual(["alarm a@1 hot"]);
});

test("a state folder of format 1 opens whole", async () => {
  const place = site(RULES);
  cpSync(new URL("state-v1", import.meta.url), place.state, { recursive: true });
  await secondRun(place);
});

test("a state folder of format 2 opens whole: parts, false alarms, a long name and an open period", async () => {
  const place = site(
    "period 10s\nsignal pump_age: age of pump\nchannel rul = x + pump_age\nestimate rul\nalarm hot: x > 5",
  );
  cpSync(new URL("state-v2", import.meta.url), place.state, { recursive: true });
  const unit = "long".repeat(30);
  const host = await place.start();
  host.send("time [s],unit,x", `35,${unit},4`, `40,${unit},0`);
  await host.took(1);
  expect(await host.status()).toMatchObject({
    healthy: true,
    engines: [{ unit, frame: 4, rul: 3 + 2, alarms: [], components: [{ name: "pump", age: 2 }] }],
  });
  const { stdout } = forewarnHost(["export", "--state", place.state]);
  expect(stdout.match(/\w*,\w+$/gm)).toEqual(["component,false_alarm", ",1", "pump,1", ",0", ",0"]);
});

test("two hosts cannot share a state folder, even one with a long path, and its socket is private", async () => {
  const { config, folder, start } = site(RULES, { state: "long".repeat(40) });
  await start();
  const second = forewarnHost(["run", "--config", config]);
  expect(second).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("another host is using this state folder"),
  });
  const state = join(folder, "long".repeat(40));
  const sockets = readdirSync(state).filter((name) => name.endsWith(".sock"));
  expect(sockets.map((name) => statSync(join(state, name)).mode & 0o777)).toEqual([0o600]);
  expect(statSync(state).mode & 0o777).toBe(0o700);
});

test("a disk that takes no writes does not stop alarms, and they reach the journal once it does", async () => {
  const place = site(RULES);
  const host = await place.start();
  const folders = ["journal", "lives"].map((name) => join(place.state, name));
  for (const folder of folders) {
    rmSync(folder, { recursive: true });
    writeFileSync(folder, "");
  }
  host.send("x", "9");
  await host.until(() => host.story().includes("alarm 1@1 hot"));
  expect((await host.status()).problems.join()).toMatch(/recorder cannot be written.*journal cannot be written/);
  for (const folder of folders) rmSync(folder);
  await host.ask({ command: "ack" });
  expect(forewarnHost(["events", "--state", place.state]).stdout).toMatch(/"ack"/);
});

test("steps of the wall clock neither end a shelving nor stop frames", async () => {
  const place = site(RULES);
  const jumps = "const now = Date.now; let calls = 0; Date.now = () => now() + (calls++ % 3 - 1) * 1e11";
  const host = await place.start({ env: { NODE_OPTIONS: `--require ${place.write("clock.cjs", jumps)}` } });
  host.send("x", "9");
  await host.took(1);
  await host.ask({ command: "shelve", forMs: 3_600_000 });
  host.send("0", "9", "9");
  await host.stop();
  expect(host.story()).toEqual(["alarm 1@1 hot", "shelve 1@1 hot", "alarm 1@4 third"]);
});
