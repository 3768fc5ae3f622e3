/**
 * The readings that have not yet made a frame, for a gateway that is switched off with its engine. The file changes
 * every second, so it is not synced: a power cut takes what Linux had not written back, as it does of the recorder.
 */
import { join } from "node:path";
import type { Signal } from "../../core/signal.ts";
import type { SavedFraming } from "../../firmware-bridge/frames/framer.ts";
import { writeAt } from "./disk/files.ts";
import { SealedFile } from "./disk/sealed.ts";
import type { WriteQueue } from "./disk/write-queue.ts";

const FORMAT = 1;

/** Of one source. */
export interface OpenPeriods {
  readonly source: string;
  readonly framing: SavedFraming;
  /** For each of its engines, the frames that the life had. If it has had more since, the readings are in one of them. */
  readonly frames: readonly number[];
  /** What the codes and counts among the readings mean. */
  readonly signals: readonly Signal[];
}

export class OpenPeriodsFile {
  readonly #file: SealedFile<{ sources: readonly OpenPeriods[] }>;

  constructor(
    stateFolder: string,
    private readonly writes: WriteQueue,
  ) {
    this.#file = new SealedFile(join(stateFolder, "periods"), FORMAT);
  }

  /** A torn file is to be expected, and is no fault. */
  read(): readonly OpenPeriods[] {
    return this.#file.read(() => {})?.sources ?? [];
  }

  async save(sources: readonly OpenPeriods[], { sync = false } = {}): Promise<void> {
    const line = this.#file.lineOf({ sources });
    await this.writes.add("the open periods", () => writeAt(this.#file.path, 0, line, { sync }), line.length);
  }
}
