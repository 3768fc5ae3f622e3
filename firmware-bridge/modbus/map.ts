/** Reads a register map: a table with a row for each value, as one is copied from a device's manual. */
import { InputError, type Place } from "../../core/input-error.ts";
import { nameKey } from "../../core/names.ts";
import { SEPARATORS, SPACE } from "../../table/cells/cutter.ts";
import { textRows } from "../../table/cells/rows.ts";
import { parseBitField } from "../source/bit-field.ts";
import { checkText, numbersOf, type ReadNumber, readTable } from "../source/small-table.ts";
import { holdsBits, TABLES } from "./pdu.ts";
import { asStored, ORDERS, type Register, sizeOf, TYPES } from "./register.ts";

const COLUMNS = "name device register address table bit type order scale offset unit invalid labels engine".split(" ");
/** Any other column may be a misspelt one, whose values must not be ignored. */
const REMARKS = /^((comment|remark|note|description)s?)?$/;
type RegisterTable = keyof typeof TABLES;
/** By the first digit of a register's number. */
const NUMBERED_TABLES: Readonly<Record<string, RegisterTable>> = { 0: "coil", 1: "discrete", 3: "input", 4: "holding" };
/** Other ways in which manuals write a choice. */
const SYNONYMS: readonly (readonly [RegExp, string])[] = [
  [/^(holding|input)registers?$/, "$1"],
  [/^(coil)s$|^(discrete)inputs?$/, "$1$2"],
];
/** On a serial line, 0 is a broadcast and those above 247 are reserved. */
const DEVICES = { rtu: [1, 247], tcp: [0, 255] } as const;
const ADDRESSES = 0x10000;

class MapRow {
  constructor(
    private readonly cells: ReadonlyMap<string, string>,
    private readonly place: Place,
    private readonly readNumber: ReadNumber,
  ) {}

  fail(reason: string): never {
    throw new InputError(reason, this.place);
  }

  text(column: string): string {
    return checkText(this.cells.get(column) ?? "", this.place);
  }

  number(column: string, text: string): number {
    const value = /^0x[\da-f]+$/i.test(text)
      ? Number(text)
      : this.readNumber(text, COLUMNS.indexOf(column), this.place);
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
    const key = SYNONYMS.reduce((key, [synonym, choice]) => key.replace(synonym, choice), nameKey(text));
    const chosen = choices.find((choice) => nameKey(choice) === key);
    return chosen ?? this.fail(`${column} must be one of ${choices.join(", ")}, not "${text}"`);
  }
}

/** Manuals count either from 40001 and the like or from 0. Each has its own column, so that nothing is guessed. */
function locate(row: MapRow): { functionCode: number; address: number } {
  if ((row.text("register") === "") === (row.text("address") === "")) row.fail("give either register or address");
  const stated = row.choice("table", Object.keys(TABLES) as RegisterTable[]);
  if (row.text("address") !== "") {
    return { functionCode: TABLES[stated], address: row.whole("address", "", 0, ADDRESSES - 1) };
  }
  // A spreadsheet drops the zeros that a coil's number begins with.
  const written = row.text("register").replace(/[.,]0+$/, "");
  const [, digit, number] = /^(\d)(\d{4,5})$/.exec(stated === "coil" ? written.padStart(5, "0") : written) ?? [];
  const table = NUMBERED_TABLES[digit];
  if (!table || Number(number) < 1) {
    row.fail("register counts from 40001, 30001, 10001 or 00001; give a number from 0 as address, with its table");
  }
  if (row.text("table") !== "" && stated !== table) {
    row.fail(`register ${written} is in the table ${table}, but table says ${stated}`);
  }
  return { functionCode: TABLES[table], address: Number(number) - 1 };
}

/** One bit may be given the type of a bit, where it is a coil, a discrete input or a bit of one register. */
function readType(row: MapRow, functionCode: number): Register["type"] {
  const saysBit = /^(bit|bool|boolean)$/i.test(row.text("type"));
  if (holdsBits(functionCode) && ((row.text("type") && !saysBit) || row.text("bit"))) {
    row.fail("a coil or discrete input is one bit, so leave type and bit empty");
  }
  if (saysBit && !holdsBits(functionCode) && !row.text("bit"))
    row.fail("say under bit which bit of the register it is");
  return saysBit ? "uint16" : row.choice("type", Object.keys(TYPES) as Register["type"][]);
}

function readField(row: MapRow, type: Register["type"]): Register["field"] {
  const text = row.text("bit");
  if (text === "") return undefined;
  if (type.startsWith("float")) row.fail(`a ${type} has no bits to pick`);
  const bitCount = 16 * TYPES[type][0];
  const fault = `bit must be from 0 to ${bitCount - 1}, or a field such as 4-7, not "${text}"`;
  return parseBitField(text, bitCount) ?? row.fail(fault);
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

function readRow(row: MapRow, isTcp: boolean): Register {
  const [firstDevice, lastDevice] = DEVICES[isTcp ? "tcp" : "rtu"];
  const place = locate(row);
  const type = readType(row, place.functionCode);
  const field = readField(row, type);
  const register: Register = {
    name: row.text("name") || row.fail("name is empty"),
    unit: row.text("unit") || undefined,
    engine: row.text("engine") || undefined,
    device: row.whole("device", "1", firstDevice, lastDevice),
    ...place,
    type,
    field,
    gather: field && field.width > 1 ? "last" : undefined,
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

function splitTable(bytes: Buffer, file: string) {
  for (const separator of SEPARATORS.filter((separator) => separator !== SPACE)) {
    const rows = [...textRows(bytes, 0, separator)];
    const headerAt = rows.findIndex(({ cells }) => cells.length > 1 && cells.map(nameKey).includes("name"));
    if (headerAt >= 0) return { separator, head: rows[headerAt], body: rows.slice(headerAt + 1) };
  }
  throw new InputError("a register map needs a header with name, and register or address", { file });
}

/** `bytes` end with a line end. */
export function parseRegisterMap(bytes: Buffer, file: string, isTcp = false): Register[] {
  const { separator, head, body } = splitTable(bytes, file);
  const header = head.cells.map(nameKey);
  const stranger = header.find(
    (column, at) => !REMARKS.test(column) && (!COLUMNS.includes(column) || header.indexOf(column) < at),
  );
  if (stranger) {
    const reason = `the column "${stranger}" is unknown or repeated; the columns are ${COLUMNS.join(", ")} and comment`;
    throw new InputError(reason, { file, line: head.line });
  }
  const readNumber = numbersOf(
    body.map(({ cells }) => cells),
    separator,
  );
  const rows = body.flatMap(({ cells, line }) => {
    if (cells[0].startsWith("#")) return [];
    const row = new MapRow(new Map(header.map((column, at) => [column, cells[at]])), { file, line }, readNumber);
    return cells.slice(header.length).some(Boolean) ? row.fail("the row has more cells than the header") : [row];
  });
  if (rows.length === 0) throw new InputError("the register map has no rows", { file });
  return assignEngines(
    rows.map((row) => readRow(row, isTcp)),
    rows,
  );
}

export async function readRegisterMap(file: string, isTcp?: boolean): Promise<Register[]> {
  return parseRegisterMap(await readTable(file), file, isTcp);
}
