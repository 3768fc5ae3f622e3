/** From the paths that a user names to streams of UTF-8. */
import { closeSync, fstatSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { pipeline } from "node:stream";
import { InputError } from "../../../core/input-error.ts";
import type { DataOptions } from "./options.ts";
import type { Tally } from "./tally.ts";

const CHUNK_BYTES = 1 << 20;
const TABLE_ENDING = /\.((csv|tsv|txt|dat)(\.gz)?|xlsx)$/i;
const GZIP_MAGIC = "1f8b";
const ZIP_MAGIC = "504b0304";
const OLD_EXCEL_MAGIC = "d0cf11e0";
const BYTE_ORDER_MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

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
    if (names.length === 0) throw new InputError("this folder holds no .csv, .tsv, .txt or .xlsx file", { file: path });
    return names.map((name) => join(path, name));
  });
}

/** Each of several files' path below the folder that they share, less the ending. A file on its own needs no name. */
export function shortNames(files: readonly string[]): string[] {
  if (files.length === 1) return [""];
  const paths = files.map((file) => resolve(file).replace(TABLE_ENDING, "").split(sep));
  const sharedDepth = paths[0].findIndex((part, depth) => paths.some((path) => path[depth] !== part));
  return paths.map((path) => path.slice(sharedDepth).join("/"));
}

/** The tables in a file, whether it is plain, gzipped, in another encoding or a workbook. */
export async function openTexts(file: string, options: DataOptions, tally?: Tally): Promise<Text[]> {
  let { magic, chunks } = await peek(chunksOf(file));
  if (magic.startsWith(GZIP_MAGIC)) ({ magic, chunks } = await peek(gunzip(chunks, file)));
  if (magic === OLD_EXCEL_MAGIC) {
    throw new InputError("save this workbook as .xlsx with no password, or as CSV", { file });
  }
  if (magic === ZIP_MAGIC) return (await import("./workbook.ts")).sheetsAsCsv(chunks, file, options.sheet, tally);
  const encoding = BYTE_ORDER_MARKS[magic.slice(0, 4)] ?? options.encoding;
  return [{ chunks: encoding ? recode(chunks, encoding) : chunks }];
}

/** Blocking reads: in a folder of thousands of files, a read stream's trips to the thread pool cost most of the time. */
async function* chunksOf(file: string): AsyncGenerator<Buffer> {
  // Standard input may be a socket, which cannot be opened by its name.
  const descriptor = file === "/dev/stdin" ? 0 : openSync(file, "r");
  try {
    // A pipe has no size.
    const chunk = Buffer.allocUnsafe(Math.min(fstatSync(descriptor).size || CHUNK_BYTES, CHUNK_BYTES));
    for (let length = readSync(descriptor, chunk); length > 0; length = readSync(descriptor, chunk)) {
      yield Buffer.from(chunk.subarray(0, length));
    }
  } finally {
    if (descriptor > 0) closeSync(descriptor);
  }
}

/** A stream's first four bytes in hex, and the whole stream. It is opened once, so that a pipe can be read too. */
async function peek(rest: AsyncGenerator<Buffer>): Promise<{ magic: string; chunks: AsyncIterable<Buffer> }> {
  const first = await rest.next();
  async function* chunks() {
    try {
      if (!first.done) yield first.value;
      yield* rest;
    } finally {
      await rest.return(undefined);
    }
  }
  return { magic: first.done ? "" : first.value.toString("hex", 0, 4), chunks: chunks() };
}

async function* gunzip(chunks: AsyncIterable<Buffer>, file: string): AsyncGenerator<Buffer> {
  const { createGunzip } = await import("node:zlib");
  try {
    yield* pipeline(chunks, createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  } catch (error) {
    throw new InputError(`the gzip data is damaged or cut short (${(error as Error).message})`, { file });
  }
}

async function* recode(chunks: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<Buffer> {
  let decoder: TextDecoder;
  try {
    decoder = new TextDecoder(encoding);
  } catch {
    throw new InputError(`there is no encoding "${encoding}"`);
  }
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}
