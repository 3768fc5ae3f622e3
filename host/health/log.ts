import { printable } from "../../core/cells.ts";

/** Text for people goes to standard error. If nobody reads it, it is dropped rather than piled up. */
export function log(message: string): void {
  if (!process.stderr.writableNeedDrain) process.stderr.write(`forewarn-host: ${printable(message)}\n`);
}

/** `JSON.stringify` leaves DEL and the C1 controls raw, and a terminal obeys some of them. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}
