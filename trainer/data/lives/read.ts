/** From a user's files to a fleet: cells, then rows in order, then lives, signals and frames. */
import { InputError } from "../../../core/input-error.ts";
import { formatHeading } from "../../../core/names.ts";
import { list, quoted } from "../../../core/wording.ts";
import type { Columns } from "../../../host/runtime/description.ts";
import type { Fleet } from "../fleet.ts";
import { listFiles } from "../read/files.ts";
import { checkedPeriodMs, type DataOptions } from "../read/options.ts";
import { readTable } from "../read/read-table.ts";
import type { Table } from "../read/table.ts";
import { Tally } from "../read/tally.ts";
import { gatherLives } from "./gather.ts";
import { chooseInputs, type Input } from "./inputs.ts";
import { findLives, flagTag } from "./lives.ts";
import { applyLogs } from "./maintenance.ts";
import { type Notes, takeNotes } from "./notes.ts";
import { describeTiming } from "./spacing.ts";

export interface Reading {
  readonly fleet: Fleet;
  readonly notes: Notes;
}

/** Time and memory are linear in the cells: about 10 bytes each while reading, and 4 afterwards. */
export async function readFleet(paths: readonly string[], options: DataOptions = {}): Promise<Reading> {
  const periodMs = checkedPeriodMs(options);
  const tally = new Tally();
  const { failures, repairs, logSheet } = options;
  const file = paths.find((path) => logSheet === undefined && (path === failures || path === repairs));
  if (file) throw new InputError("this is the data. If the log is another sheet of it, add --log-sheet", { file });
  const table = await readTable(listFiles(paths, [failures, repairs]), options, tally);
  const place = { file: paths[0] };
  if (table.rowCount === 0) throw new InputError(["there are no rows of data.", ...tally.sentences()].join(" "), place);
  if (table.roles.value && !table.time) {
    throw new InputError("long format needs a time column; name it with --time", place);
  }

  const spans = await applyLogs(findLives(table, options, tally), table, options, tally);
  const { frameMs, remarks } = describeTiming(spans, table, periodMs);
  const { inputs, dropped } = chooseInputs(table, spans, options, tally);
  if (inputs.length === 0 && !options.monitor) {
    const reasons = list(dropped.map(({ name, reason }) => `${quoted(name)} (${reason})`));
    throw new InputError(`no column can serve as a signal${reasons && `: ${reasons}`}`, place);
  }
  const running = options.running ?? options.monitor?.running;
  const fleet: Fleet = {
    signals: inputs.map(({ signal }) => signal),
    columns: columnsOf(table, inputs, options),
    ...(periodMs ? { periodMs } : frameMs && { spacingMs: frameMs }),
    ...(running && { running }),
    dated: table.time?.kind === "dates",
    lives: gatherLives(table, spans, inputs, periodMs, frameMs),
  };
  const findings = { dropped, frameMs, remarks: [...tally.sentences(), ...remarks] };
  // An export's columns say nothing of the live feed, which will go on as before.
  const columns = table.firstHistory ? fleet.columns : (options.monitor?.columns ?? fleet.columns);
  return { fleet: { ...fleet, columns }, notes: { ...takeNotes(fleet, table, inputs, options), ...findings } };
}

/** Long format is remembered as the wide table that it stands for, which is what a live feed sends. */
function columnsOf(table: Table, inputs: readonly Input[], options: DataOptions): Columns {
  const [unit, time] = [table.roles.unit?.name, table.time?.heading.name];
  const [failed, repaired] = (["failed", "repaired"] as const).map(
    (role) => table.roles[role]?.name ?? table.roles.tag?.words[flagTag(table, role, options)],
  );
  const wide = [unit, time, ...inputs.map(({ name }) => name), failed, repaired].flatMap((name) => name || []);
  const roles = Object.entries({ unit, time: timeToRemember(table, options), failed, repaired }).filter(
    ([, name]) => name,
  );
  return { names: table.roles.value || options.tagPattern ? wide : table.names, ...Object.fromEntries(roles) };
}

/** The time column's name, with the unit or date order that a later file or feed may leave unsaid. */
function timeToRemember({ time }: Table, { timeUnit, dateOrder }: DataOptions): string | undefined {
  if (!time) return undefined;
  const stated = time.kind === "plain numbers" ? timeUnit : dateOrder;
  return formatHeading({ name: time.heading.name, unit: stated ?? time.heading.unit });
}
