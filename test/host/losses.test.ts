/** A disk that is slow, read-only or damaged. Nothing that it costs may go unsaid. */
import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { forewarnHost } from "../support/programs.ts";
import { site } from "../support/running-host.ts";

const HOT = "alarm hot: x > 5";
const faultsOf = ({ events }) => events.filter(({ event }) => event === "fault").map(({ reason }) => reason);
const firstIn = (folder) => join(folder, readdirSync(folder).sort()[0]);

/** Options that start a host with this script loaded ahead of it, which changes `fs`. */
const withDisk = (place, script) => {
  const preload = `const fs = require("fs"); ${script}; require("module").syncBuiltinESMExports()`;
  return { env: { NODE_OPTIONS: `--require ${place.write("disk.cjs", preload)}` } };
};
const READ_ONLY = `const { open } = fs; fs.open = (path, flags, done) => flags === "r" ? open(path, flags, done)
  : done(Object.assign(new Error("EROFS"), { syscall: "open", code: "EROFS" }))`;

test("frames go on while a sync is under way, and their events follow it", async () => {
  const place = site(HOT);
  const gate = join(place.folder, "gate");
  const held = `const { fdatasync } = fs; fs.fdatasync = function sync(file, done) {
    fs.existsSync(${JSON.stringify(gate)}) ? setTimeout(sync, 10, file, done) : fdatasync(file, done) }`;
  const host = await place.start(withDisk(place, held));
  writeFileSync(gate, "");
  host.send("x", "9");
  await host.took(1);
  host.send("0", "9");
  await host.took(3);
  expect(host.story()).toEqual([]);
  rmSync(gate);
  await host.stop();
  expect(host.story()).toEqual(["alarm 1@1 hot", "clear 1@2 hot", "recur 1@3 hot"]);
  expect(host.events.map(({ id }) => id)).toEqual([1, 2, 3, 4]);
});

test("a read-only folder is monitored from, and no run gives an id to a second event", async () => {
  const place = site(HOT);
  const events = [];
  for (const [run, readOnly] of [false, true, true, false].entries()) {
    const host = await place.start(readOnly ? withDisk(place, READ_ONLY) : {});
    host.send("unit,x", `${run},9`);
    await host.took(1);
    expect((await host.status()).problems.join().includes("the journal cannot be written")).toBe(readOnly);
    expect(await host.stop()).toBe(0);
    expect(host.story()).toContain(`alarm ${run}@1 hot`);
    events.push(...host.events);
  }
  expect(new Set(events.map(({ id }) => id)).size).toBe(events.length);
});

const flipByte = (path) => {
  const bytes = readFileSync(path);
  bytes[20] ^= 1;
  writeFileSync(path, bytes);
};
const remove = (path) => rmSync(path, { recursive: true });

test.each([
  ["journal", remove, /journal.* has been deleted/],
  ["journal/", flipByte, /journal.* has 1 damaged line/],
  ["journal/", (path) => truncateSync(path, 0), /journal.* has been cut short/],
  ["lives/", remove, /frames has been deleted/],
  ["lives/", flipByte, /frames is damaged/],
  ["stdout.cursor", remove, /stdout.cursor has been deleted/],
  ["stdout.cursor", flipByte, /stdout.cursor is damaged/],
])("harm to %s (%#) is a fault until it is acknowledged", async (name, harm, reason) => {
  const place = site(HOT);
  const first = await place.start();
  first.send("x", "9");
  await first.stop();
  harm(name.endsWith("/") ? firstIn(join(place.state, name)) : join(place.state, name));
  const host = await place.start();
  host.send("x", "9");
  await host.took(1);
  expect(faultsOf(host).join()).toMatch(reason);
  expect((await host.status()).problems.join()).toMatch(reason);
  await host.ask({ command: "ack", all: true });
  expect((await host.status()).problems).toEqual([]);
});

test("a journal and a recording that are deleted under the host are reported, and begun again", async () => {
  const place = site(HOT);
  const host = await place.start();
  host.send("x", "9");
  await host.took(1);
  await host.ask({ command: "flush" });
  for (const name of ["journal", "lives"]) remove(join(place.state, name));
  host.send("0");
  await host.stop();
  expect(faultsOf(host).join()).toMatch(/frames has been deleted.*log has been deleted/);
  expect(forewarnHost(["events", "--state", place.state]).stdout).toContain('"clear"');
});

test("a journal that overflows while an output is stalled is a fault", async () => {
  const rules = Array.from({ length: 100 }, (_, level) => `alarm r${level}: x > ${level}`);
  const host = site(rules.join("\n"), { journalMegabytes: 1 }).launch({ read: false });
  host.send("unit,x", ...Array.from({ length: 60 }, (_, unit) => `${unit},999`));
  const problems = async () => (await host.status().catch(() => undefined))?.problems.join();
  await host.until(async () => (await problems())?.includes("dropped events that stdout had not taken"));
  expect((await host.status()).healthy).toBe(false);
});

test("engines with long names are watched, kept apart, brought back and exported", async () => {
  const place = site("alarm twice: count[0,9] (x > 5) >= 2");
  const units = ["a", "b"].map((end) => "ö".repeat(200) + end);
  for (const signal of ["SIGKILL", undefined]) {
    const host = await place.start();
    host.send("unit,x", ...units.map((unit) => `${unit},9`));
    await host.took(2);
    await host.ask({ command: "flush" });
    await host.stop(signal);
    expect(host.story()).toEqual(signal ? [] : units.map((unit) => `alarm ${unit}@2 twice`));
  }
  expect(forewarnHost(["export", "--state", place.state]).stdout).toContain(`\n${units[1]},2,9`);
});
