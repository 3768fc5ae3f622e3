/** From the paths that a user names to streams of UTF-8. */
import { createReadStream, readdirSync, statSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { pipeline } from "node:stream";
import { InputError } from "../../firmware-bridge/input-error.ts";
import type { DataOptions } from "./options.ts";
import type { Tally } from "./tally.ts";

const CHUNK_BYTES = 1 << 20;
const TABLE_ENDING = /\.((csv|tsv|txt|dat)(\.gz)?|xlsx)$/i;
const GZIP_MAGIC = "1f8b";
const ZIP_MAGIC = "504b0304";
const OLD_EXCEL_MAGIC = "d0cf11e0";
const BYTE_ORDER_MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

/** The files at some paths. A folder stands for the tables in and below it but `logs`, in the order of their names. */
export function listFiles(paths: readonly string[], logs: readonly (string | undefined)[] = []): string[] {
  const isLog = (file: string) => logs.some((log) => log !== undefined && resolve(log) === resolve(file));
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

/** The unit of each file that has no unit column: its path below the folder that they share, less the ending. */
export function unitNames(files: readonly string[]): string[] {
  if (files.length === 1) return ["1"];
  const paths = files.map((file) => resolve(file).replace(TABLE_ENDING, "").split(sep));
  const sharedDepth = paths[0].findIndex((part, depth) => paths.some((path) => path[depth] !== part));
  return paths.map((path) => path.slice(sharedDepth).join("/"));
}

/** A table file as chunks of UTF-8, whether it is plain, gzipped, in another encoding or a workbook. */
export async function* readText(file: string, options: DataOptions, tally?: Tally): AsyncGenerator<Buffer> {
  try {
    // A folder may hold thousands of small files, and a pipe has no size.
    const highWaterMark = Math.min(statSync(file).size || CHUNK_BYTES, CHUNK_BYTES);
    let { magic, chunks } = await peek(createReadStream(file, { highWaterMark }));
    if (magic.startsWith(GZIP_MAGIC)) {
      const { createGunzip } = await import("node:zlib");
      ({ magic, chunks } = await peek(pipeline(chunks, createGunzip({ chunkSize: CHUNK_BYTES }), () => {})));
    }
    if (magic === OLD_EXCEL_MAGIC) {
      throw new InputError("save this workbook as .xlsx with no password, or as CSV", { file });
    }
    const encoding = BYTE_ORDER_MARKS[magic.slice(0, 4)] ?? options.encoding;
    if (magic === ZIP_MAGIC) yield* (await import("./workbook.ts")).sheetAsCsv(chunks, file, options.sheet, tally);
    else yield* encoding ? recode(chunks, encoding) : chunks;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code?.startsWith("Z_")) throw new InputError(`the gzip data is damaged or cut short (${message})`, { file });
    if (code === "ERR_ENCODING_NOT_SUPPORTED") throw new InputError(`there is no encoding "${options.encoding}"`);
    throw error;
  }
}

/** A stream's first four bytes in hex, and the whole stream. It is opened once, so that a pipe can be read too. */
async function peek(stream: AsyncIterable<Buffer>): Promise<{ magic: string; chunks: AsyncIterable<Buffer> }> {
  const rest = stream[Symbol.asyncIterator]();
  const first = await rest.next();
  async function* chunks() {
    try {
      for (let next = first; !next.done; next = await rest.next()) yield next.value;
    } finally {
      await rest.return?.();
    }
  }
  return { magic: first.done ? "" : first.value.toString("hex", 0, 4), chunks: chunks() };
}

async function* recode(chunks: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}
