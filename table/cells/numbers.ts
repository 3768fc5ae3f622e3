/** The numbers of one table: its decimal mark, and the units that its cells may carry. */
import { type DecimalMark, isMissing, parseAnyNumber, parseNumber, provenMark } from "../../core/cells.ts";
import { conversion, isUnit } from "../../core/units.ts";
import { quoted } from "../../core/wording.ts";
import { type Cells, SEMICOLON } from "./cutter.ts";

const ENOUGH_MARKS = 10;
const SURVEYED_ROWS = 100;
const SURVEYED_COLUMNS = 100;
const AMOUNT = /^([-+−]?\d(?:[\d.,' ]*\d)?(?:e[-+]?\d+)?)( ?)([^\d\s.,:/-].{0,11})$/;
const CLOSING_COMMENT = /\s(#|\/\/).*/;

/** The parts of a cell such as "70.5 °C". "2A" is more likely a code, and "1.2 K" a thousand, unless a unit is `due`. */
function splitAmount(text: string, due?: string): { number: string; unit: string } | undefined {
  const [, number, space, unit] = AMOUNT.exec(text) ?? [];
  if (!number || !(unit === due || isUnit(unit))) return undefined;
  const isDoubtful = unit === "K" || (/^[a-z]$/i.test(unit) && !space && !/[.,]/.test(number));
  return isDoubtful && !due ? undefined : { number, unit };
}

/** What follows each of several different numbers in a column is their unit, even if we do not know it. */
export function sharedSuffix(rows: readonly (readonly string[])[], column: number): string | undefined {
  const [, , space, unit] = AMOUNT.exec(rows[0]?.[column] ?? "") ?? [];
  if (!space || unit === "K" || unit === "%" || /\d{2}/.test(unit)) return undefined;
  const cells = new Set(rows.map((row) => row[column] ?? "").filter((cell) => !isMissing(cell)));
  return cells.size > 2 && [...cells].every((cell) => AMOUNT.exec(cell)?.[3] === unit) ? unit : undefined;
}

/** Such as 12,5 among decimal points, or a dashboard's "1.2 K". To take these as missing would lose readings by their value. */
export function isMisspeltNumber(text: string): boolean {
  return !Number.isNaN(parseAnyNumber(text.replace(/(?<=\d) ?(K|Mil|Bil)$/, "")));
}

/** Whether a cell holds a number, by either mark, with or without a unit. */
export function isNumber(text: string): boolean {
  if (/^-?\d{1,30}(\.\d+)?$/.test(text)) return true;
  return /\d/.test(text) && Number.isFinite(parseAnyNumber(splitAmount(text)?.number ?? text));
}

export class NumberReader {
  /** -1 until the mark is known, so that a cell with either takes the slow way. */
  markByte = -1;
  /** The unit in which each column's numbers are given back. Where there is none, that of its first cell with one. */
  units: (string | undefined)[] = [];
  private mark: DecimalMark | undefined;
  private isGuess = false;
  /** A sender has one way to say that a reading is missing, and may say it often. */
  private lastMissing = "";

  /** `doubt` hears of a cell that may be either of two numbers. If it returns, the likelier is taken. */
  constructor(
    private readonly separator: number,
    stated: DecimalMark | undefined,
    private readonly doubt: (reason: string) => void,
  ) {
    this.settle(stated);
  }

  /** Takes the mark that the first rows prove: in the `columns` that will be read, or else in any. */
  survey(rows: Iterable<readonly string[]>, columns: readonly number[]): void {
    if (this.mark) return;
    let [ahead, aheadInAny, count] = [0, 0, 0];
    for (const row of rows) {
      ahead += pointsAhead(columns.slice(0, SURVEYED_COLUMNS).map((column) => row[column] ?? ""));
      aheadInAny += ahead === 0 && Math.abs(aheadInAny) < ENOUGH_MARKS ? pointsAhead(row) : 0;
      if (Math.abs(ahead) >= ENOUGH_MARKS || ++count >= SURVEYED_ROWS) break;
    }
    this.settle(markOf(ahead || aheadInAny));
  }

  /** NaN for no reading; undefined for other text, and for a number with the other mark or in a unit of another kind. */
  read(cells: Cells, column: number): number | undefined {
    const text = cells.text(column);
    if (text === "" || text === this.lastMissing) return Number.NaN;
    const number = this.parse(text.replace(CLOSING_COMMENT, ""), cells);
    if (Number.isNaN(number)) this.lastMissing = text;
    const amount = number === undefined && splitAmount(text, this.units[column]);
    if (!amount) return number;
    this.units[column] ??= amount.unit;
    const change = conversion(amount.unit, this.units[column]);
    const value = this.parse(amount.number, cells);
    return change && value !== undefined ? value * change.scale + change.offset : undefined;
  }

  /** For a live feed, which must go on: a number that `read` refused for its mark. It overrules a guess. */
  readOtherMark(text: string): number {
    if (this.isGuess) this.settle(provenMark(text) ?? this.mark);
    return parseAnyNumber(text);
  }

  private parse(text: string, cells: Cells): number | undefined {
    if (!this.mark) this.settle(provenMark(text));
    if (!this.mark) this.decide(text, cells);
    return parseNumber(text, this.mark);
  }

  /** For a cell that proves nothing. "1.234" has a decimal point, except among semicolons, which suggest otherwise. */
  private decide(text: string, cells: Cells): void {
    const [withPoint, withComma] = [parseNumber(text, "."), parseNumber(text, ",")];
    if (Object.is(withPoint, withComma)) return;
    this.settle(markOf(pointsAhead(cells.texts())));
    if (this.mark) return;
    const hasPoint = text.includes(".");
    if (!hasPoint || this.separator === SEMICOLON) {
      this.doubt(`${quoted(text)} may be ${withPoint} or ${withComma}: add --decimal . or --decimal ,`);
    }
    this.settle(hasPoint ? "." : ",", true);
  }

  private settle(mark: DecimalMark | undefined, isGuess = false): void {
    this.mark = mark;
    this.markByte = mark?.charCodeAt(0) ?? -1;
    this.isGuess = isGuess;
  }
}

export function otherMarkReason(text: string, column: string): string {
  return `${quoted(text)} in ${quoted(column)} is not a number as the rest of the file writes them`;
}

/** How many more of the cells prove a point than a comma. */
function pointsAhead(cells: readonly string[]): number {
  const marks = cells.filter((cell) => /[.,]/.test(cell)).map((cell) => provenMark(AMOUNT.exec(cell)?.[1] ?? cell));
  return marks.reduce((ahead, mark) => ahead + (mark === "." ? 1 : mark === "," ? -1 : 0), 0);
}

function markOf(pointsAhead: number): DecimalMark | undefined {
  return pointsAhead === 0 ? undefined : pointsAhead > 0 ? "." : ",";
}
