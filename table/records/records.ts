/** Lines that name their own cells: JSON objects, and labelled values. */
import { cellText } from "../../core/cells.ts";
import { InputError } from "../../core/input-error.ts";
import { formatHeading, splitHeading, typedKey } from "../../core/names.ts";
import { isUnit } from "../../core/units.ts";
import { type Cells, MAX_COLUMNS, TERMINAL_STAMP } from "../cells/cutter.ts";
import { isPoorQuality } from "../flags.ts";
import { isLabelled, Rounds } from "./labelled.ts";

export type Fields = Record<string, unknown>;

export interface PlacedRecord {
  readonly fields: Fields;
  readonly line: number;
}

const NAMES_SIGNAL = /^(signal|tag|tagname|metric)$/;
const MAX_DEPTH = 8;
const SURVEYED_BYTES = 1 << 16;
const SURVEYED_LINES = 50;
/** A string, to be kept; one of Python's; a closing comma; or a bare word, as printf and Python write them. */
const LOOSE_JSON =
  /("(?:[^"\\]|\\.)*"?)|'([^'"\\]*)'|(,)(?= ?(?:\}|$))|[-+]?\b(?:true|false|nan(?:\(\w*\))?|inf(?:inity)?|none|ovf|1\.#\w+)/gi;

/** A cell may begin with a brace too, as a GUID does. */
export function startsObject(line: string): boolean {
  return /^\s*\{\s*(["'}]|$)/.test(line.replace(TERMINAL_STAMP, ""));
}

/** Undefined if the text is no JSON object. The keys of nested objects are joined by ".". */
export function parseObject(text: string): Fields | undefined {
  const object = parseJson(text) ?? parseJson(text.replace(TERMINAL_STAMP, "").replace(LOOSE_JSON, asJson));
  if (!isObject(object)) return undefined;
  for (const key in object) if (isObject(object[key])) return flatten(object);
  return object;
}

export function flatten(object: Fields): Fields {
  return Object.fromEntries(flattened(object, "", MAX_DEPTH));
}

function asJson(loose: string, string?: string, pythonString?: string, comma?: string): string {
  if (pythonString !== undefined) return `"${pythonString}"`;
  return string ?? (comma ? "" : /^(true|false)$/i.test(loose) ? loose.toLowerCase() : "null");
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function flattened(object: Fields, prefix: string, depth: number): [string, unknown][] {
  return Object.entries(object).flatMap(([key, part]): [string, unknown][] => {
    if (!isObject(part) || depth === 0) return [[prefix + key, part]];
    const reading = asReading(part);
    if (!reading) return flattened(part, `${prefix}${key}.`, depth - 1);
    return [[formatHeading({ name: prefix + key, unit: reading.unit }), reading.value]];
  });
}

/** Undefined unless it is one reading, as {"value": 4.1, "unit": "bar"} and {"v": 4.1, "q": true} are. */
export function asReading(object: Fields): { value: unknown; unit?: string } | undefined {
  const parts = Object.fromEntries(Object.entries(object).map(([key, part]) => [key.toLowerCase(), part]));
  const { q, v, value = q === undefined ? undefined : v, quality = q, units, unit = units } = parts;
  // Beside a name, a value is one row of long format.
  if (value === undefined || Object.keys(parts).some((key) => NAMES_SIGNAL.test(key))) return undefined;
  return {
    value: isPoorQuality(String(quality), false) ? null : value,
    unit: typeof unit === "string" && isUnit(unit) ? unit : undefined,
  };
}

/** A JSON array cannot be read line by line. */
export function refuseJsonArray(head: Buffer, file: string | undefined): void {
  if (!/^\s*\[\s*\{\s*"/.test(head.toString("utf8", 0, 100))) return;
  throw new InputError("this is JSON in an array; save it with one object a line, or as CSV", { file });
}

/** Whether the last lines of a file's first bytes, which are past any title, are records more often than rows. */
export function holdsRecords(head: Buffer): boolean {
  const text = head.toString("utf8", Math.max(0, head.length - SURVEYED_BYTES));
  if (!/ -> |\d\] |^[ \t>\ufeff]*(\{|\p{L}[^,;|\t\r\n]*[:=])/mu.test(text)) return false;
  const lines = text
    .split(/[\r\n]+/)
    .filter((line) => /\d/.test(line))
    .slice(-SURVEYED_LINES);
  return lines.filter((line) => startsObject(line) || isLabelled(line)).length > lines.length / 2;
}

/** The records of whole lines, each with the line that ends it. `skip` hears of each other line that holds anything. */
export function recordsIn(bytes: Buffer, needed: readonly string[], skip = (_line: number) => {}): PlacedRecord[] {
  const records: PlacedRecord[] = [];
  const rounds = new Rounds((fields, line) => records.push({ fields, line }));
  rounds.needed = needed;
  for (const [index, text] of bytes
    .toString()
    .split(/\r\n?|\n/)
    .entries()) {
    const object = startsObject(text) && parseObject(text.trim());
    if (object) records.push({ fields: object, line: index + 1 });
    else if (!rounds.add(text, index + 1) && text.trim()) skip(index + 1);
  }
  rounds.end();
  return records;
}

/** Records may leave keys out, so the columns are all the keys seen so far. */
export class RecordCells implements Cells {
  readonly keys: string[] = [];
  /** The key that each spelling stands for. Noise that changes a letter's case must not make a signal's name ambiguous. */
  private readonly known = new Map<string, string>();
  private readonly byTyping = new Map<string, string>();
  private fields: Fields = {};

  /** Returns whether the record brings a new key. */
  load(fields: Fields): boolean {
    const { keys } = this;
    const before = keys.length;
    this.fields = fields;
    let column = 0;
    for (const spelling in fields) {
      if (spelling === keys[column++]) continue;
      const key = this.known.get(spelling) ?? this.admit(spelling, fields);
      if (key !== spelling) this.fields = { [key]: fields[spelling], ...this.fields };
    }
    return keys.length > before;
  }

  /** The records as rows, each with a cell for every key of any. */
  tabulate(records: readonly Fields[]): string[][] {
    for (const record of records) this.load(record);
    return records.map((record) => {
      this.load(record);
      return this.texts();
    });
  }

  has(column: number): boolean {
    return Object.hasOwn(this.fields, this.keys[column]);
  }

  plainNumber(column: number): number {
    const value = this.fields[this.keys[column]];
    return typeof value === "number" ? value : Number.NaN;
  }

  text(column: number): string {
    const value = (this.has(column) ? this.fields[this.keys[column]] : undefined) ?? "";
    return typeof value === "object" ? "[object]" : cellText(String(value));
  }

  texts(): string[] {
    return this.keys.map((_, column) => this.text(column));
  }

  private admit(spelling: string, fields: Fields): string {
    if (this.known.size >= MAX_COLUMNS) return spelling;
    const like = this.byTyping.get(typedKey(spelling));
    const key = like === undefined || Object.hasOwn(fields, like) ? spelling : like;
    if (key === spelling) this.keys.push(key);
    this.known.set(spelling, key);
    this.byTyping.set(typedKey(spelling), like ?? key);
    // A sender need not repeat the unit.
    const bare = typedKey(splitHeading(spelling).name);
    if (!this.byTyping.has(bare)) this.byTyping.set(bare, key);
    return key;
  }
}
