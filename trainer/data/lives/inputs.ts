/** Chooses a fleet's signals from a table's columns, or in long format from its tags. */
import { InputError } from "../../../core/input-error.ts";
import { columnFinder, readHeadings } from "../../../core/names.ts";
import type { Signal } from "../../../core/signal.ts";
import { quoted } from "../../../core/wording.ts";
import { SINCE_START } from "../../../firmware-bridge/frames/since-start.ts";
import { MAX_COLUMNS } from "../../../table/cutter.ts";
import { flawOfText, looksLikeCategory, settleCategory } from "../read/categories.ts";
import { type Cells, takeCensus } from "../read/census.ts";
import { type Column, EMPTY, OVERFLOW, wordOf } from "../read/column.ts";
import { settleNumber } from "../read/numbers.ts";
import type { DataOptions } from "../read/options.ts";
import { groupByWord } from "../read/order.ts";
import { noSuchColumn } from "../read/roles.ts";
import type { Table } from "../read/table.ts";
import type { Tally } from "../read/tally.ts";
import { flagTag, type Span } from "./lives.ts";

const GATHERS = ["mean", "min", "max", "last"] as const;
/** The qualities of OPC and of `forewarn-host decode` that say that a value is no reading. */
const POOR_QUALITY = /^(bad|na$|error|invalid|false)/i;
/** Where qualities are numbers and this is among them, they are OPC's, in which those below 64 are bad. */
const OPC_GOOD = "192";

interface Offer extends Cells {
  /** In long format, its position among the tag column's words. */
  readonly tag?: number;
}

export interface Input extends Offer {
  readonly signal: Signal;
  /** How many of its rows have no reading. */
  readonly missing: number;
}

export interface Dropped {
  readonly name: string;
  readonly reason: string;
}

/** Afterwards, the cells of each input are the values of frames. */
export function chooseInputs(table: Table, spans: readonly Span[], options: DataOptions, tally: Tally) {
  const isKept = new Uint8Array(table.rowCount);
  for (const { rows } of spans) for (let at = 0; at < rows.length; at++) isKept[rows[at]] = 1;
  const { tag, value } = table.roles;
  const offered = tag && value ? tagsOf(table, tag, value, isKept, options) : columnsOf(table, isKept);
  const names = offered.map(({ name }) => name);
  const known = [...new Set([...names, ...table.names, ...table.unread.keys()])];
  const [find, findKnown] = [columnFinder(names), columnFinder(known)];
  const locate = (name: string, wantedBy: string, finder = find) => {
    if (finder(name) < 0) throw noSuchColumn(name, wantedBy, known, table.parts[0].file);
    return find(name);
  };
  const context = new Set(options.context?.map((name) => locate(name, "--context", findKnown)));
  const read = options.monitor?.signals.filter(({ name }) => name !== SINCE_START);
  const wanted = new Map(read?.map((signal) => [locate(signal.name, "the monitor"), signal]));
  const ignored = new Set(options.ignore?.map((name) => locate(name, "--ignore", findKnown)));
  const codes = new Set(options.category?.map((name) => locate(name, "--category", findKnown)));
  const gathers = new Map(options.gather?.map(readGather).map(([name, how]) => [locate(name, "--gather"), how]));

  const inputs: Input[] = [];
  const dropped: Dropped[] = [...table.unread].map(([name, reason]) => ({ name, reason }));
  for (const position of options.replaying ? wanted.keys() : offered.keys()) {
    const offer = offered[position];
    const wish = { signal: wanted.get(position), isCode: codes.has(position) };
    const verdict =
      ignored.has(position) && !wish.signal ? "--ignore names it" : judge(offer, wish, table, options, tally);
    if (typeof verdict === "string") dropped.push({ name: offer.name, reason: verdict });
    else {
      const signal = {
        ...withGather(verdict.signal, gathers.get(position)),
        ...(context.has(position) && { context: true }),
      };
      inputs.push({ ...offer, ...verdict, signal });
    }
  }
  return { inputs, dropped };
}

/** What is asked of a column: to be a monitor's signal, or to be read as a category. */
interface Wish {
  readonly signal: Signal | undefined;
  readonly isCode: boolean;
}

/** The cells as a signal, or the reason to leave them out. */
function judge(cells: Cells, { signal, isCode }: Wish, table: Table, options: DataOptions, tally: Tally) {
  const census = takeCensus(cells);
  const isCategory = signal ? signal.categories !== undefined : isCode || looksLikeCategory(cells, census);
  const flaw = isCategory && !signal && !isCode && flawOfText(cells, census, table);
  if (flaw) return flaw;
  const known = signal ?? { name: cells.name };
  const settled = isCategory
    ? settleCategory(cells, census, known, options.replaying ?? false)
    : settleNumber(cells, census, known, table, tally);
  if (signal) return settled;
  const { range, categories = [] } = settled.signal;
  if (!range && !categories.some(Boolean)) return "no readings";
  const varies = range ? range[0] < range[1] : categories.length > 1;
  return varies || options.keepConstant ? settled : "constant";
}

function columnsOf(table: Table, isKept: Uint8Array): Offer[] {
  const rows = keptOf(
    new Uint32Array(table.rowCount).map((_, row) => row),
    isKept,
  );
  return table.inputs.map((column) => ({ name: column.name, unit: column.unit, column, rows }));
}

/** In place: a typed array's own `filter` goes through a list of doubles. */
function keptOf(rows: Uint32Array, isKept: Uint8Array): Uint32Array {
  let count = 0;
  for (let at = 0; at < rows.length; at++) if (isKept[rows[at]]) rows[count++] = rows[at];
  return rows.subarray(0, count);
}

function tagsOf(table: Table, tags: Column, column: Column, isKept: Uint8Array, options: DataOptions): Offer[] {
  const groups = groupByWord(tags.values, tags.words.length, table.rowCount);
  if (groups[OVERFLOW].length > 0) throw new InputError(`long format may have at most ${MAX_COLUMNS} different tags`);
  if (groups[EMPTY].length > 0) {
    throw new InputError(`this row's ${quoted(tags.name)} is empty`, table.placeOf(groups[EMPTY][0]));
  }
  const { measure, quality } = table.roles;
  if (quality) {
    const isBadCode = (word: string) => quality.words.includes(OPC_GOOD) && Number.parseInt(word, 10) < 64;
    const isPoor = quality.words.map((word) => POOR_QUALITY.test(word) || isBadCode(word));
    for (let row = 0; row < table.rowCount; row++) {
      if (isPoor[wordOf(quality.values[row])]) column.values[row] = Number.NaN;
    }
  }
  const flags = [flagTag(table, "failed", options), flagTag(table, "repaired", options)];
  return readHeadings(tags.words).flatMap(({ name, unit }, tag) => {
    if (groups[tag].length === 0 || flags.includes(tag)) return [];
    const rows = keptOf(groups[tag], isKept);
    return [{ name, unit: unit ?? (measure && soleUnit(name, measure, rows, table)), column, rows, tag }];
  });
}

function soleUnit(name: string, measure: Column, rows: Uint32Array, table: Table): string | undefined {
  let unit = "";
  for (const row of rows) {
    const stated = measure.spell(row);
    unit ||= stated;
    if (stated && stated !== unit) {
      throw new InputError(`${quoted(name)} is in ${stated} here, but in ${unit} before`, table.placeOf(row));
    }
  }
  return unit || undefined;
}

function readGather(setting: string): [string, Signal["gather"]] {
  const split = setting.lastIndexOf("=");
  const how = GATHERS.find((gather) => gather === setting.slice(split + 1));
  if (split < 1 || !how) throw new InputError(`--gather takes SIGNAL=mean, min, max or last, not ${quoted(setting)}`);
  return [setting.slice(0, split), how];
}

function withGather(signal: Signal, gather: Signal["gather"]): Signal {
  if (gather && gather !== "last" && signal.categories) {
    throw new InputError(`${quoted(signal.name)} is a category, so a period takes its last value`);
  }
  return gather ? { ...signal, gather } : signal;
}
