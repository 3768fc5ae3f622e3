import { join } from "node:path";
import { SealedFile, seal } from "./sealed.ts";
import { writeAt } from "./write-at.ts";

const FORMAT = 1;

/**
 * How far one output has got. It is written in place and not synced, so after a power cut it may be behind: then some
 * events are delivered again, with the same ids.
 */
export class Cursor {
  readonly #path: string | undefined;
  /** Of the last event that was delivered. */
  id = 0;
  /** The next event has set out, and may or may not have arrived. */
  underWay = false;
  /** False for a new cursor, and for one whose file was lost. */
  readonly found: boolean = false;

  /** With no state folder, it is kept in memory only. */
  constructor(stateFolder: string | undefined, output: string) {
    if (stateFolder === undefined) return;
    this.#path = join(stateFolder, `${output}.cursor`);
    const saved = new SealedFile<{ id: number; underWay?: 0 | 1 }>(this.#path, FORMAT).read(() => {});
    this.id = saved?.id ?? 0;
    this.underWay = saved?.underWay === 1;
    this.found = saved !== undefined;
  }

  get isKept(): boolean {
    return this.#path !== undefined;
  }

  moveTo(id: number, underWay = false): void {
    this.id = id;
    this.underWay = underWay;
    if (this.#path === undefined) return;
    try {
      // Ids only rise and the flag is one digit, so each line covers the one before it.
      writeAt(this.#path, 0, Buffer.from(seal(JSON.stringify({ format: FORMAT, id, underWay: Number(underWay) }))));
    } catch {
      // The journal reports a full disk. A stale cursor costs only repeats.
    }
  }
}
