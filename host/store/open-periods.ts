/**
 * The readings that have not yet made a frame, for a gateway that is switched off with its engine. The file changes
 * every second, so it is not synced: a power cut takes what Linux had not written back, as it does of the recorder.
 */
import { join } from "node:path";
import { writeAt } from "./files.ts";
import { SealedFile } from "./sealed.ts";
import type { WriteQueue } from "./write-queue.ts";

const FORMAT = 1;

export interface OpenPeriod<Readings = unknown> {
  readonly source: string;
  /** As the feed calls it. */
  readonly engine: string;
  /** The frames that its life had. If it has had more since, these readings are in one of them. */
  readonly frame: number;
  readonly readings: Readings;
}

export class OpenPeriods {
  readonly #file: SealedFile<{ periods: readonly OpenPeriod[] }>;
  #lastLine: Buffer;

  constructor(
    stateFolder: string,
    private readonly writes: WriteQueue,
  ) {
    this.#file = new SealedFile(join(stateFolder, "periods"), FORMAT);
    this.#lastLine = this.#file.lineOf({ periods: this.read() });
  }

  /** A torn file is to be expected, and is no fault. */
  read(): readonly OpenPeriod[] {
    return this.#file.read(() => {})?.periods ?? [];
  }

  async save(periods: readonly OpenPeriod[], { sync = false } = {}): Promise<void> {
    const line = this.#file.lineOf({ periods });
    if (line.equals(this.#lastLine)) return;
    this.#lastLine = line;
    await this.writes.add("the open periods", () => writeAt(this.#file.path, 0, line, { sync }), line.length);
  }
}
