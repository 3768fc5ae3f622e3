/** Tells what each row of a maintenance log is: a failure, a repair, or neither. */
import { nameKey } from "../../../../core/names.ts";
import { quoted, quotedList } from "../../../../core/wording.ts";
import type { Column } from "../../read/columns/column.ts";
import type { Table } from "../../read/columns/table.ts";
import type { Tally } from "../../read/tally.ts";
import { readFlags } from "../rows/spans.ts";

export type Kind = "failed" | "repaired";

const KIND_COLUMN =
  /^(event|type|kind|action|activity|status|state|category|class|severity|level|art)$|(event|entry|maintenance|work|order)(type|kind)$/;
export const KIND_WORDS: Record<Kind, RegExp> = {
  failed: /fail|break ?down|broke|corrective|unplanned|unscheduled|ausfall|störung|^[ce]m$/i,
  repaired: /repair|replace|overhaul|prevent|maintenance|service|planned|scheduled|reparatur|wartung|^pm$/i,
};
/** Work that was not done, and a failure that was none. */
const DENIAL =
  /\b(no|not|non|kein\w*)[ -](fail|fault|break|repair|replace|ausfall|störung)|false alarm|cancel|rejected|storniert/i;
/** In a log of failures, these are failures too. */
const STOP_WORDS = /stop|trip|fault|shut ?down|outage|^down$|critical|stillstand/i;
const OTHER_WORDS =
  /info|warn|notice|note|comment|inspect|check|clean|^(ok|normal|up|running|run|idle|standby|(re)?start\w*|back in .*|in service)$/i;

/** "other" for a word that is known to be neither; undefined for one that is not known. */
function meaningOf(cell: string, usual: Kind): Kind | "other" | undefined {
  const text = cell.normalize("NFKC");
  if (DENIAL.test(text) || /^(back )?in service$/i.test(text)) return "other";
  const kind = (["failed", "repaired"] as const).find((each) => KIND_WORDS[each].test(text));
  if (kind) return kind;
  if (OTHER_WORDS.test(text)) return "other";
  return usual === "failed" && STOP_WORDS.test(text) ? usual : undefined;
}

/**
 * By failed and repaired columns, or else by the words of a column such as "event", of which all the rows are heard.
 * Where nothing tells, a row is of the `usual` kind. Returns the columns that it has looked at, too.
 */
export function kindReader(log: Table, usual: Kind, tally: Tally) {
  const [failed, repaired] = [log.roles.failed, log.roles.repaired].map((column) => column && readFlags(log, column));
  const columns = log.inputs.filter(({ name }) => KIND_COLUMN.test(nameKey(name)));
  if (failed || repaired) {
    return { columns, kindOf: (row: number) => (failed?.(row) ? "failed" : repaired?.(row) ? "repaired" : undefined) };
  }
  const rows = [...Array(log.rowCount).keys()];
  const isKind = (meaning?: string) => meaning === "failed" || meaning === "repaired";
  const known = (column: Column) => rows.filter((row) => isKind(meaningOf(column.spell(row), usual))).length;
  const [teller] = columns.filter(known).sort((a, b) => known(b) - known(a));
  for (const column of teller ? [] : columns) {
    const unknown = rows.filter((row) => !meaningOf(column.spell(row), usual));
    const words = [...new Set(unknown.map((row) => column.spell(row)))];
    const what = `Log entries taken as ${usual === "failed" ? "failures" : "repairs"}, though their ${quoted(column.name)}`;
    if (words.length > 1)
      tally.add(`${what} is not understood (${quotedList(words, 5)})`, log.placeOf(unknown[0]), unknown.length);
  }
  const kindOf = (row: number): Kind | undefined => {
    const denial = columns.find((column) =>
      teller ? DENIAL.test(column.spell(row)) : meaningOf(column.spell(row), usual),
    );
    const column = denial ?? teller;
    const meaning = column ? meaningOf(column.spell(row), usual) : usual;
    if (meaning === "failed" || meaning === "repaired") return meaning;
    tally.add(`Log entries ${quoted(column.spell(row))}, neither failure nor repair`, log.placeOf(row));
    return undefined;
  };
  return { columns, kindOf };
}
