/** A file of JSON objects or of labelled lines, as a gateway is sent them, turned into CSV. */
import { parseFlag } from "../../../core/cells.ts";
import { InputError } from "../../../core/input-error.ts";
import { columnFinder, readHeadings } from "../../../core/names.ts";
import { FLAG_ROLES, flagOf } from "../../../table/flags.ts";
import { neededNames } from "../../../table/options.ts";
import { type Fields, holdsRecords, RecordCells, recordsIn, refuseJsonArray } from "../../../table/records.ts";
import { csvChunks } from "./csv.ts";
import type { Text } from "./files.ts";
import type { DataOptions } from "./options.ts";
import type { Tally } from "./tally.ts";

const MAX_MB = 300;

/** Any other text is passed on as it is. Records are read whole, since their last may bring a new key. */
export async function* recordsAsCsv(chunks: Text["chunks"], file: string, options: DataOptions, tally: Tally) {
  const held: Buffer[] = [];
  let bytes = 0;
  let areRecords: boolean | undefined;
  for await (const chunk of chunks) {
    if (areRecords === undefined) refuseJsonArray(chunk, file);
    areRecords ??= holdsRecords(chunk);
    if (!areRecords) yield chunk;
    else {
      held.push(chunk);
      bytes += chunk.length;
    }
    if (bytes > MAX_MB * 1e6)
      throw new InputError(`JSON or labelled lines may take at most ${MAX_MB} MB a file`, { file });
  }
  if (!areRecords) return;
  const needed = neededNames(options);
  const records = recordsIn(Buffer.concat(held), needed, (line) =>
    tally.add("Lines that are no record, skipped", { file, line }),
  );
  yield* csvChunks(tabulate(records, needed, options));
}

/** As on a gateway, a record with none of a monitor's signals is no frame, unless it ends a life. */
function* tabulate(records: readonly Fields[], needed: readonly string[], options: DataOptions) {
  const cells = new RecordCells();
  for (const record of records) cells.load(record);
  yield cells.keys;
  const find = columnFinder(readHeadings(cells.keys).map(({ name }) => name));
  const signals = needed.map(find).filter((column) => column >= 0);
  const flags = FLAG_ROLES.map((role) => find(flagOf(role, options)?.column ?? role));
  for (const record of records) {
    cells.load(record);
    const endsLife = flags.some((column) => parseFlag(cells.text(column)) !== false);
    if (endsLife || signals.length === 0 || signals.some((column) => cells.has(column))) yield cells.texts();
  }
}
