/** A sheet of an xlsx workbook as CSV, so that it is then read as any other table. */
import { buffer } from "node:stream/consumers";
import readWorkbook from "read-excel-file/node";
import { InputError } from "../../firmware-bridge/input-error.ts";
import { nameFinder } from "../../firmware-bridge/names.ts";
import type { Tally } from "./tally.ts";
import { quoted, quotedList } from "./wording.ts";

/** The library holds a whole workbook in memory, at many times its size on disk. */
const MAX_WORKBOOK_MB = 100;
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
  if (bytes.length > MAX_WORKBOOK_MB * 1e6) {
    throw new InputError(`a workbook may be at most ${MAX_WORKBOOK_MB} MB; save the sheet as CSV`, { file });
  }
  return readWorkbook(bytes).catch(({ message }: Error) => {
    throw new InputError(`this is no readable xlsx workbook (${message}); if it is a zip, unpack it`, { file });
  });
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
