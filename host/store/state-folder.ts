import type { Config } from "../config/config.ts";
import type { Faults } from "../service/faults.ts";
import { Cursor } from "./cursor.ts";
import { Installed } from "./installed.ts";
import { Journal } from "./journal.ts";
import { Recorder } from "./recorder.ts";
import { type Snapshot, snapshotFile } from "./snapshot.ts";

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
  #found: Snapshot | undefined;

  constructor(
    private readonly path: string,
    { journalBytes, recorderBytes }: Config,
    private readonly faults: Faults,
  ) {
    const report = (reason: string) => void this.damage.push(reason);
    this.journal = new Journal(path, journalBytes);
    this.recorder = new Recorder(path, recorderBytes, (write) => faults.attempt("the recorder", write));
    this.installed = new Installed(path, report);
    this.stdoutCursor = new Cursor(path, "stdout");
    this.mqttCursor = new Cursor(path, "mqtt");
    this.#found = snapshotFile(path).readOrSetAside(report);
    this.savedEventId = this.#found?.lastEventId ?? 0;
    const ids = [this.journal.lastId, this.recorder.lastLifeId, this.stdoutCursor.id, this.mqttCursor.id];
    this.lastEventId = Math.max(this.savedEventId, ...ids);
    // With its cursor lost, printing the whole journal again would raise old alarms twice.
    this.stdoutCursor.id ||= this.lastEventId;
  }

  /** The snapshot that was there on opening. It is given once, and not kept. */
  takeFound(): Snapshot | undefined {
    const found = this.#found;
    this.#found = undefined;
    return found;
  }

  save(snapshot: Snapshot): void {
    this.recorder.flush();
    this.faults.attempt("the engines' state", () => {
      snapshotFile(this.path).write(snapshot);
      this.savedEventId = snapshot.lastEventId;
    });
  }
}
