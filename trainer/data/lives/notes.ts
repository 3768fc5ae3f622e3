/** An account of how the data was read, so that a user can see at once if it was misunderstood. */
import { InputError } from "../../../core/input-error.ts";
import { formatHeading, type Heading, splitHeading } from "../../../core/names.ts";
import { formatDuration, parseDuration } from "../../../core/units.ts";
import { counted, grouped, list, quoted } from "../../../core/wording.ts";
import type { Columns } from "../../../host/runtime/description.ts";
import { type Fleet, fleetOf, type Life } from "../fleet.ts";
import type { Table } from "../read/columns/table.ts";
import type { DataOptions } from "../read/options.ts";
import type { Tables } from "./history/tables.ts";
import type { Dropped, Input } from "./signals/inputs.ts";

export interface Notes {
  readonly files: number;
  readonly rows: number;
  readonly frames: number;
  readonly units: number;
  /** Lives, by how they end. */
  readonly failures: number;
  readonly repairs: number;
  readonly open: number;
  /** The same for each part. Those of the fleet count them too. */
  readonly components: readonly { readonly name: string; readonly failures: number; readonly repairs: number }[];
  /** The files that were taken as logs of events and as registers. */
  readonly eventLogs: readonly string[];
  readonly registers: readonly string[];
  readonly running?: string;
  readonly columns: Columns;
  readonly isLongFormat: boolean;
  /** Where the failures and repairs came from, in words. */
  readonly endings: readonly string[];
  readonly periodMs?: number;
  /** The time that a frame stands for: the period, or else the step of evenly spaced rows. */
  readonly frameMs?: number;
  readonly signals: readonly (Heading & { readonly categories?: number; readonly missingShare: number })[];
  readonly dropped: readonly Dropped[];
  /** What was skipped, put right or in doubt, as sentences with file and line. */
  readonly remarks: readonly string[];
}

export function takeNotes(fleet: Fleet, tables: Tables, inputs: readonly Input[], options: DataOptions) {
  const { columns, periodMs, spacingMs, running, components = [] } = fleet;
  const machines = fleetOf(fleet).lives;
  const ended = (kind: Life["ending"], lives = fleet.lives) => lives.filter(({ ending }) => ending === kind).length;
  const flags = tables.all.flatMap(({ roles }) => [roles.failed?.name, roles.repaired?.name, roles.component?.name]);
  const stated = (name: string) =>
    [columns.failed, columns.repaired].find((own) => own?.startsWith(`${name}=`)) ?? name;
  const named = [columns.failed, columns.repaired, ...flags, options.failures, options.repairs];
  const sources = named.flatMap((name) => (name ? stated(name) : []));
  const files = tables.all.flatMap(({ parts }) => parts);
  const failing = files.filter((part) => part.runsToFailure).length;
  const records = failing < files.length ? `each record in ${counted(failing, "file")}` : "each record";
  const filesOf = (own: readonly Table[]) => own.flatMap(({ parts }) => parts.map(({ file }) => file));
  return {
    files: files.length,
    rows: tables.all.reduce((sum, { rowCount }) => sum + rowCount, 0),
    frames: machines.reduce((sum, { frameCount }) => sum + frameCount, 0),
    units: new Set(machines.map(({ unit }) => unit)).size,
    failures: ended("failed"),
    repairs: ended("repaired"),
    open: ended("open", components.length > 0 ? fleet.lives.filter(({ component }) => component) : machines),
    components: components.map((name) => {
      const { lives } = fleetOf(fleet, name);
      return { name, failures: ended("failed", lives), repairs: ended("repaired", lives) };
    }),
    eventLogs: filesOf(tables.events),
    registers: filesOf(tables.registers),
    running,
    columns,
    isLongFormat: tables.readings[0]?.roles.value !== undefined,
    endings: [...new Set(sources)]
      .map((name) => `by ${quoted(name)}`)
      .concat(failing > 0 ? `${records} ends in failure` : []),
    periodMs,
    frameMs: periodMs ?? spacingMs,
    signals: inputs.map(({ signal: { name, unit, categories }, missing, offers }) => {
      const rows = offers.reduce((sum, offer) => sum + offer.rows.length, 0);
      return { name, unit, categories: categories?.length, missingShare: missing / Math.max(rows, 1) };
    }),
  };
}

/** The account in plain sentences, one a line. */
export function describeReading(notes: Notes): string[] {
  const { columns, dropped, endings } = notes;
  const withoutColumn = notes.units > 1 ? "by the names of files, sheets or tags" : "there is no unit column";
  const unitsBy = columns.unit ? `by ${quoted(columns.unit)}` : withoutColumn;
  const order = columns.time
    ? `in the order of ${quoted(splitHeading(columns.time).name)}`
    : "in the order of the rows";
  const [failed, repaired, open] = [notes.failures, notes.repairs, notes.open].map(grouped);
  const lives = `${failed} failed, ${repaired} repaired, ${open} still running at the end`;
  const parts = notes.components.map(
    ({ name, failures, repairs }) => `${name} (${grouped(failures)} failed, ${grouped(repairs)} replaced)`,
  );
  const size = `${counted(notes.rows, "row")} from ${counted(notes.files, "file")}`;
  return [
    `Read ${size}: ${counted(notes.units, "unit")} (${unitsBy}), ${order}.`,
    ...(notes.eventLogs.length > 0
      ? [`Events, where no row means that nothing happened: ${list(notes.eventLogs, 5)}.`]
      : []),
    ...(notes.registers.length > 0 ? [`Register, with a row for each unit: ${list(notes.registers, 5)}.`] : []),
    `Lives${parts.length > 0 ? " of parts" : ""}: ${lives}${endings.length > 0 ? ` (${endings.join("; ")})` : ""}.`,
    ...(parts.length > 0 ? [`Parts: ${list(parts)}.`] : []),
    `${counted(notes.frames, "frame")}, ${describeFrames(notes)}${notes.running ? `, while ${notes.running}` : ""}.`,
    `Signals (${notes.signals.length}): ${list(notes.signals.map(describeSignal), 40)}.`,
    ...[...new Set(dropped.map(({ reason }) => reason))].map((reason) => {
      const names = dropped.filter((column) => column.reason === reason).map(({ name }) => name);
      return `Left out (${reason}): ${list(names, 40)}.`;
    }),
    ...notes.remarks,
  ].map((sentence) => sentence.replace(/\p{Cc}/gu, " "));
}

function describeFrames({ periodMs, frameMs, isLongFormat }: Notes): string {
  if (periodMs) return `one every ${formatDuration(periodMs)}, which the monitor records`;
  const source = isLongFormat ? "one for each time of the long format" : "one a row";
  return frameMs ? `${source}, ${formatDuration(frameMs)} apart, which the monitor records` : source;
}

function describeSignal(signal: Notes["signals"][number]): string {
  const details = [
    signal.categories === undefined ? "" : counted(signal.categories, "category", "categories"),
    signal.missingShare >= 0.005 ? `${Math.round(signal.missingShare * 100)}% missing` : "",
  ].filter(Boolean);
  return formatHeading(signal) + (details.length > 0 ? ` (${details.join(", ")})` : "");
}

/** A number of frames, or a duration such as "48h" as the nearest one. `option` names it in a message. */
export function framesIn(span: string | number, notes: Pick<Notes, "frameMs">, option: string): number {
  const isCount = !Number.isNaN(Number(span));
  if (isCount && Number.isInteger(Number(span)) && Number(span) > 0) return Number(span);
  if (isCount) throw new InputError(`${option} takes a whole number of frames above 0, or a time such as 48h`);
  const spanMs = parseDuration(String(span), option);
  if (!notes.frameMs) {
    const needs = "evenly spaced rows with a time column (--time, and --time-unit for plain numbers), or --period";
    throw new InputError(`${option} ${span} needs ${needs}. Or give it in frames`);
  }
  if (spanMs < notes.frameMs) {
    throw new InputError(`${option} ${span} is less than one frame (${formatDuration(notes.frameMs)})`);
  }
  return Math.round(spanMs / notes.frameMs);
}

/** Failures are never guessed, so a command that needs some says how to name them. */
export function requireFailures(notes: Pick<Notes, "failures" | "endings">): void {
  if (notes.failures > 0) return;
  const found =
    notes.endings.length > 0
      ? `no life ends in a failure (${notes.endings.join("; ")})`
      : "the data does not say when units failed";
  const ways = "--failed COLUMN, --failures LOG, or --run-to-failure if every unit fails at its last row";
  throw new InputError(`${found}. Use ${ways}; or leave out --lead to learn what is normal from a healthy history`);
}
