import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../config/config.ts";
import type { Faults } from "../service/faults.ts";
import { Cursor } from "./cursor.ts";
import { Installed } from "./installed.ts";
import { Journal } from "./journal.ts";
import { Recorder } from "./recorder.ts";
import { type Snapshot, snapshotFile } from "./snapshot.ts";

const SNAPSHOT_MS = 3_600_000;
/** A snapshot is also due when this share of the recorder is newer, so that what a restart needs is still there. */
const UNSAVED_SHARE = 1 / 8;

/** All that a gateway keeps on disk. Only the host that holds the folder's lock may open it. */
export class StateFolder {
  readonly journal: Journal;
  readonly recorder: Recorder;
  readonly installed: Installed;
  readonly stdoutCursor: Cursor;
  readonly mqttCursor: Cursor;
  /** What was found damaged on opening. */
  readonly damage: string[] = [];
  /** The last event id that any file knows of, so that ids go on rising even if the journal is lost. */
  readonly lastEventId: number;
  /** The last event that the snapshot on disk includes. */
  savedEventId: number;
  #savedAtMs = performance.now();
  #savedBytes = 0;
  #found: Snapshot | undefined;

  constructor(
    private readonly path: string,
    private readonly config: Config,
    private readonly faults: Faults,
  ) {
    for (const name of readdirSync(path)) if (/^(engines|installed)\.\d+\.part$/.test(name)) rmSync(join(path, name));
    const report = (reason: string) => void this.damage.push(reason);
    this.journal = new Journal(path, config.journalBytes);
    this.recorder = new Recorder(path, config.recorderBytes, (write) => faults.attempt("the recorder", write));
    this.installed = new Installed(path, report);
    this.stdoutCursor = new Cursor(path, "stdout");
    this.mqttCursor = new Cursor(path, "mqtt");
    this.#found = snapshotFile(path).readOrSetAside(report);
    this.savedEventId = this.#found?.lastEventId ?? 0;
    const ids = [this.journal.lastId, this.recorder.lastLifeId, this.stdoutCursor.id, this.mqttCursor.id];
    this.lastEventId = Math.max(this.savedEventId, ...ids);
    // With its cursor lost, printing the whole journal again would raise old alarms twice.
    if (!this.stdoutCursor.found) this.stdoutCursor.moveTo(this.lastEventId);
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

  save(snapshot: Snapshot): void {
    this.recorder.flush();
    this.faults.attempt("the engines' state", () => {
      snapshotFile(this.path).write(snapshot);
      this.savedEventId = snapshot.lastEventId;
      this.#savedAtMs = performance.now();
      this.#savedBytes = this.recorder.writtenBytes;
    });
  }
}
