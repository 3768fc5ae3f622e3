/** The cells of the line being read, whether it is separated text or a JSON object. */
import { cellText, type DecimalMark, parseNumber, provenMark, scanDecimal } from "../../core/cells.ts";
import { COMMA, Cutter, MAX_COLUMNS } from "../../table/cutter.ts";

const POINT = 0x2e;
/** After this many cells like 1.234 and none like 1.5, three decimals are the sender's habit. */
const MAX_DOUBTFUL_CELLS = 1000;

export interface Cells {
  /** As `number` where that is quickly told, and else NaN. It allocates nothing. */
  quickNumber(column: number): number;
  /** NaN for no reading; undefined for text that is not a number. */
  number(column: number): number | undefined;
  text(column: number): string;
}

export class SeparatedCells extends Cutter implements Cells {
  /** Settled by the first cell that proves it, so that "1,234" then means the same as in the rest of the data. */
  private mark: DecimalMark | undefined;
  private markByte = POINT;
  private doubtfulCells = 0;
  /** A sender has one way to say that a reading is missing, and may say it often. */
  private lastMissing = "";

  quickNumber(column: number): number {
    const value = scanDecimal(this.bytes, this.starts[column], this.ends[column], this.markByte);
    return this.mark !== undefined || Number.isInteger(value) ? value : Number.NaN;
  }

  number(column: number): number | undefined {
    const quick = this.quickNumber(column);
    return Number.isNaN(quick) ? this.numberFromText(this.text(column)) : quick;
  }

  /** Cells past the last column must be empty, as after a separator at the end of the line. */
  fits(columnCount: number): boolean {
    return this.count === columnCount || (this.count > columnCount && this.filledCount() <= columnCount);
  }

  /** A quick way to tell most rows from a header. */
  hasNumber(): boolean {
    const { bytes, starts, ends, markByte } = this;
    for (let column = 0; column < this.count; column++) {
      if (!Number.isNaN(scanDecimal(bytes, starts[column], ends[column], markByte))) return true;
    }
    return false;
  }

  private numberFromText(text: string): number | undefined {
    if (text === "" || text === this.lastMissing) return Number.NaN;
    this.mark ??= provenMark(text);
    const likelyMark = this.separator !== COMMA && text.includes(",") ? "," : ".";
    const mark = this.mark ?? likelyMark;
    if (/\d[.,]\d/.test(text) && ++this.doubtfulCells > MAX_DOUBTFUL_CELLS) this.mark = mark;
    this.markByte = this.mark === "," ? COMMA : POINT;
    const number = parseNumber(text, mark) ?? parseNumber(text, mark === "," ? "." : ",");
    if (Number.isNaN(number)) this.lastMissing = text;
    return number;
  }
}

/** Objects may leave keys out, so the columns are all the keys seen so far. */
export class JsonCells implements Cells {
  readonly keys: string[] = [];
  private readonly known = new Set<string>();
  private object: Record<string, unknown> = {};

  /** False if the text is not a JSON object. */
  read(text: string): boolean {
    try {
      this.object = JSON.parse(text);
    } catch {
      return false;
    }
    let column = 0;
    for (const key in this.object) {
      if (key === this.keys[column++] || this.known.has(key) || this.keys.length === MAX_COLUMNS) continue;
      this.known.add(key);
      this.keys.push(key);
    }
    return true;
  }

  quickNumber(column: number): number {
    const value = this.object[this.keys[column]];
    return typeof value === "number" ? value : Number.NaN;
  }

  number(column: number): number | undefined {
    const text = this.text(column);
    return text === "" ? Number.NaN : parseNumber(text);
  }

  text(column: number): string {
    const value = (this.has(column) ? this.object[this.keys[column]] : undefined) ?? "";
    return typeof value === "object" ? "[object]" : cellText(String(value));
  }

  has(column: number): boolean {
    return Object.hasOwn(this.object, this.keys[column]);
  }
}
