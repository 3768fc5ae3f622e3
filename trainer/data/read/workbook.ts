/** The sheets of an xlsx workbook as CSV, so that they are then read as any other table. */
import { buffer } from "node:stream/consumers";
import { type UnzipFileInfo, unzipSync } from "fflate";
import readWorkbook from "read-excel-file/node";
import { type DecimalMark, provenMark } from "../../../core/cells.ts";
import { InputError } from "../../../core/input-error.ts";
import { nameFinder } from "../../../core/names.ts";
import { quoted, quotedList } from "../../../core/wording.ts";
import type { Text } from "./files.ts";
import { MAX_TITLE_ROWS } from "./layout.ts";
import type { Tally } from "./tally.ts";

/** Some ten million cells. The library holds a whole workbook in memory, at about six times this size. */
const MAX_UNPACKED_MB = 300;
const ROWS_A_CHUNK = 10_000;

type Rows = readonly (readonly unknown[])[];

/** The sheet of that name; or else the longest, with any others that have its header. */
export async function sheetsAsCsv(
  chunks: AsyncIterable<Buffer>,
  file: string,
  name?: string,
  tally?: Tally,
): Promise<Text[]> {
  const sheets = (await readSheets(chunks, file)).filter(({ data }) => data.length > 0);
  if (sheets.length === 0) throw new InputError("the workbook is empty", { file });
  if (name !== undefined) {
    const names = sheets.map(({ sheet }) => sheet);
    const named = sheets[nameFinder(names)(name)];
    if (!named) throw new InputError(`there is no sheet ${quoted(name)}, only ${quotedList(names)}`, { file });
    return [{ chunks: csvOf(named.data) }];
  }
  const longest = sheets.toSorted((a, b) => b.data.length - a.data.length)[0];
  const alike = sheets.filter(({ data }) => headerOf(data) === headerOf(longest.data));
  const others = sheets.filter((sheet) => !alike.includes(sheet)).map(({ sheet }) => sheet);
  tally?.add(`Sheets unlike the longest, not read (${quotedList(others, 3)})`, { file }, others.length);
  return alike.map(({ sheet, data }) => ({ sheet: alike.length > 1 ? sheet : undefined, chunks: csvOf(data) }));
}

/** The first of the fullest rows near the top. A title above it may differ from sheet to sheet. */
function headerOf(rows: Rows): string {
  const top = rows.slice(0, MAX_TITLE_ROWS).map((row) => row.filter((cell) => cell !== null));
  return top.reduce((fullest, row) => (row.length > fullest.length ? row : fullest)).join();
}

function* csvOf(rows: Rows): Generator<Buffer> {
  // Numbers that were typed as text keep their decimal comma, so the others must get one too.
  const marks = rows
    .slice(0, MAX_TITLE_ROWS)
    .flatMap((row) => row.map((cell) => typeof cell === "string" && provenMark(cell)));
  const mark = marks.includes(",") && !marks.includes(".") ? "," : ".";
  for (let first = 0; first < rows.length; first += ROWS_A_CHUNK) {
    const lines = rows
      .slice(first, first + ROWS_A_CHUNK)
      .map((row) => `${row.map((cell) => spell(cell, mark)).join(",")}\n`);
    yield Buffer.from(lines.join(""));
  }
}

async function readSheets(chunks: AsyncIterable<Buffer>, file: string) {
  const bytes = await buffer(chunks);
  try {
    if (unpackedBytes(bytes) <= MAX_UNPACKED_MB * 1e6) return await readWorkbook(bytes);
  } catch (error) {
    const reason = `this is no readable xlsx workbook (${(error as Error).message}). Unpack a zip; save any other as xlsx`;
    throw new InputError(reason, { file });
  }
  throw new InputError(`a workbook may unpack to at most ${MAX_UNPACKED_MB} MB; save the sheet as CSV`, { file });
}

/** By the zip's directory; nothing is unpacked. */
function unpackedBytes(zip: Buffer): number {
  let total = 0;
  const filter = ({ originalSize }: UnzipFileInfo) => {
    total += originalSize;
    return false;
  };
  unzipSync(zip, { filter });
  return total;
}

function spell(cell: unknown, mark: DecimalMark): string {
  if (typeof cell === "number" && mark === ",") return `"${String(cell).replace(".", mark)}"`;
  if (cell instanceof Date) return spellDate(cell);
  return typeof cell === "string" ? `"${cell.replaceAll('"', '""')}"` : String(cell ?? "");
}

/** A workbook counts days in floating point from the end of 1899, where a time with no date falls too. */
function spellDate(date: Date): string {
  const [day, clock] = new Date(Math.round(date.getTime() / 10) * 10).toISOString().slice(0, -1).split("T");
  if (day < "1900") return clock;
  return clock === "00:00:00.000" ? day : `${day} ${clock}`;
}
