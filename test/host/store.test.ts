import { appendFileSync, mkdirSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Faults } from "../../host/health/faults.ts";
import { WriteQueue } from "../../host/store/disk/write-queue.ts";
import { Journal } from "../../host/store/journal/journal.ts";
import { projection } from "../../host/store/recorder/layout.ts";
import { OPENING_FRAMES } from "../../host/store/recorder/life-files.ts";
import { framesAfter, listLives } from "../../host/store/recorder/lives.ts";
import { Recorder } from "../../host/store/recorder/recorder.ts";
import { scratchFolder } from "../support/programs.ts";
import { until } from "../support/pty.ts";

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
const entries = (first, last) => range(first, last).map((id) => ({ id, json: JSON.stringify({ unit: "Ö", id }) }));
const idsIn = (journal, after = 0, onDamage = undefined) =>
  [...journal.after(after, onDamage)].flat().map(({ id }) => id);
const filesIn = (folder) => readdirSync(folder).map((name) => join(folder, name));
const sizeOf = (folder) => filesIn(folder).reduce((sum, path) => sum + statSync(path).size, 0);

test("a journal torn at any byte keeps its whole events, and goes on after them", async () => {
  const state = scratchFolder();
  await new Journal(state, 1e6).append(entries(1, 2));
  const [path] = filesIn(join(state, "journal"));
  const whole = readFileSync(path);
  for (let cut = 0; cut <= whole.length; cut++) {
    writeFileSync(path, whole.subarray(0, cut));
    const kept = Math.floor((2 * cut) / whole.length);
    const journal = new Journal(state, 1e6);
    expect(journal.lastId).toBe(kept);
    await journal.append(entries(kept + 1, kept + 1));
    expect(idsIn(new Journal(state, 1e6))).toEqual(range(1, kept + 1));
  }
});

test("a damaged line in the journal is reported, and costs only itself", async () => {
  const state = scratchFolder();
  await new Journal(state, 1e6).append(entries(1, 3));
  const [path] = filesIn(join(state, "journal"));
  writeFileSync(path, readFileSync(path, "utf8").replace('"id":2', '"id":7'));
  const damage = [];
  expect(idsIn(new Journal(state, 1e6), 0, (reason) => damage.push(reason))).toEqual([1, 3]);
  expect(damage).toEqual([`${path} has 1 damaged line(s)`]);
});

test("the journal keeps its size limit, and its newest events", async () => {
  const state = scratchFolder();
  const journal = new Journal(state, 16_000);
  while (journal.lastId < 2000) await journal.append(entries(journal.lastId + 1, 2000));
  const { surplusUpTo } = journal;
  await journal.trim();
  expect(sizeOf(join(state, "journal"))).toBeLessThanOrEqual(16_000);
  expect(sizeOf(join(state, "journal"))).toBeGreaterThan(14_000);
  expect(idsIn(new Journal(state, 16_000))).toEqual(range(surplusUpTo + 1, 2000));
  expect(idsIn(journal, 1900)).toEqual(range(1901, 2000));
});

const LAYOUT = { signals: range(1, 8).map((index) => ({ name: `s${index}` })) };
const writes = new WriteQueue(new Faults((reason) => expect.unreachable(reason)));
const hooks = { lastEventId: () => 0, beforeRemoving: async () => {} };
const openRecorder = (state, maxBytes = 1e9) => new Recorder(state, maxBytes, writes, hooks);

/** Each frame holds its own number. */
async function record(recorder, unit, first, last, lifeId = 0) {
  await writes.settled();
  hooks.lastEventId = () => lifeId;
  for (const frame of range(first, last)) recorder.record(unit, frame, new Float32Array(8).fill(frame), LAYOUT);
  recorder.flush();
  await writes.settled();
}

function recorded(life, after = 0) {
  return [...framesAfter(life, after)].flatMap(({ firstFrame, frames }) => {
    expect(frames[0]).toBe(firstFrame);
    return [...frames.filter((_, index) => index % 8 === 0)];
  });
}

test("a damaged byte among a recording's frames costs only its record", async () => {
  const state = scratchFolder();
  const recorder = openRecorder(state);
  for (const first of [1, 3, 5]) await record(recorder, "a", first, first + 1);
  const [path] = filesIn(join(state, "lives"));
  const whole = readFileSync(path);
  const recordBytes = 16 + 2 * 8 * 4;
  const framesAt = whole.length - 3 * recordBytes;
  for (let at = framesAt; at < whole.length - recordBytes; at++) {
    writeFileSync(path, whole.with(at, whole[at] ^ 4));
    const damage = [];
    const [life] = listLives(join(state, "lives"));
    Array.from(framesAfter(life, 0, (reason) => damage.push(reason)));
    expect(recorded(life)).toEqual(at < framesAt + recordBytes ? [3, 4, 5, 6] : [1, 2, 5, 6]);
    expect(damage).toHaveLength(1);
  }
});

test("frames whose layout is damaged are not read by the one before", async () => {
  const state = scratchFolder();
  const recorder = openRecorder(state);
  await record(recorder, "a", 1, 2);
  recorder.record("a", 3, new Float32Array(8).fill(3), { signals: LAYOUT.signals.toReversed() });
  recorder.flush();
  await record(recorder, "a", 4, 4);
  const [path] = filesIn(join(state, "lives"));
  const whole = readFileSync(path);
  writeFileSync(path, whole.with(whole.indexOf("signals", 30), 0));
  expect(recorded(listLives(join(state, "lives"))[0])).toEqual([1, 2, 4]);
});

test("a large fleet is recorded whole through files that stay open", async () => {
  const state = scratchFolder();
  const recorder = openRecorder(state);
  for (const frame of range(1, 3)) for (const unit of range(1, 40)) await record(recorder, `${unit}`, frame, frame);
  expect(listLives(join(state, "lives")).map((life) => recorded(life))).toEqual(Array(40).fill([1, 2, 3]));
});

test("a fleet's frames reach the disk unasked, and one file that cannot be written costs no other", async () => {
  const [state, faults] = [scratchFolder(), []];
  const queue = new WriteQueue(new Faults((reason) => faults.push(reason)));
  const recorder = new Recorder(state, 1e9, queue, { ...hooks, lastEventId: () => 0 });
  mkdirSync(join(state, "lives", `${Buffer.from("100").toString("hex")}.0.1.v1.frames`), { recursive: true });
  const written = () => listLives(join(state, "lives")).filter((life) => recorded(life).length === frame);
  let frame = 1;
  for (; frame <= 2; frame++) {
    for (const unit of range(1, 150)) recorder.record(`${unit}`, frame, new Float32Array(8).fill(frame), LAYOUT);
    await until(() => written().length === 149);
  }
  expect(faults).toEqual([expect.stringContaining("the recorder cannot be written")]);
});

test("a full recorder keeps each life's opening and its latest frames", async () => {
  const state = scratchFolder();
  const recorder = openRecorder(state, 400_000);
  await record(recorder, "old", 1, 20_000);
  recorder.end("old", "failure", 1);
  await record(recorder, "../new", 1, 40_000, 1);
  expect(sizeOf(join(state, "lives"))).toBeLessThanOrEqual(400_000);
  const lives = listLives(join(state, "lives"));
  expect(lives).toMatchObject([{ unit: "old", ending: "failure" }, { unit: "../new" }]);
  for (const [life, last] of [
    [lives[0], 20_000],
    [lives[1], 40_000],
  ]) {
    expect(recorded(life).slice(0, OPENING_FRAMES)).toEqual(range(1, OPENING_FRAMES));
    expect(recorded(life).slice(-3000)).toEqual(range(last - 2999, last));
  }
});

test("a recorder that is full of ended lives drops the oldest", async () => {
  const state = scratchFolder();
  const recorder = openRecorder(state, 100_000);
  for (const id of range(0, 19)) {
    await record(recorder, "7", 1, 500, id);
    recorder.end("7", "repaired", id + 1);
  }
  await writes.settled();
  expect(listLives(join(state, "lives")).map(({ id }) => id)).toEqual(range(14, 19));
});

test.each([
  ["cut short", (path) => truncateSync(path, statSync(path).size - 5), range(1, 10)],
  ["followed by zeros", (path) => appendFileSync(path, Buffer.alloc(100)), range(1, 20)],
])("a recording that was %s goes on after its last whole record", async (_, tear, kept) => {
  const state = scratchFolder();
  const recorder = openRecorder(state);
  await record(recorder, "7", 1, 10);
  await record(recorder, "7", 11, 20);
  tear(filesIn(join(state, "lives"))[0]);
  const reopened = openRecorder(state);
  await record(reopened, "7", 21, 30);
  expect(recorded(reopened.lifeOf("7"))).toEqual([...kept, ...range(21, 30)]);
  expect(recorded(reopened.lifeOf("7"), 25)).toEqual(range(26, 30));
});

test("an ending that is told again after a restart leaves the next life open", async () => {
  const recorder = openRecorder(scratchFolder());
  await record(recorder, "7", 1, 5);
  recorder.end("7", "failure", 3);
  await record(recorder, "7", 1, 2, 3);
  recorder.end("7", "failure", 3);
  expect(recorded(recorder.lifeOf("7"))).toEqual([1, 2]);
});

test("recorded frames are read in another monitor's order, units and codes", () => {
  const layout = {
    signals: [
      { name: "Oil", unit: "bar" },
      { name: "event", categories: ["", "E7", "E9"] },
    ],
  };
  const signals = [{ name: "event", categories: ["E9", ""] }, { name: "fuel" }, { name: "oil", unit: "kPa" }];
  const frames = projection(layout, signals)(Float32Array.of(2, 2, 3, 1));
  expect([...frames]).toEqual([0, NaN, 200, -1, NaN, 300]);
});
