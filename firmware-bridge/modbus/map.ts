/** Reads a register map: a table with a row for each value, as one is copied from a device's manual. */
import { readFileSync } from "node:fs";
import Papa from "papaparse";
import { cellText, parseNumber, provenMark } from "../../core/cells.ts";
import { InputError } from "../../core/input-error.ts";
import { nameKey } from "../../core/names.ts";
import { asStored, ORDERS, type Register, sizeOf, TYPES } from "./register.ts";
import { READ_HOLDING, READ_INPUT } from "./rtu.ts";

const COLUMNS = "name device register address table type order scale offset unit invalid labels engine".split(" ");
/** Any other column may be a misspelt one, whose values must not be ignored. */
const REMARKS = /^((comment|remark|note|description)s?)?$/;
const TABLES = { holding: READ_HOLDING, input: READ_INPUT };
const MAX_DEVICE = 247;
const ADDRESSES = 0x10000;

class MapRow {
  constructor(
    private readonly cells: ReadonlyMap<string, string>,
    private readonly place: { file: string; line: number },
  ) {}

  fail(reason: string): never {
    throw new InputError(reason, this.place);
  }

  text(column: string): string {
    return this.cells.get(column) ?? "";
  }

  number(column: string, text: string): number {
    const mark = provenMark(text) ?? (text.includes(",") ? "," : ".");
    const value = /^0x[\da-f]+$/i.test(text) ? Number(text) : parseNumber(text, mark);
    return value !== undefined && Number.isFinite(value)
      ? value
      : this.fail(`${column} must be a number, not "${text}"`);
  }

  whole(column: string, fallback: string, least: number, most: number): number {
    const value = this.number(column, this.text(column) || fallback);
    if (Number.isInteger(value) && value >= least && value <= most) return value;
    return this.fail(`${column} must be a whole number from ${least} to ${most}, not ${value}`);
  }

  /** The first choice, if the cell is empty. */
  choice<Choice extends string>(column: string, choices: readonly Choice[]): Choice {
    const text = this.text(column) || choices[0];
    const chosen = choices.find((choice) => nameKey(choice) === nameKey(text));
    return chosen ?? this.fail(`${column} must be one of ${choices.join(", ")}, not "${text}"`);
  }
}

/** Manuals count either from 40001 and 30001 or from 0. Each has its own column, so that nothing is guessed. */
function locate(row: MapRow): { functionCode: number; address: number } {
  if ((row.text("register") === "") === (row.text("address") === "")) row.fail("give either register or address");
  if (row.text("address") !== "") {
    const functionCode = TABLES[row.choice("table", ["holding", "input"])];
    return { functionCode, address: row.whole("address", "", 0, ADDRESSES - 1) };
  }
  const [, table, number] = /^([34])(\d{4,5})(?:[.,]0+)?$/.exec(row.text("register")) ?? [];
  if (!(Number(number) >= 1)) row.fail("register counts from 40001 or 30001; put a number from 0 under address");
  return { functionCode: table === "4" ? READ_HOLDING : READ_INPUT, address: Number(number) - 1 };
}

/** "0=off|1=on", by raw value. */
function readLabels(row: MapRow, { scale, offset }: Register): Map<number, string> {
  const pairs = row.text("labels").match(/[^|]+/g) ?? [];
  return new Map(
    pairs.map((pair) => {
      const [, raw, label] = /^(.*?)=(.*)$/.exec(pair) ?? row.fail(`labels are written 0=off|1=on, not "${pair}"`);
      return [row.number("labels", raw.trim()) * scale + offset, label.trim()];
    }),
  );
}

function readRow(row: MapRow): Register {
  const register: Register = {
    name: row.text("name") || row.fail("name is empty"),
    unit: row.text("unit") || undefined,
    engine: row.text("engine") || undefined,
    device: row.whole("device", "1", 1, MAX_DEVICE),
    ...locate(row),
    type: row.choice("type", Object.keys(TYPES) as (keyof typeof TYPES)[]),
    order: row.choice("order", ORDERS),
    scale: row.number("scale", row.text("scale") || "1") || row.fail("scale cannot be 0"),
    offset: row.number("offset", row.text("offset") || "0"),
    faultCodes: [],
  };
  if (register.address + sizeOf(register) > ADDRESSES) row.fail("it lies beyond the last register");
  const codes = row.text("invalid").match(/[^\s;|]+/g) ?? [];
  return {
    ...register,
    labels: readLabels(row, register),
    faultCodes: codes.map((code) => asStored(register, row.number("invalid", code))),
  };
}

/** Devices that give the same names are different engines, unless the map says which engine each row is. */
function assignEngines(registers: Register[], rows: readonly MapRow[]): Register[] {
  const namesRepeat = new Set(registers.map(({ name }) => name)).size < registers.length;
  const units = new Map<string, string | undefined>();
  const seen = new Set<string>();
  return registers.map((register, index) => {
    const { name, unit, device, engine = namesRepeat ? String(device) : undefined } = register;
    const key = JSON.stringify([engine, name]);
    if (seen.has(key)) rows[index].fail(`${name} is given twice for one engine`);
    if (units.has(name) && units.get(name) !== unit) rows[index].fail(`${name} must have the same unit in every row`);
    seen.add(key);
    units.set(name, unit);
    return { ...register, engine };
  });
}

function splitTable(text: string): { table: string[][]; headerAt: number } | undefined {
  for (const delimiter of [",", ";", "\t", "|"]) {
    const table = Papa.parse<string[]>(text, { delimiter }).data.map((cells) => cells.map(cellText));
    const headerAt = table.findIndex((cells) => cells.length > 1 && cells.map(nameKey).includes("name"));
    if (headerAt >= 0) return { table, headerAt };
  }
  return undefined;
}

export function parseRegisterMap(text: string, file: string): Register[] {
  const split = splitTable(text.replace(/\r\n?/g, "\n"));
  if (!split) throw new InputError("a register map needs a header with name, and register or address", { file });
  const { table, headerAt } = split;
  const header = table[headerAt].map(nameKey);
  const stranger = header.find(
    (column, at) => !REMARKS.test(column) && (!COLUMNS.includes(column) || header.indexOf(column) < at),
  );
  if (stranger) {
    const reason = `the column "${stranger}" is unknown or repeated; the columns are ${COLUMNS.join(", ")} and comment`;
    throw new InputError(reason, { file, line: headerAt + 1 });
  }
  const rows = table.flatMap((cells, index) => {
    if (index <= headerAt || cells.every((cell) => cell === "") || cells[0].startsWith("#")) return [];
    const row = new MapRow(new Map(header.map((column, at) => [column, cells[at]])), { file, line: index + 1 });
    return cells.slice(header.length).some(Boolean) ? row.fail("the row has more cells than the header") : [row];
  });
  if (rows.length === 0) throw new InputError("the register map has no rows", { file });
  return assignEngines(rows.map(readRow), rows);
}

export function readRegisterMap(file: string): Register[] {
  return parseRegisterMap(readFileSync(file, "utf8"), file);
}
