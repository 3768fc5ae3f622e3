/** Results go to standard output and remarks to standard error. Progress is shown only on a terminal. */
import { once } from "node:events";
import { printable } from "../../core/cells.ts";

const CHUNK_CHARACTERS = 1 << 16;

/** Replaces the line of progress. Empty text clears it. */
export function showProgress(text: string): void {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === "dumb") return;
  stderr.cursorTo(0);
  stderr.write(text.slice(0, (stderr.columns || 80) - 1));
  stderr.clearLine(1);
}

/** Names from a user's file must not steer the terminal. */
function inert(text: string): string {
  return text.split("\n").map(printable).join("\n");
}

/** Prints each group of lines as a paragraph. */
export function tell(...paragraphs: readonly (readonly string[])[]): void {
  showProgress("");
  for (const lines of paragraphs) if (lines.length > 0) process.stdout.write(`${inert(lines.join("\n"))}\n\n`);
}

export function warn(warnings: readonly string[]): void {
  showProgress("");
  for (const warning of warnings) process.stderr.write(`Warning: ${inert(warning)}\n`);
}

export function printJson(value: unknown): void {
  showProgress("");
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

/** Prints text of any length in bounded memory, no faster than it is read. */
export async function stream(pieces: Iterable<string>): Promise<void> {
  showProgress("");
  let chunk = "";
  for (const piece of pieces) {
    chunk += piece;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    if (!process.stdout.write(chunk)) await once(process.stdout, "drain");
    chunk = "";
  }
  process.stdout.write(chunk);
}
