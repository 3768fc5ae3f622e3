/** A sheet of an xlsx workbook as CSV, so that it is then read as any other table. */
import { buffer } from "node:stream/consumers";
import { type UnzipFileInfo, unzipSync } from "fflate";
import readWorkbook from "read-excel-file/node";
import { InputError } from "../../firmware-bridge/input-error.ts";
import { nameFinder } from "../../firmware-bridge/names.ts";
import type { Tally } from "./tally.ts";
import { quoted, quotedList } from "./wording.ts";

/** Some ten million cells. The library holds a whole workbook in memory, at about six times this size. */
const MAX_UNPACKED_MB = 300;
const ROWS_A_CHUNK = 10_000;

/** The sheet of that name, or else the longest. */
export async function* sheetAsCsv(chunks: AsyncIterable<Buffer>, file: string, name?: string, tally?: Tally) {
  const sheets = await readSheets(chunks, file);
  const names = sheets.map(({ sheet }) => sheet);
  const longest = sheets.toSorted((a, b) => b.data.length - a.data.length)[0];
  const rows = (name === undefined ? longest : sheets[nameFinder(names)(name)])?.data;
  if (!rows) throw new InputError(`there is no sheet ${quoted(name ?? "")}, only ${quotedList(names)}`, { file });
  const others = name === undefined ? sheets.filter(({ data }) => data !== rows && data.length > 0) : [];
  if (others.some(({ data }) => data[0].join() === rows[0].join())) {
    const advice = "choose one with --sheet, or save each as a file in one folder";
    throw new InputError(`the sheets ${quotedList(names)} hold tables alike: ${advice}`, { file });
  }
  tally?.add("Sheets other than the longest, not read", { file }, others.length);
  for (let first = 0; first < rows.length; first += ROWS_A_CHUNK) {
    const lines = rows.slice(first, first + ROWS_A_CHUNK).map((row) => `${row.map(spell).join(",")}\n`);
    yield Buffer.from(lines.join(""));
  }
}

async function readSheets(chunks: AsyncIterable<Buffer>, file: string) {
  const bytes = await buffer(chunks);
  try {
    if (unpackedBytes(bytes) <= MAX_UNPACKED_MB * 1e6) return await readWorkbook(bytes);
  } catch (error) {
    const reason = `this is no readable xlsx workbook (${(error as Error).message}); if it is a zip, unpack it`;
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

function spell(cell: unknown): string {
  if (cell instanceof Date) return spellDate(cell);
  return typeof cell === "string" ? `"${cell.replaceAll('"', '""')}"` : String(cell ?? "");
}

/** A workbook counts days in floating point from the end of 1899, where a time with no date falls too. */
function spellDate(date: Date): string {
  const [day, clock] = new Date(Math.round(date.getTime() / 10) * 10).toISOString().slice(0, -1).split("T");
  if (day < "1900") return clock;
  return clock === "00:00:00.000" ? day : `${day} ${clock}`;
}
