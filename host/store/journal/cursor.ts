import { join } from "node:path";
import { writeAt } from "../disk/files.ts";
import { SealedFile } from "../disk/sealed.ts";
import type { WriteQueue } from "../disk/write-queue.ts";

const FORMAT = 1;
/** An alarm waits no longer than this for a cursor. */
const PATIENCE_MS = 500;

interface Position {
  readonly id: number;
  readonly underWay?: number;
}

/**
 * How far one output has got. It is written in place and not synced, so after a power cut it may be behind: then some
 * events are delivered again, with the same ids.
 */
export class Cursor {
  /** Of the last event that was delivered. */
  id = 0;
  /** The next event has set out, and may or may not have arrived. */
  underWay = false;
  /** Undefined where there is no state folder. */
  readonly file: SealedFile<Position> | undefined;
  /** False for a new cursor, and for one whose file was lost. */
  found = false;
  #writing: Promise<void> | undefined;
  #moved = false;

  constructor(stateFolder?: string, output?: string, onDamage: (reason: string) => void = () => {}) {
    if (stateFolder === undefined) return;
    this.file = new SealedFile(join(stateFolder, `${output}.cursor`), FORMAT);
    const saved = this.file.read(onDamage);
    this.id = saved?.id ?? 0;
    this.underWay = saved?.underWay === 1;
    this.found = saved !== undefined;
  }

  /** Makes its file, synced this once, so that no power cut can leave it empty. */
  create(id: number, writes: WriteQueue): void {
    this.id = id;
    void writes.add("a cursor", async () => {
      await this.file?.write(this.#position);
      this.found = true;
    });
  }

  /** Resolves when the last move is written, or the disk has had its chance. */
  get written(): Promise<void> | undefined {
    return this.#writing;
  }

  moveTo(id: number, underWay = false): void {
    this.id = id;
    this.underWay = underWay;
    if (!this.file) return;
    this.#moved = true;
    this.#writing ??= this.#startWriting(this.file);
  }

  /** Makes what has been written outlast a power cut. */
  async sync(): Promise<void> {
    if (this.file && this.found) await writeAt(this.file.path, 0, new Uint8Array(), { sync: true });
  }

  get #position(): Position {
    return { id: this.id, underWay: Number(this.underWay) };
  }

  #startWriting(file: SealedFile<Position>): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, PATIENCE_MS);
      void this.#writeMoves(file).then(() => {
        clearTimeout(timer);
        resolve();
      });
    });
  }

  async #writeMoves(file: SealedFile<Position>): Promise<void> {
    // One event's arrival and the next one's departure then share a write.
    await undefined;
    while (this.#moved) {
      this.#moved = false;
      // The journal reports a full disk. A stale cursor costs only repeats.
      await writeAt(file.path, 0, file.lineOf(this.#position), { keepOpen: true }).catch(() => {});
    }
    this.#writing = undefined;
  }
}
