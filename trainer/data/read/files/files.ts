/** From the paths that a user names to streams of UTF-8. */
import { closeSync, fstatSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { unescape as decodePercents } from "node:querystring";
import { InputError, type Place } from "../../../../core/input-error.ts";
import { unpack } from "../../../../table/bytes.ts";
import { namesTheUnit } from "../../../../table/roles.ts";
import type { DataOptions } from "../options.ts";
import type { Tally } from "../tally.ts";

const CHUNK_BYTES = 1 << 20;
const PIPE_BYTES = 1 << 16;
const TABLE_ENDING = /\.((csv|tsv|txt|dat|lvm|jsonl|ndjson)(\.gz)?|xlsx|parquet)$/i;

/** A file's text, or that of one sheet in it. */
export interface Text {
  /** Named only if the workbook gives several. */
  readonly sheet?: string;
  readonly chunks: AsyncIterable<Buffer> | Iterable<Buffer>;
}

/** The files at some paths. A folder stands for the tables in and below it but `logs`, in the order of their names. */
export function listFiles(paths: readonly string[], logs: readonly (string | undefined)[] = []): string[] {
  const isLog = (file: string) => logs.some((log) => log !== undefined && resolve(log) === resolve(file));
  if (paths.length === 0) throw new InputError("name a file of data");
  return paths.flatMap((path) => {
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found) throw new InputError("there is no such file or folder", { file: path });
    if (!found.isDirectory()) return [path];
    const names = readdirSync(path, { recursive: true, encoding: "utf8" })
      // Office keeps "~$" lock files beside open workbooks.
      .filter((name) => TABLE_ENDING.test(name) && !/(^|[\\/])(\.|~\$)/.test(name) && !isLog(join(path, name)))
      .sort(new Intl.Collator("en", { numeric: true }).compare);
    if (names.length === 0)
      throw new InputError("this folder holds no .csv, .tsv, .txt, .xlsx or .parquet file", { file: path });
    return names.map((name) => join(path, name));
  });
}

/**
 * Each of several files' path below the folder that they share, less the ending. A file on its own needs no name.
 * Spark and pandas save the parts of one unit in a folder such as "unit=7", and leave that column out.
 */
export function shortNames(files: readonly string[]): string[] {
  const paths = files.map((file) => resolve(file).replace(TABLE_ENDING, "").split(sep));
  const sharedDepth = paths[0].findIndex((part, depth) => paths.some((path) => path[depth] !== part));
  return paths.map((path) => {
    const partition = path.map((part) => part.split("=")).find(([key, value]) => value && namesTheUnit(key));
    return partition ? decodePercents(partition[1]) : files.length === 1 ? "" : path.slice(sharedDepth).join("/");
  });
}

/** The tables in a file, whether it is plain, gzipped, in another encoding, a workbook or Parquet. */
export async function openTexts(file: string, options: DataOptions, tally?: Tally): Promise<Text[]> {
  const { form, chunks } = await unpack(chunksOf(file), file, options.encoding);
  if (form === "zip") return (await import("./workbook.ts")).sheetsAsCsv(chunks, file, options.sheet, tally);
  if (form === "parquet") return [{ chunks: (await import("./parquet.ts")).parquetAsCsv(chunks, file) }];
  return [{ chunks }];
}

/** Text that did not decode holds the replacement character. */
export function requireDecoded(text: string, place: Place): void {
  if (!text.includes("\uFFFD")) return;
  throw new InputError("this is not UTF-8. Save it as UTF-8, or add --encoding windows-1252 for Excel's CSV", place);
}

/** Blocking reads: in a folder of thousands of files, a read stream's trips to the thread pool cost most of the time. */
async function* chunksOf(file: string): AsyncGenerator<Buffer> {
  // Standard input may be a socket, which cannot be opened by its name.
  const descriptor = file === "/dev/stdin" ? 0 : openSync(file, "r");
  try {
    // A pipe has no size.
    const size = Math.min(fstatSync(descriptor).size || PIPE_BYTES, CHUNK_BYTES);
    for (;;) {
      const chunk = Buffer.allocUnsafe(size);
      const length = readSync(descriptor, chunk);
      if (length === 0) return;
      yield chunk.subarray(0, length);
    }
  } finally {
    if (descriptor > 0) closeSync(descriptor);
  }
}
