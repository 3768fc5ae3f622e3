/** Lines that name their own cells: JSON objects, and "label:value" as Arduino sketches print them. */
import { cellText } from "../core/cells.ts";
import { columnFinder, splitHeading } from "../core/names.ts";
import { isTime } from "../core/times.ts";
import { type Cells, MAX_COLUMNS } from "./cutter.ts";
import { isNumber } from "./numbers.ts";

export type Fields = Record<string, unknown>;

const MAX_DEPTH = 8;
const SURVEYED_BYTES = 1 << 16;
const SURVEYED_LINES = 50;
/** A string, to be kept; or what printf and Python write for a sensor that has failed. */
const BARE_MISSING = /("(?:[^"\\]|\\.)*")|[-+]?\b(?:nan|inf(?:inity)?|none|ovf)\b/gi;
/** A label may have spaces only where something else than a space ends the last value. */
const LABEL = /(?:(?:^|[,;|\t])\s*(\p{L}[^:=,;|\t]{0,60}?)|\s(\p{L}[^\s:=,;|]{0,60})) *[:=] */gu;

/** A cell may begin with a brace too, as a GUID does. */
export function startsObject(line: string): boolean {
  return /^\s*\{\s*("|\}|$)/.test(line);
}

/** Undefined if the text is no JSON object. The keys of nested objects are joined by ".". */
export function parseObject(text: string): Fields | undefined {
  const object = parseJson(text) ?? parseJson(text.replace(BARE_MISSING, (_, string) => string ?? "null"));
  if (!isObject(object)) return undefined;
  for (const key in object) if (isObject(object[key])) return Object.fromEntries(flattened(object, "", MAX_DEPTH));
  return object;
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
  return Object.entries(object).flatMap(([key, value]): [string, unknown][] =>
    isObject(value) && depth > 0 ? flattened(value, `${prefix}${key}.`, depth - 1) : [[prefix + key, value]],
  );
}

/** "Temp:23.4,RPM:1200", "Temp: 23.4 C  RPM: 1200" or "t=5 oil=nan". Undefined for any other line. */
function parseLabelled(line: string): Record<string, string> | undefined {
  // Teleplot starts each line with a ">".
  const text = line.trim().replace(/^>/, "");
  if (!/^\p{L}[^,;|\t]*[:=]/u.test(text) || isTime(text.split(/[,;|\t]/, 1)[0])) return undefined;
  const labels = [...text.matchAll(LABEL)];
  const fields = labels.map(({ 0: whole, 1: label, 2: word, index }, at) => {
    const value = text.slice(index + whole.length, labels[at + 1]?.index);
    // Sketches print "*C" for want of a degree sign.
    return [label ?? word, value.replace(/(?<![\s,;|])[\s,;|]+$/, "").replace(/ ?\*(?=[CF]$)/, " °")];
  });
  const hasUnlabelled = fields.some(([, value]) => /[,;|\t]\s*[-\d]/.test(value) && !isNumber(value));
  return labels[0]?.index === 0 && !hasUnlabelled ? Object.fromEntries(fields) : undefined;
}

function hasNumbers(fields: Record<string, string> = {}): boolean {
  return Object.values(fields).some((value) => isNumber(value) || /^nan$/i.test(value));
}

/** Whether the last lines of a file's first bytes, which are past any title, are records more often than rows. */
export function holdsRecords(head: Buffer): boolean {
  const text = head.toString("utf8", Math.max(0, head.length - SURVEYED_BYTES));
  if (!/^[ \t>\ufeff]*(\{|\p{L}[^,;|\t\r\n]*[:=])/mu.test(text)) return false;
  const lines = text
    .split(/[\r\n]+/)
    .filter((line) => /\d/.test(line))
    .slice(-SURVEYED_LINES);
  return lines.filter((line) => startsObject(line) || hasNumbers(parseLabelled(line))).length > lines.length / 2;
}

/** Puts together the labelled lines of one round, as a sketch may print each signal on a line of its own. */
export class Rounds {
  /** A round ends once it has all of these, or when one of its labels comes again. */
  needed: readonly string[] = [];
  private fields: Fields | undefined;
  private counted = this.needed;
  private readonly counts = new Map<string, number>();

  constructor(private readonly emit: (round: Fields) => void) {}

  /** False if the line is not labelled, or is a device's message: it has no number and nothing that is needed. */
  add(line: string): boolean {
    const fields = parseLabelled(line);
    if (!fields || !(hasNumbers(fields) || this.neededIn(fields) > 0)) return false;
    const open = this.fields;
    if (open && Object.keys(fields).some((label) => Object.hasOwn(open, label))) this.end();
    this.fields = { ...this.fields, ...fields };
    const isComplete = this.needed.length > 0 && this.neededIn(this.fields) === this.needed.length;
    if (isComplete || Object.keys(this.fields).length >= MAX_COLUMNS) this.end();
    return true;
  }

  end(): void {
    const { fields } = this;
    this.fields = undefined;
    if (fields) this.emit(fields);
  }

  /** A sender has few sets of labels, and matching names is slow. */
  private neededIn(fields: Fields): number {
    const labels = Object.keys(fields);
    const key = labels.join("\n");
    if (this.counted !== this.needed || this.counts.size > MAX_COLUMNS) this.counts.clear();
    this.counted = this.needed;
    let count = this.counts.get(key);
    if (count === undefined) {
      const find = columnFinder(labels.map((label) => splitHeading(label).name));
      count = this.needed.filter((name) => find(name) >= 0).length;
      this.counts.set(key, count);
    }
    return count;
  }
}

/** The records of whole lines. `skip` hears of each other line that holds anything. */
export function recordsIn(bytes: Buffer, needed: readonly string[], skip = (_line: number) => {}): Fields[] {
  const records: Fields[] = [];
  const rounds = new Rounds((round) => records.push(round));
  rounds.needed = needed;
  for (const [index, text] of bytes
    .toString()
    .split(/\r\n?|\n/)
    .entries()) {
    const object = startsObject(text) && parseObject(text.trim());
    if (object) records.push(object);
    else if (!rounds.add(text) && text.trim()) skip(index + 1);
  }
  rounds.end();
  return records;
}

/** Records may leave keys out, so the columns are all the keys seen so far. */
export class RecordCells implements Cells {
  readonly keys: string[] = [];
  private readonly known = new Set<string>();
  private fields: Fields = {};

  /** Returns whether the record brings a new key. */
  load(fields: Fields): boolean {
    const { keys, known } = this;
    const before = keys.length;
    this.fields = fields;
    let column = 0;
    for (const key in fields) {
      if (key === keys[column++] || known.has(key) || keys.length === MAX_COLUMNS) continue;
      known.add(key);
      keys.push(key);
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
}
