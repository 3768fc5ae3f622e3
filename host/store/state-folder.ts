import { readdir } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import type { Config } from "../config/config.ts";
import { makeFolder, syncFolder } from "./disk/files.ts";
import { closeIdle } from "./disk/idle-files.ts";
import { deleted, Inventory, type StoredFile } from "./disk/inventory.ts";
import type { WriteQueue } from "./disk/write-queue.ts";
import { type Identity, identityFile, newIdentity } from "./identity.ts";
import { Installed } from "./installed.ts";
import { Cursor } from "./journal/cursor.ts";
import { Journal } from "./journal/journal.ts";
import { Outbox } from "./journal/outbox.ts";
import { OpenPeriodsFile } from "./open-periods.ts";
import { readFrameFile } from "./recorder/frame-file.ts";
import { livesFolder } from "./recorder/lives.ts";
import { Recorder } from "./recorder/recorder.ts";
import { type Snapshot, snapshotFile } from "./snapshot.ts";

const SNAPSHOT_MS = 3_600_000;
/** A snapshot is also due when this share of the recorder is newer, so that what a restart needs is still there. */
const UNSAVED_SHARE = 1 / 8;

const LASTING_FILE = /^(engines|installed|identity|\w+\.cursor)$/;

/** All that a gateway keeps on disk. Only the host that holds the folder's lock may open it. */
export class StateFolder {
  readonly journal: Journal;
  readonly outbox: Outbox;
  readonly recorder: Recorder;
  readonly installed: Installed;
  readonly openPeriods: OpenPeriodsFile;
  readonly stdoutCursor: Cursor;
  readonly mqttCursor: Cursor;
  identity: Identity;
  /** What was found deleted or damaged on opening. */
  readonly losses: string[] = [];
  readonly #inventory: Inventory;
  readonly #knownDeleted = new Set<string>();
  #savedAtMs = performance.now();
  #savedBytes = 0;
  #found: Snapshot | undefined;

  constructor(
    private readonly path: string,
    private readonly config: Config,
    private readonly writes: WriteQueue,
  ) {
    const onLoss = (reason: string) => void this.losses.push(reason);
    this.#inventory = new Inventory(path);
    this.#inventory.check(onLoss);
    this.journal = new Journal(path, config.journalBytes, writes.faults.loss);
    this.recorder = new Recorder(path, config.recorderBytes, writes, {
      lastEventId: () => this.outbox.settledId,
      beforeRemoving: this.#inventory.empty,
    });
    this.installed = new Installed(path, onLoss);
    this.openPeriods = new OpenPeriodsFile(path, writes);
    this.stdoutCursor = new Cursor(path, "stdout", onLoss);
    this.mqttCursor = new Cursor(path, "mqtt", onLoss);
    this.#found = snapshotFile(path).readOrSetAside(onLoss);
    // Ids go on rising even if the journal is lost.
    const knownIds = [
      this.#found?.lastEventId ?? 0,
      this.recorder.lastLifeId,
      this.stdoutCursor.id,
      this.mqttCursor.id,
    ];
    const lastId = Math.max(this.journal.lastId, ...knownIds);
    this.outbox = new Outbox(writes, this.journal, lastId);
    this.#checkContents(onLoss);

    void writes.add("the recorder", () => makeFolder(livesFolder(path)));
    const identity = identityFile(path).read(onLoss);
    this.identity = identity ?? newIdentity(this.mqttCursor.found);
    if (!identity && config.mqtt) this.keepIdentity(this.identity);
    // With its cursor lost, printing the whole journal again would raise old alarms twice.
    if (!this.stdoutCursor.found) this.stdoutCursor.create(lastId, writes);
    if (!this.mqttCursor.found && config.mqtt) this.mqttCursor.create(this.journal.droppedUpTo, writes);
  }

  keepIdentity(identity: Identity): void {
    this.identity = identity;
    void this.writes.add("the gateway's identity", () => identityFile(this.path).write(identity));
  }

  /** The snapshot that was there on opening. It is given once, and not kept. */
  takeFound(): Snapshot | undefined {
    const found = this.#found;
    this.#found = undefined;
    return found;
  }

  get snapshotDue(): boolean {
    const unsavedBytes = this.recorder.writtenBytes - this.#savedBytes;
    return (
      performance.now() - this.#savedAtMs > SNAPSHOT_MS || unsavedBytes > this.config.recorderBytes * UNSAVED_SHARE
    );
  }

  /** Queues a snapshot, behind the frames and events that it includes. The journal is then cut back to its limit. */
  async save(snapshot: Omit<Snapshot, "lastEventId">): Promise<void> {
    const { recorder, outbox, journal } = this;
    recorder.flush();
    void outbox.commit();
    this.#savedAtMs = performance.now();
    this.#savedBytes = recorder.writtenBytes;
    await this.writes.add("the engines' state", async () => {
      await snapshotFile(this.path).write({ ...snapshot, lastEventId: outbox.settledId });
      if (journal.surplusUpTo > 0) await this.#trimJournal();
      await makeFolder(livesFolder(this.path));
      await syncFolder(livesFolder(this.path));
      await this.#inventory.write(await this.#takeStock());
    });
  }

  /** Reports the files that someone has deleted while the host runs. */
  async audit(): Promise<void> {
    await this.writes.add("the state folder", () => this.#takeStock());
  }

  async #trimJournal(): Promise<void> {
    const { journal, config } = this;
    for (const [output, cursor] of Object.entries({
      stdout: this.stdoutCursor,
      mqtt: config.mqtt && this.mqttCursor,
    })) {
      // A cursor that fell back to events that are gone would take them for lost.
      await cursor?.written;
      await cursor?.sync();
      if (!cursor || cursor.id >= journal.surplusUpTo) continue;
      this.writes.faults.loss(`the journal is full, and has dropped events that ${output} had not taken`);
    }
    await this.#inventory.empty();
    await journal.trim();
  }

  /** The files that are there. Any that the host has written and are not, it reports. */
  async #takeStock(): Promise<StoredFile[]> {
    const { path, journal, recorder } = this;
    // Writes to an open file go on after it has been deleted.
    closeIdle();
    const lasting = (await pathsIn(path)).filter((file) => LASTING_FILE.test(basename(file)));
    const present = new Set([
      ...lasting,
      ...(await pathsIn(livesFolder(path))),
      ...(await pathsIn(join(path, "journal"))),
    ]);
    const cursors = [this.stdoutCursor, this.mqttCursor].flatMap(({ file, found }) => (file && found ? [file] : []));
    for (const { path } of [...journal.files, ...recorder.files, ...cursors]) {
      if (present.has(path) || this.#knownDeleted.has(path)) continue;
      this.#knownDeleted.add(path);
      this.writes.faults.loss(deleted(path));
    }
    // Only the journal is synced, so only its sizes are sure.
    const sizes = new Map(journal.files.map(({ path, bytes }) => [path, bytes]));
    return [...present]
      .filter((file) => !file.endsWith(".part"))
      .map((path) => ({ path, bytes: sizes.get(path) ?? 0 }));
  }

  /** Reading all that is stored would take long, so only what has changed since the inventory is read. */
  #checkContents(onLoss: (reason: string) => void): void {
    const { journal, outbox, path } = this;
    const changed = (file: StoredFile) => this.#inventory.isOlderThan(file.path);
    if (journal.lastId < outbox.lastId) onLoss(`${join(path, "journal")} lacks its last events`);
    if (journal.lastId > 0 && !this.stdoutCursor.found) onLoss("the place of stdout in the journal is lost");
    journal.check(changed, onLoss);
    for (const file of this.recorder.files.filter(changed)) readFrameFile(file.path, onLoss);
  }
}

async function pathsIn(folder: string): Promise<string[]> {
  const names = await promisify(readdir)(folder).catch(() => []);
  return names.map((name) => join(folder, name));
}
