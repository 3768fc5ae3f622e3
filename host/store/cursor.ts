import { join } from "node:path";
import { SealedFile, seal } from "./sealed.ts";
import { writeAt } from "./write-at.ts";

const FORMAT = 1;

/**
 * The id of the last event that one output has delivered. It is written in place and not synced, so after a power cut
 * it may be behind: then some events are delivered again, with the same ids.
 */
export class Cursor {
  readonly #path: string | undefined;
  id = 0;

  /** With no state folder, it is kept in memory only. */
  constructor(stateFolder: string | undefined, output: string) {
    if (stateFolder === undefined) return;
    this.#path = join(stateFolder, `${output}.cursor`);
    this.id = new SealedFile<{ id: number }>(this.#path, FORMAT).read(() => {})?.id ?? 0;
  }

  moveTo(id: number): void {
    this.id = id;
    if (this.#path === undefined) return;
    try {
      // Ids only rise, so each line covers the one before it.
      writeAt(this.#path, 0, Buffer.from(seal(JSON.stringify({ format: FORMAT, id }))));
    } catch {
      // The journal reports a full disk. A stale cursor costs only repeats.
    }
  }
}
