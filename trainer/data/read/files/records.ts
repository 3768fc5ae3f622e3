/** A file of JSON objects or of labelled lines, as a gateway is sent them, turned into CSV. */
import { parseFlag } from "../../../../core/cells.ts";
import { InputError } from "../../../../core/input-error.ts";
import { columnFinder, readHeadings } from "../../../../core/names.ts";
import { FLAG_ROLES, flagOf } from "../../../../table/flags.ts";
import { neededNames } from "../../../../table/options.ts";
import {
  holdsRecords,
  type PlacedRecord,
  RecordCells,
  recordsIn,
  refuseJsonArray,
} from "../../../../table/records/records.ts";
import type { DataOptions } from "../options.ts";
import type { Tally } from "../tally.ts";
import { csvChunks } from "./csv.ts";
import type { Text } from "./files.ts";

const MAX_MB = 300;

/** Any other text is passed on as it is. Records are read whole, since their last may bring a new key. */
export async function* recordsAsCsv(chunks: Text["chunks"], file: string, options: DataOptions, tally: Tally) {
  const held: Buffer[] = [];
  let bytes = 0;
  let areRecords: boolean | undefined;
  for await (const chunk of chunks) {
    if (areRecords === undefined) refuseJsonArray(chunk, file);
    areRecords ??= holdsRecords(chunk);
    if (!areRecords) yield { chunk, startLine: 1 };
    else {
      held.push(chunk);
      bytes += chunk.length;
    }
    if (bytes > MAX_MB * 1e6) {
      throw new InputError(`JSON or labelled lines may take at most ${MAX_MB} MB a file`, { file });
    }
  }
  if (!areRecords) return;
  const needed = neededNames(options);
  const records = recordsIn(Buffer.concat(held), needed, (line) =>
    tally.add("Lines that are no record, skipped", { file, line }),
  );
  for (const chunk of csvChunks(tabulate(records, needed, options))) yield { chunk, startLine: 0 };
}

/**
 * The header is line 0, and empty rows keep each record at its own line. As on a gateway, a record with none of a
 * monitor's signals is no frame, unless it ends a life.
 */
function* tabulate(records: readonly PlacedRecord[], needed: readonly string[], options: DataOptions) {
  const cells = new RecordCells();
  for (const { fields } of records) cells.load(fields);
  yield cells.keys;
  let rowCount = 0;
  const find = columnFinder(readHeadings(cells.keys).map(({ name }) => name));
  const signals = needed.map(find).filter((column) => column >= 0);
  const flags = FLAG_ROLES.map((role) => find(flagOf(role, options)?.column ?? role));
  for (const { fields, line } of records) {
    cells.load(fields);
    const endsLife = flags.some((column) => parseFlag(cells.text(column)) !== false);
    if (!endsLife && signals.length > 0 && !signals.some((column) => cells.has(column))) continue;
    for (rowCount++; rowCount < line; rowCount++) yield [];
    yield cells.texts();
  }
}
