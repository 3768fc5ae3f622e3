/**
 * Runs a gateway in this process through a day of everything that it can do. At each change to the disk, the state
 * folder is kept as a kill or a power cut would leave it. A test that uses this mocks node:fs with `watchedFs`.
 */
import { join } from "node:path";
import { PassThrough, Writable } from "node:stream";
import { expect, onTestFinished, vi } from "vitest";
import { Operator } from "../../host/control/operator.ts";
import { isEnding } from "../../host/runtime/events.ts";
import { Gateway } from "../../host/service/gateway.ts";
import { statusOf } from "../../host/service/status.ts";
import { Journal } from "../../host/store/journal/journal.ts";
import { admission } from "../../host/store/monitor-file.ts";
import { exportLives } from "../../host/store/recorder/export.ts";
import { StateFolder } from "../../host/store/state-folder.ts";
import { expectPrintedOnce, standingIn, standingOf } from "./latching.ts";
import { fileOf } from "./monitors.ts";
import { site } from "./running-host.ts";
import { disk } from "./watched-disk.ts";

const fs = await vi.importActual("node:fs");

/** `n` numbers the rows, so the estimate shows whether an engine knows its age and its life's first row. */
const HOT = "channel rul = age() + 1000 * baseline(n, 1)\nestimate rul\nalarm hot: x > 5";
const RULES = `${HOT}\nalarm twice: count[0,99] (x > 5) >= 2`;
const NEXT_MONITOR = Buffer.from(fileOf(`${HOT}\nalarm scorched: x > 8`)).toString("base64");

/** A text is one chunk of rows: the unit, x, and F or R where the row is marked failed or repaired. */
export const DAY = [
  "a0 b0 c0",
  "a9 b7 a0 a9 d7",
  { command: "ack", unit: "a", rule: "hot" },
  { command: "ack", unit: "d", falseAlarm: true },
  { command: "shelve", unit: "b", rule: "hot", forMs: 3_600_000 },
  "a0 b9 c9F c9F c0 d7 c7R c7 e0",
  { command: "end", unit: "a", ending: "failure" },
  "a7 e0",
  { command: "install", file: "next.fwm", bytes: NEXT_MONITOR },
  "a9 d0 d0F d0 b0",
  { command: "ack", all: true },
  { command: "end", unit: "e", ending: "retired" },
  { command: "unshelve", unit: "b" },
  "e0 b7 a0R a0 c0",
];
const AFTERWARDS = ["a7F b7F c7F d7F e7F", "a0F b0F c0F d0F e0F a0 b9"];

const turn = () => new Promise(setImmediate);
const filesIn = (folder) =>
  fs.readdirSync(folder, { recursive: true }).filter((name) => fs.statSync(join(folder, name)).isFile());

export async function plant() {
  const { monitor, state } = site(RULES);
  vi.useFakeTimers({ toFake: ["setTimeout", "setInterval"] });
  onTestFinished(() => {
    disk.beforeChange = undefined;
    vi.useRealTimers();
    vi.restoreAllMocks();
  });
  const sources = [{ name: "main", monitor, link: { input: "-", silenceMs: 3_600_000 }, record: [] }];
  // These limits make the journal roll over and be trimmed, and the recorder drop old lives.
  const config = { sources, state, alarms: {}, journalBytes: 4000, recorderBytes: 1500 };
  return { config, admit: await admission(undefined) };
}

export const NEW_FOLDER = { files: [], printed: [], journal: [], answeredUpTo: 0, rows: [] };

/** A host's run from a moment that an earlier one left. */
export class Run {
  constructor({ config, admit }, moment) {
    Object.assign(this, { config, admit, state: config.state }, structuredClone({ ...moment, files: undefined }));
    fs.rmSync(this.state, { recursive: true, force: true });
    for (const folder of ["journal", "lives", "monitors"]) fs.mkdirSync(join(this.state, folder), { recursive: true });
    disk.synced.clear();
    for (const [name, bytes] of moment.files) {
      fs.writeFileSync(join(this.state, name), bytes);
      disk.synced.set(fs.statSync(join(this.state, name)).ino, bytes);
    }
  }

  /** Plays the script, and ends the input. Gives how things stood before its first step and after its last. */
  async play(script, beforeChange) {
    const stdin = new PassThrough();
    const write = (text, _, done) => {
      for (const line of String(text).trimEnd().split("\n")) this.printed.push(JSON.parse(line));
      done();
    };
    vi.spyOn(process, "stdin", "get").mockReturnValue(stdin);
    vi.spyOn(process, "stdout", "get").mockReturnValue(new Writable({ write }));
    disk.beforeChange = beforeChange;
    const gateway = new Gateway(this.config, this.admit, (writes) => new StateFolder(this.state, this.config, writes));
    gateway.outbox.follow(() => this.readJournal());
    this.readJournal();
    await gateway.prepare();
    const operator = new Operator(gateway);
    const running = gateway.run();
    await turn();
    const stage = () => ({ status: statusOf(gateway), journal: [...this.journal], lives: this.lives() });
    const restarted = stage();
    stdin.write("unit,n,x,failed,repaired\n");
    for (const step of script) {
      if (typeof step === "string") stdin.write(this.#lines(step));
      else if (await operator.answer(step).catch(() => undefined)) this.answeredUpTo = gateway.outbox.lastId;
      await turn();
      vi.advanceTimersByTime(200);
      await turn();
    }
    await gateway.writes.settled();
    const ended = stage();
    stdin.end();
    await running;
    disk.beforeChange = undefined;
    vi.clearAllTimers();
    return [restarted, ended];
  }

  /** What would be left if the host died now. A power cut takes all that was not synced. */
  moment(cutsPower) {
    const read = (path) => (cutsPower ? (disk.synced.get(fs.statSync(path).ino) ?? "") : fs.readFileSync(path));
    const files = filesIn(this.state).map((name) => [name, read(join(this.state, name))]);
    const { printed, journal, answeredUpTo, rows } = this;
    return { files, cutsPower, printed: [...printed], journal: [...journal], answeredUpTo, rows: [...rows] };
  }

  /** Keeps every event that has been in the journal, as that is trimmed. */
  readJournal() {
    const fresh = [...new Journal(this.state, 1e9).after(this.journal.at(-1)?.id ?? 0)].flat();
    this.journal.push(...fresh.map(({ json }) => JSON.parse(json)));
  }

  /** The export's lives: each with its unit, ending, and rows' frame numbers and `n`. */
  lives() {
    let text = "";
    try {
      text = [...exportLives(this.state, Boolean, () => {})].join("");
    } catch (error) {
      expect(error.message).toBe("no frames have been recorded");
    }
    const [header, ...rows] = text
      .trimEnd()
      .split("\n")
      .map((line) => line.split(","));
    const lives = [];
    for (const row of rows) {
      const [unit, frame, n] = [row[0], Number(row[1]), Number(row[header.indexOf("n")])];
      const last = lives.at(-1);
      if (last?.unit !== unit || last.ending || frame <= last.frames.at(-1)) lives.push({ unit, frames: [], ns: [] });
      const life = lives.at(-1);
      life.frames.push(frame);
      life.ns.push(n);
      life.ending =
        row[header.indexOf("failed")] === "1"
          ? "failure"
          : row[header.indexOf("repaired")] === "1"
            ? "repaired"
            : undefined;
    }
    return lives;
  }

  #lines(chunk) {
    const line = ([unit, x, mark]) => `${unit},${this.rows.push(unit)},${x},${+(mark === "F")},${+(mark === "R")}\n`;
    return chunk.split(" ").map(line).join("");
  }
}

/** Plays a script, and gives each moment at which the host could have died. */
export async function momentsOf(plant, from, script, cutsPower = false, lags = false) {
  disk.lags = lags;
  const run = new Run(plant, from);
  const moments = new Map();
  await run.play(script, () => {
    const moment = run.moment(cutsPower);
    moments.set(JSON.stringify([moment.files.map(String), moment.printed.length, moment.answeredUpTo]), moment);
  });
  disk.lags = false;
  return [...moments.values()];
}

export async function expectRecovery(plant, moment) {
  const run = new Run(plant, moment);
  const [restarted, ended] = await run.play(AFTERWARDS);
  const { journal, printed } = run;
  expect(journal.map(({ id }) => id)).toEqual(journal.map((_, at) => at + 1));
  expect(journal.filter(({ event }) => event === "fault")).toEqual([]);
  expect(journal.findLast(({ event }) => event === "ready").id).toBeGreaterThan(moment.answeredUpTo);
  for (const { original, ...event } of printed) expect(original ?? event).toEqual(journal[(original ?? event).id - 1]);
  if (!moment.cutsPower) expectPrintedOnce(printed, journal);
  for (const stage of [restarted, ended]) {
    expect(standingOf(stage.status)).toEqual(standingIn(stage.journal));
    expect(stage.journal.findLast(({ checksum }) => checksum).checksum).toBe(stage.status.sources[0].checksum);
    expectLives(stage, run.rows, moment.cutsPower);
  }
  // The first rows after the restart are marked failed, which ends each life that was under way.
  const since = journal.slice(restarted.journal.length);
  for (const { unit, frame } of restarted.status.engines.filter(({ frame }) => frame > 0)) {
    const failure = since.find((event) => event.event === "failure" && event.unit === unit);
    expect(failure?.frame).toBe(frame + 1);
  }
}

/** The export, the journal and the engines tell of the same lives. Only a power cut leaves frames out. */
function expectLives({ status, journal, lives }, rows, hasGaps) {
  for (const { unit, frames, ns } of lives) {
    expect(ns.map((n) => rows[n - 1])).toEqual(ns.map(() => unit));
    if (!hasGaps) expect(frames).toEqual(frames.map((_, at) => at + 1));
  }
  for (const { unit, frame, rul } of status.engines) {
    const told = journal.filter((event) => event.unit === unit);
    const last = told.at(-1);
    if (last && !isEnding(last)) expect(frame).toBeGreaterThanOrEqual(last.frame);
    if (hasGaps) continue;
    const own = lives.filter((life) => life.unit === unit);
    const running = own.filter(({ ending }) => !ending);
    expect(running.map(({ ns }) => [ns.length, ns.length + 1000 * ns[0]])).toEqual(frame > 0 ? [[frame, rul]] : []);
    const exported = own.filter(({ ending }) => ending).map(({ ending, frames }) => `${ending}@${frames.length}`);
    const expected = told
      .filter(isEnding)
      .map(({ event, frame }) => `${event === "failure" ? event : "repaired"}@${frame}`);
    expect(exported).toEqual(expected.slice(expected.length - exported.length));
  }
}
