import { exitOnClosedPipe } from "../failure.ts";
import { log } from "../service/faults.ts";
import type { Outbox } from "../service/outbox.ts";
import type { Cursor } from "../store/cursor.ts";
import type { Entry } from "../store/journal.ts";
import { Output } from "./output.ts";

/** The most that a kill can keep from a stalled reader. The rest is printed after the restart. */
const EVENTS_PER_WRITE = 16;

/** Node writes to a terminal synchronously, so Ctrl-S or a dead SSH link would stop the monitoring. */
function unblockTerminal(stream: NodeJS.WriteStream): void {
  if (stream.isTTY) (stream as { _handle?: { setBlocking?(on: boolean): void } })._handle?.setBlocking?.(false);
}

/** One JSON object a line. */
export class StdoutOutput extends Output {
  protected open = true;

  /** `essential`: the process has no other purpose, and ends when its reader leaves. */
  constructor(outbox: Outbox, cursor: Cursor, essential: boolean) {
    super("stdout", outbox, cursor);
    process.stdout.removeListener("error", exitOnClosedPipe).on("error", (error) => {
      if (essential) exitOnClosedPipe(error);
      if (this.open) log(`events cannot be printed (${error.code}). Monitoring goes on`);
      this.open = false;
    });
    if (!essential) [process.stdout, process.stderr].forEach(unblockTerminal);
  }

  protected deliver(entries: readonly Entry[], from = 0): Promise<void> | undefined {
    for (let first = from; first < entries.length; first += EVENTS_PER_WRITE) {
      const written = this.#print(entries.slice(first, first + EVENTS_PER_WRITE));
      if (process.stdout.writableLength > 0) return written.then(() => this.deliver(entries, first + EVENTS_PER_WRITE));
    }
    return undefined;
  }

  #print(entries: readonly Entry[]): Promise<void> {
    // The cursor goes first: no kill can then make an event appear twice, and the journal has it in any case.
    this.cursor.moveTo(entries[entries.length - 1].id);
    return new Promise((resolve) => {
      process.stdout.write(`${entries.map(({ json }) => json).join("\n")}\n`, (error) => {
        if (!error) this.open = true;
        resolve();
      });
    });
  }

  async close(): Promise<void> {}
}
