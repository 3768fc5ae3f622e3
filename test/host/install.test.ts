/** The online phase on the gateway: recording, export, signatures, install and rollback. */
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readFleet } from "../../trainer/data/lives/read.ts";
import { fileOf } from "../support/monitors.ts";
import { forewarn, forewarnHost, scratchFolder } from "../support/programs.ts";
import { site } from "../support/running-host.ts";

const HOT = "alarm hot: x > 5";
const installing = (rules) => ({
  command: "install",
  file: "new.fwm",
  bytes: Buffer.from(fileOf(rules)).toString("base64"),
});

test("a new monitor keeps the latches, and gets the history even of signals that are new to it", async () => {
  const place = site(`${HOT}\nalarm gone: x > 8`);
  const host = await place.start();
  host.send("x,y,code", "9,100,E1", "9,101,E7", "9,102,E1");
  await host.took(3);
  const next = `${HOT}\nchannel rise = y - baseline(y, 1)\nalarm risen: rise > 3.5 && once (code == "E7")`;
  expect(forewarnHost(["install", place.write("new.fwm", fileOf(next)), "--state", place.state]).status).toBe(0);
  host.send("9,103,E1", "9,104,E1");
  await host.took(5);
  await host.stop("SIGKILL");
  expect(host.story()).toEqual(["alarm 1@1 hot", "alarm 1@1 gone", "clear 1@3 gone", "alarm 1@5 risen"]);

  const restarted = await place.start();
  expect((await restarted.status()).sources[0].checksum).toBe(
    host.events.findLast(({ checksum }) => checksum).checksum,
  );
  expect(forewarnHost(["rollback", "--state", place.state]).status).toBe(0);
  restarted.send("x,y,code", "9,105,E1");
  await restarted.stop();
  expect(restarted.story()).toEqual(["clear 1@5 risen", "recur 1@6 gone"]);
});

test("installs in heavy traffic lose no frame, and a life with its middle cut keeps its opening and age", async () => {
  const host = await site(HOT, { recorderMegabytes: 1 }).start();
  const frames = 400_000;
  host.send("x", "1");
  for (let round = 0; round < 4; round++) {
    host.send("2\n".repeat(frames / 4 - 1) + 2);
    await host.ask(installing(`channel rul = age() + ${round} * baseline(x, 1)\nestimate rul\n${HOT}`));
  }
  await host.took(frames + 1);
  await host.ask(installing(`channel rul = age() + 7 * baseline(x, 1)\nestimate rul\n${HOT}`));
  const { engines, recorderBytes } = await host.status();
  expect(engines).toMatchObject([{ frame: frames + 1, rul: frames + 8 }]);
  expect(recorderBytes).toBeLessThanOrEqual(1e6);
});

test("a monitor that is damaged or does not fit the feed is refused, and the old one goes on", async () => {
  const host = await site(HOT).start();
  host.send("x", "0");
  await host.took(1);
  await expect(host.ask({ ...installing(HOT), bytes: "AAAA" })).rejects.toThrow("new.fwm: ");
  await expect(host.ask(installing("alarm dry: oil < 1"))).rejects.toThrow("no single signal named oil");
  await expect(host.ask(installing(`period 1s\n${HOT}`))).rejects.toThrow("has a period");
  await expect(host.ask({ command: "rollback" })).rejects.toThrow("none to go back to");
  host.send("9");
  await host.stop();
  expect(host.story()).toEqual(["alarm 1@2 hot"]);
});

test("history that was recorded in the source's unit is converted for a monitor that states another", async () => {
  const host = await site(HOT).start();
  host.send("x [bar],y [bar]", "1,2");
  await host.took(1);
  await host.ask(installing(`signal x: unit "kPa"\nsignal y: unit "kPa"\nchannel rul = x + y\nestimate rul\n${HOT}`));
  expect((await host.status()).engines[0].rul).toBe(300);
});

test("an install that cannot be written changes nothing, and can be tried again", async () => {
  const place = site("alarm hot: gone > 5 || x > 5");
  const host = await place.start();
  host.send('{"x":0,"y":9}');
  await host.took(1);
  const obstacle = place.write("state/monitors", "");
  await expect(host.ask(installing("alarm hot: y > 9"))).rejects.toThrow("monitors");
  host.send('{"x":9,"y":0}');
  await host.took(2);
  rmSync(obstacle);
  await host.ask(installing("alarm hot: y > 9"));
  host.send('{"x":9,"y":0}');
  await host.stop();
  expect(host.story()).toEqual(["blind 1@1", "degraded 1@2", "alarm 1@2 hot", "restored 1@3", "clear 1@3 hot"]);
});

test("categories keep their meaning across an install, whatever their codes", async () => {
  const host = await site('alarm a: code == "A"\nalarm b: code == "B"').start();
  host.send("x,code", "0,Z");
  await host.took(1);
  await host.ask(installing('alarm c: code == "C"\nalarm z: code == "Z"\nalarm a: code == "A"'));
  host.send("0,B", "0,A", "0,C", "0,Z");
  await host.stop();
  expect(host.story().filter((line) => line.startsWith("alarm"))).toEqual([
    "alarm 1@3 a",
    "alarm 1@4 c",
    "alarm 1@5 z",
  ]);
});

test("once a key is configured, only a monitor that is signed with its pair runs or is installed", async () => {
  const place = site(HOT, { publicKey: "plant.pub" });
  const key = join(place.folder, "plant");
  forewarn(["keygen", "--out", key]);
  expect(statSync(`${key}.key`).mode & 0o777).toBe(0o600);
  expect(forewarnHost(["run", "--config", place.config])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("not signed"),
  });
  forewarn(["sign", place.monitor, "--key", `${key}.key`]);
  const host = await place.start();
  const signature = readFileSync(`${place.monitor}.sig`, "base64");
  await expect(host.ask(installing("alarm hot: x > 6"))).rejects.toThrow("not signed");
  await expect(host.ask({ ...installing("alarm hot: x > 6"), signature })).rejects.toThrow("the signature is wrong");
  expect(await host.ask({ ...installing(HOT), signature })).toEqual([expect.stringContaining("already running")]);
});

test("a folder that is given for the private key is named", () => {
  const folder = scratchFolder();
  const { status, stderr } = forewarn(["sign", site(HOT).monitor, "--key", folder]);
  expect([status, stderr]).toEqual([2, `forewarn: ${folder}: this is a folder; name a file\n`]);
});

test.each([
  ["rows", ""],
  ["periods", "period 1s\n"],
])("an export of %s reads back as the lives that were marked", async (_, period) => {
  const place = site(period + HOT);
  const host = await place.start();
  const rows = ["=a,1,0.1,E1,0,0", "=a,2,0.2,,1,0", "=a,3,0.3,E2,0,0", "=a,4,,,0,1", "=a,5,0.5,E1,0,0", "b,6,0.6,,0,0"];
  host.send(
    "time [s],unit,x,oil [bar],code,failed,repaired",
    rows.map((row, second) => `${second},${row}`),
  );
  await host.stop();
  const out = join(place.folder, "lives.csv");
  expect(forewarnHost(["export", "--state", place.state, "--out", out]).stderr).toContain(
    "4 lives: 1 failed, 1 repaired",
  );
  expect(readFileSync(out, "utf8")).not.toMatch(/^=/m);
  const { fleet } = await readFleet([out], period ? { period: "1s" } : {});
  expect(fleet.signals.slice(0, 3)).toMatchObject([{ name: "x" }, { name: "oil", unit: "bar" }, { name: "code" }]);
  const column = (frames, slot) => [...frames.filter((_, index) => index % fleet.signals.length === slot)];
  const lives = fleet.lives.map(({ unit, ending, frames }) => `${unit} ${ending} ${column(frames, 0)}`);
  expect(lives).toEqual(["=a failed 1,2", "=a repaired 3,4", "=a open 5", "b open 6"]);
  expect(column(fleet.lives[0].frames, 2).map((code) => fleet.signals[2].categories[code])).toEqual(["E1", ""]);
});
