/** Applies the cells that mark readings, once a table is read: a named failed value, qualities and units. */
import { InputError } from "../../../../core/input-error.ts";
import { nameFinder, typedKey } from "../../../../core/names.ts";
import { type Conversion, conversion } from "../../../../core/units.ts";
import { quoted, quotedList } from "../../../../core/wording.ts";
import { MAX_COLUMNS } from "../../../../table/cells/cutter.ts";
import { type FlagRole, flagOf, flagReader, isPoorQuality, OPC_GOOD } from "../../../../table/flags.ts";
import { noSuchColumn } from "../../../../table/roles.ts";
import { Column, OVERFLOW, wordOf } from "../columns/column.ts";
import { convertCell } from "../columns/numbers.ts";
import type { Table } from "../columns/table.ts";
import type { DataOptions } from "../options.ts";

/** Afterwards the role's cells say true or false. A healthy file may lack its column, but some file must have it. */
export function settleFlags(tables: readonly Table[], role: FlagRole, options: DataOptions): void {
  const { column: name, value } = flagOf(role, options) ?? {};
  if (name === undefined) return;
  const marked = tables.flatMap((table) => flagCells(table, role, name) ?? []);
  const isStated = options[role] !== undefined;
  if (isStated && marked.length === 0) {
    const names = tables.flatMap((table) => [...table.names, ...(table.roles.tag?.words ?? [])]);
    throw noSuchColumn(name, `--${role}`, names, tables[0].parts[0].file);
  }
  if (value === undefined) return;
  const truths = new Map<string, boolean>();
  for (const { column, heading, rowCount, isOwn } of marked) {
    const read = flagReader(role, heading, options);
    const [no, yes] = column.verbatim ? [column.intern("0"), column.intern("1")] : [0, 1];
    for (let row = 0; row < rowCount; row++) {
      if (!isOwn(row)) continue;
      const text = column.spell(row);
      if (!truths.has(text)) truths.set(text, read(text) ?? false);
      column.values[row] = truths.get(text) ? yes : no;
    }
  }
  if (isStated && !options.replaying && ![...truths.values()].includes(true)) {
    const found = quotedList([...truths.keys()]);
    throw new InputError(`${quoted(name)} is never ${quoted(value)}, which --${role} names. It holds ${found}`);
  }
}

/** The role's own column, or in long format the rows of its tag. */
function flagCells({ roles, rowCount }: Table, role: FlagRole, name: string) {
  const { [role]: own, tag, value } = roles;
  if (own) return { column: own, heading: own.name, rowCount, isOwn: () => true };
  const word = nameFinder(tag?.words ?? [])(name);
  if (!tag || !value || word < 0) return undefined;
  return { column: value, heading: name, rowCount, isOwn: (row: number) => wordOf(tag.values[row]) === word };
}

export function blankPoorReadings({ roles: { quality, value }, rowCount }: Table): void {
  if (!quality || !value) return;
  const isOpc = quality.has(OPC_GOOD);
  const isPoor = quality.words.map((word) => isPoorQuality(word, isOpc));
  for (let row = 0; row < rowCount; row++) if (isPoor[wordOf(quality.values[row])]) value.values[row] = Number.NaN;
}

/** Units that stand in the cells of long format are given the column that they might have had. */
export function noteTagUnits(table: Table): void {
  const { roles, tagUnits } = table;
  const { tag } = roles;
  if (!tag || roles.measure || ![...tagUnits.values()].some(Boolean)) return;
  const measure = table.add(new Column("", undefined, true, MAX_COLUMNS), "measure");
  const cells = tag.words.map((word) => measure.intern(tagUnits.get(typedKey(word)) ?? ""));
  for (let row = 0; row < table.rowCount; row++) measure.values[row] = cells[wordOf(tag.values[row])];
}

/** Rows of one tag may be in different units, as when machines differ. The first to be named decides. */
export function convertTagUnits({ roles: { tag, value, measure }, rowCount }: Table): void {
  if (!tag || !value || !measure) return;
  const firstUnits = new Float32Array(tag.words.length);
  const changes = new Map<string, Conversion | undefined>();
  for (let row = 0; row < rowCount; row++) {
    const [word, unit] = [wordOf(tag.values[row]), measure.values[row]];
    if (!(wordOf(unit) > OVERFLOW)) continue;
    firstUnits[word] ||= unit;
    if (unit === firstUnits[word]) continue;
    const [from, to] = [unit, firstUnits[word]].map((cell) => measure.words[wordOf(cell)]);
    const key = `${from}\n${to}`;
    const change = changes.get(key) ?? changes.set(key, conversion(from, to)).get(key);
    if (!change) continue;
    value.values[row] = convertCell(value.values[row], change);
    measure.values[row] = firstUnits[word];
  }
}
