/**
 * Writes to the state folder, one at a time and in the order asked. So a crash leaves what a host that waited for each
 * would have left a moment earlier, and yet nothing waits.
 */
import type { Faults } from "../../health/faults.ts";
import { isSystemError } from "./files.ts";

/** A write that takes longer than this is not waited for. A slow SD card takes a few seconds. */
const STALL_MS = 15_000;
/** What a waiting write costs in memory, beside its data. */
const WRITE_BYTES = 512;
/** With this much waiting, the disk is not keeping up. */
const MAX_WAITING_BYTES = 32 << 20;

interface Job {
  readonly subject: string;
  readonly write: () => Promise<unknown>;
  readonly bytes: number;
  readonly done: (written: boolean) => void;
}

export class WriteQueue {
  stalled = false;
  onStall = () => {};
  #jobs: Job[] = [];
  #last: Promise<unknown> = Promise.resolve();
  #waitingBytes = 0;

  constructor(readonly faults: Faults) {}

  /** The share of its limit that is waiting. */
  get load(): number {
    return this.#waitingBytes / MAX_WAITING_BYTES;
  }

  /** Resolves to whether it worked. A system error is a fault of `subject`, until such writes work again. */
  add(subject: string, write: () => Promise<unknown>, bytes = 0): Promise<boolean> {
    if (this.#waitingBytes === 0) queueMicrotask(() => this.#work());
    this.#waitingBytes += bytes + WRITE_BYTES;
    const result = new Promise<boolean>((done) => this.#jobs.push({ subject, write, bytes, done }));
    this.#last = result;
    return result;
  }

  /** Resolves once all that was asked so far has been tried. */
  async settled(): Promise<void> {
    await this.#last;
  }

  async #work(): Promise<void> {
    const timer = setTimeout(() => this.#stall(), STALL_MS).unref();
    while (this.#jobs.length > 0) {
      for (const { subject, write, bytes, done } of this.#jobs.splice(0)) {
        timer.refresh();
        try {
          await write();
          this.faults.end(subject);
          done(true);
        } catch (error) {
          if (!isSystemError(error)) throw error;
          this.faults.begin(subject, `${subject} cannot be written: ${error.message}`);
          done(false);
        }
        this.stalled = false;
        this.faults.end("the disk");
        this.#waitingBytes -= bytes + WRITE_BYTES;
      }
    }
    clearTimeout(timer);
  }

  #stall(): void {
    this.stalled = true;
    this.faults.begin("the disk", `the disk has not finished a write in ${STALL_MS / 1000} s`);
    this.onStall();
  }
}
