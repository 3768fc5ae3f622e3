/** "label:value" lines, as Arduino sketches print them. */
import { columnFinder, splitHeading } from "../../core/names.ts";
import { isTime } from "../../core/times.ts";
import { MAX_COLUMNS, TERMINAL_STAMP } from "../cells/cutter.ts";
import { isNumber } from "../cells/numbers.ts";
import { namesTheUnit } from "../roles.ts";

type Labelled = Record<string, string>;

const FLAG = /^(failed|repaired)$/i;
/** As in "Engine: running". */
const MAY_TELL_STATE = /^(engine|machine|asset|equipment)$/i;
/** A whole label after a separator, or its last word after a space. */
const LABEL = /(?:(?:^|[,;|\t])\s*(\p{L}[^:=,;|\t]{0,60}?)|\s(\p{L}[^\s:=,;|]{0,60})) *[:=] *(?:[,;](?= ?-?\d))?/gu;

/** "Temp:23.4,RPM:1200", "Temp: 23.4 C  RPM: 1200" or "t=5 oil=nan". Undefined for any other line. */
function parseLabelled(line: string): Labelled | undefined {
  // Teleplot starts each line with a ">".
  const text = line.trim().replace(TERMINAL_STAMP, "").replace(/^>/, "");
  if (!/^\p{L}[^,;|\t]*[:=]/u.test(text) || isTime(text.split(/[,;|\t]/, 1)[0])) return undefined;
  const labels = [...text.matchAll(LABEL)];
  if (labels[0]?.index !== 0) return undefined;
  const fields: [string, string][] = [];
  let firstWords = "";
  for (const [at, { 0: whole, 1: label, 2: lastWord, index }] of labels.entries()) {
    // Sketches print "*C" for want of a degree sign.
    const rest = text
      .slice(index + whole.length, labels[at + 1]?.index)
      .trimStart()
      .replace(/ ?\*(?=[CF]\b)/g, "°");
    const [value, words] = splitValue(rest.replace(/(?<![\s,;|])[\s,;|]+$/, ""));
    if (/[,;|\t] ?[-\d]/.test(value) && !isNumber(value)) return undefined;
    fields.push([label ?? `${firstWords} ${lastWord}`.trim(), value]);
    firstWords = words;
  }
  return Object.fromEntries(fields);
}

/** "80 C Engine" is a reading, and then the first word of the label "Engine speed". */
function splitValue(text: string): [value: string, words: string] {
  if (isNumber(text) || !text.includes(" ")) return [text, ""];
  const tokens = text.split(/ +/);
  const length = [2, 1].find((count) => isNumber(tokens.slice(0, count).join(" ")) || /^nan$/i.test(tokens[count - 1]));
  if (!length) return [text, ""];
  return [
    tokens.slice(0, length).join(" "),
    tokens
      .slice(length)
      .filter((token) => /^\p{L}/u.test(token))
      .join(" "),
  ];
}

function hasNumbers(fields: Labelled = {}): boolean {
  return Object.values(fields).some((value) => isNumber(value) || /^nan$/i.test(value));
}

export function isLabelled(line: string): boolean {
  return hasNumbers(parseLabelled(line));
}

/** Puts together the labelled lines of one round, as a sketch may print each signal on a line of its own. */
export class Rounds {
  /** A round ends once it has all of these, or when one of its labels comes again. */
  needed: readonly string[] = [];
  private fields: Labelled | undefined;
  /** Those that have had a line of their own, and so are awaited too. */
  private readonly flags = new Set<string>();
  /** A unit that had a line of its own stands until the next, as a device may name itself only once. */
  private unit: Labelled | undefined;
  private lastLine = 0;
  private counted = this.needed;
  private readonly counts = new Map<string, number>();

  constructor(private readonly emit: (round: Labelled, lastLine: number) => void) {}

  /** False if the line is not labelled, or is a device's message: it has no number, no role and nothing needed. */
  add(line: string, lineNumber: number): boolean {
    const fields = parseLabelled(line);
    if (!fields) return false;
    const labels = Object.keys(fields);
    const isAlone = labels.length === 1;
    const isUnitLine = isAlone && namesTheUnit(labels[0]) && (hasNumbers(fields) || !MAY_TELL_STATE.test(labels[0]));
    const isFlagLine = isAlone && FLAG.test(labels[0]);
    if (!(isUnitLine || isFlagLine || hasNumbers(fields) || this.neededIn(fields) > 0)) return false;
    const open = this.fields;
    if (open && labels.some((label) => Object.hasOwn(open, label))) this.end();
    this.fields = { ...this.fields, ...fields };
    // A flag that follows a round's readings must not begin the next, which may be of a new life.
    const isTrailing = !open && this.lastLine > 0 && isFlagLine && !this.flags.has(labels[0]);
    if (isFlagLine) this.flags.add(labels[0]);
    if (isUnitLine) this.unit = fields;
    this.lastLine = lineNumber;
    if (isTrailing || this.isComplete(this.fields) || Object.keys(this.fields).length >= MAX_COLUMNS) this.end();
    return true;
  }

  end(): void {
    const { fields } = this;
    this.fields = undefined;
    if (fields) this.emit({ ...this.unit, ...fields }, this.lastLine);
  }

  private isComplete(fields: Labelled): boolean {
    const hasFlags = [...this.flags].every((flag) => Object.hasOwn(fields, flag));
    return hasFlags && this.needed.length > 0 && this.neededIn(fields) === this.needed.length;
  }

  /** A sender has few sets of labels, and matching names is slow. */
  private neededIn(fields: Labelled): number {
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
