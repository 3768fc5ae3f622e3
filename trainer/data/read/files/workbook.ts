/** The sheets of an xlsx workbook as CSV, so that they are then read as any other table. */
import { buffer } from "node:stream/consumers";
import { strFromU8, type UnzipFileInfo, unzipSync } from "fflate";
import readWorkbook from "read-excel-file/node";
import { provenMark } from "../../../../core/cells.ts";
import { InputError } from "../../../../core/input-error.ts";
import { nameFinder } from "../../../../core/names.ts";
import { DAY_MS, HOUR_MS } from "../../../../core/times.ts";
import { quoted, quotedList } from "../../../../core/wording.ts";
import { MAX_TITLE_ROWS } from "../../../../table/layout/head.ts";
import type { Tally } from "../tally.ts";
import { csvChunks } from "./csv.ts";
import type { Text } from "./files.ts";

/** Some ten million cells. The library holds a whole workbook in memory, at about six times this size. */
const MAX_UNPACKED_MB = 300;
/** A workbook counts days from the end of 1899, or else from 1904. */
const EPOCH_MS = Date.UTC(1899, 11, 30);
const LATER_EPOCH_MS = Date.UTC(1904, 0, 1);
/** A smaller count is a time of day or a duration, such as 49:30:00, and no date. */
const MAX_DURATION_MS = 10_000 * DAY_MS;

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
  yield* csvChunks(rows, mark);
}

async function readSheets(chunks: AsyncIterable<Buffer>, file: string) {
  const bytes = await buffer(chunks);
  try {
    if (unpackedBytes(bytes) <= MAX_UNPACKED_MB * 1e6) return withDatesSpelt(await readWorkbook(bytes), bytes);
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

/** The library knows of the later epoch where the workbook says "1", but not where it says "true", as LibreOffice's do. */
function withDatesSpelt(sheets: readonly { sheet: string; data: Rows }[], zip: Buffer) {
  const [settings = new Uint8Array()] = Object.values(
    unzipSync(zip, { filter: ({ name }) => name === "xl/workbook.xml" }),
  );
  const isLater = /\bdate1904=["'](1|true)["']/.exec(strFromU8(settings))?.[1];
  const spell = (date: Date) => {
    // Days are counted in floating point.
    const countMs = Math.round(date.getTime() / 10) * 10 - (isLater === "1" ? LATER_EPOCH_MS : EPOCH_MS);
    if (countMs >= 0 && countMs < MAX_DURATION_MS) {
      return String(Math.floor(countMs / HOUR_MS)).padStart(2, "0") + new Date(countMs).toISOString().slice(13, -1);
    }
    const text = new Date(countMs + (isLater ? LATER_EPOCH_MS : EPOCH_MS)).toISOString();
    return text.replace(/T00:00:00.000Z|Z/, "").replace("T", " ");
  };
  const spellRow = (row: Rows[number]) => row.map((cell) => (cell instanceof Date ? spell(cell) : cell));
  return sheets.map(({ sheet, data }) => ({ sheet, data: data.map(spellRow) }));
}
