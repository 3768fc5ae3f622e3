import { exitOnClosedPipe } from "../../core/failure.ts";
import type { Faults } from "../health/faults.ts";
import { log } from "../health/log.ts";
import type { Cursor } from "../store/journal/cursor.ts";
import type { Entry } from "../store/journal/journal.ts";
import type { Outbox } from "../store/journal/outbox.ts";
import { Output } from "./output.ts";

/** Node writes to a terminal synchronously, so Ctrl-S or a dead SSH link would stop the monitoring. */
function unblockTerminal(stream: NodeJS.WriteStream): void {
  if (stream.isTTY) (stream as { _handle?: { setBlocking?(on: boolean): void } })._handle?.setBlocking?.(false);
}

/** One JSON object a line. */
export class StdoutOutput extends Output {
  protected open = true;

  /** `essential`: the process has no other purpose, and ends when its reader leaves. */
  constructor(outbox: Outbox, cursor: Cursor, faults: Faults, essential: boolean) {
    super("stdout", outbox, cursor, faults);
    process.stdout.removeListener("error", exitOnClosedPipe).on("error", (error) => {
      if (essential) exitOnClosedPipe(error);
      if (this.open) log(`events cannot be printed (${error.code}). Monitoring goes on`);
      this.open = false;
    });
    if (!essential) [process.stdout, process.stderr].forEach(unblockTerminal);
  }

  protected async deliver(entries: readonly Entry[]): Promise<void> {
    const { cursor } = this;
    // One event a write leaves the least in doubt after a kill.
    for (const batch of cursor.file ? entries.map((entry) => [entry]) : [entries]) {
      const lines = batch.map(({ json }) => json).join("\n");
      // Printing it plainly could raise an alarm twice, and passing over it could lose one.
      const inDoubt = cursor.underWay;
      cursor.moveTo(cursor.id, true);
      if (cursor.file) await cursor.written;
      const text = inDoubt ? `{"event":"resent","original":${lines}}\n` : `${lines}\n`;
      const written = new Promise((resolve) => process.stdout.write(text, resolve));
      const error = (process.stdout.writableLength > 0 || process.stdout.errored) && (await written);
      if (error) {
        cursor.moveTo(cursor.id, inDoubt);
        throw error;
      }
      this.delivered(batch);
      this.open = true;
    }
  }
}
