/** `forewarn-host decode` */
import { once } from "node:events";
import { createReadStream, createWriteStream, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { InputError } from "../../core/input-error.ts";
import { describeDrops } from "../../firmware-bridge/feed/feed.ts";
import { type AnySource, protocolOf } from "../../firmware-bridge/feed/protocols.ts";
import type { Choice } from "../../firmware-bridge/feed/survey.ts";
import { type TableOutput, tabulateFrames, tabulateReadings } from "../../firmware-bridge/feed/tabulate.ts";
import { log } from "../health/log.ts";

/** Lines are written a chunk's worth at a time. */
class StandardOutput implements TableOutput {
  private text = "";
  readonly problem = log;

  readonly write = (line: string): void => {
    this.text += line;
  };

  readonly drain = async (): Promise<void> => {
    const hasRoom = process.stdout.write(this.text);
    this.text = "";
    if (!hasRoom) await once(process.stdout, "drain");
  };
}

/** A copy of a pipe's data, for a job that reads it twice. It is removed at exit. */
async function spool(input: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "forewarn-"));
  process.once("exit", () => rmSync(folder, { recursive: true }));
  const path = join(folder, "log");
  await pipeline(input === "-" ? process.stdin : createReadStream(input), createWriteStream(path));
  return path;
}

export async function decodeLog(given: AnySource, choice: Choice): Promise<void> {
  const input = given.input as string;
  const source: AnySource = { ...given, protocol: protocolOf(given) === "lines" ? "candump" : protocolOf(given) };
  if (source.running !== undefined && source.periodMs === undefined) throw new InputError("--running needs --period");
  const output = new StandardOutput();
  const rereadable = async () => (input === "-" || statSync(input).isFIFO() ? spool(input) : input);
  const { bytes, dropped } =
    source.periodMs === undefined
      ? await tabulateReadings(source, choice, output)
      : await tabulateFrames({ ...source, input: await rereadable() }, choice, output);
  if (bytes === 0) throw new InputError("the log is empty", { file: input });
  await output.drain();
  if (Object.keys(dropped).length > 0) log(`frames left out: ${describeDrops(dropped)}`);
}
