/** What one cell of a table means. The trainer's reader and the `lines` protocol share this, so that they agree. */

export type DecimalMark = "." | ",";

/** What loggers, historians and spreadsheets write where they have no reading. */
const MISSING_WORDS = new RegExp(
  "^(|[-+]?(nan|inf|infinity)|n/?a|n\\.a\\.|null|nil|none|missing|undefined|unavailable|err|error|ovf|\\?+|-+|[–—.]|#+" +
    "|<na>|\\\\n|-?1\\.#\\w+|#(n/a|nv|div/0!|\\p{L}+[!?])|err:\\d+|bad( input| data| value| quality)?" +
    "|no (data|sample|result)|i/o timeout|comm fail|calc failed|scan off|shutdown|pt created|intf shut|not connect" +
    "|configure|unit down|(over|under) range|\\[-\\d+\\] .*)$",
  "iu",
);

/** Whether a cell of a numeric column stands for no reading. */
export function isMissing(text: string): boolean {
  return MISSING_WORDS.test(text.trim());
}

const NUMBER_FORMS: Record<DecimalMark, RegExp> = {
  ".": /^[-+]?((\d+|[1-9]\d{0,2}([,'’\s]\d{3})+)(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i,
  ",": /^[-+]?((\d+|[1-9]\d{0,2}([.'’\s]\d{3})+)(,\d*)?|,\d+)(e[-+]?\d+)?$/i,
};
const GROUP_MARKS: Record<DecimalMark, RegExp> = { ".": /[,'’\s]/g, ",": /[.'’\s]/g };

/**
 * A cell's number; NaN if it stands for no reading; undefined if it is other text. Thousands may be grouped,
 * a percent sign may follow, and accounts write -82.5 as (82.5) or 82.5-.
 */
export function parseNumber(text: string, mark: DecimalMark = "."): number | undefined {
  const cell = text
    .trim()
    .normalize("NFKC")
    .replace("−", "-")
    .replace(/^([-+]) +(?=\d)/, "$1")
    .replace(/^\((\d.*)\)$|^(\d.*)-$/, "-$1$2")
    .replace(/(?<=\d) ?%$/, "");
  if (NUMBER_FORMS[mark].test(cell)) return Number(cell.replace(GROUP_MARKS[mark], "").replace(",", "."));
  return isMissing(cell) ? Number.NaN : undefined;
}

/** A cell's number by either mark, the point first; NaN for any other cell. */
export function parseAnyNumber(text: string): number {
  return parseNumber(text, ".") ?? parseNumber(text, ",") ?? Number.NaN;
}

/** The decimal mark that a cell proves. "1,5" and "1.234,5" prove a comma; "12" and "1,234" prove nothing. */
export function provenMark(text: string): DecimalMark | undefined {
  if (!/[.,]/.test(text)) return undefined;
  const withPoint = parseNumber(text, ".") !== undefined;
  const withComma = parseNumber(text, ",") !== undefined;
  if (withPoint === withComma) return undefined;
  return withPoint ? "." : ",";
}

/** The powers of ten that a double holds exactly. */
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

const TRUE_WORDS = /^(1([.,]0+)?|true|t|yes|y|x|failed|repaired|wahr|vrai|verdadei?ro|vero|waar|ja|oui|s[ií])$/i;
const FALSE_WORDS = /^(0([.,]0+)?|false|f|no|n|ok|falsch|faux|falso|onwaar|nein|non)$/i;

/** A cell of a failed or repaired column. No reading is false; undefined is text that is neither. */
export function parseFlag(text: string): boolean | undefined {
  if (text === "0" || text === "") return false;
  const cell = text.trim();
  if (TRUE_WORDS.test(cell)) return true;
  return FALSE_WORDS.test(cell) || isMissing(cell) ? false : undefined;
}

/** True and false as 1 and 0, in a column of numbers. There, a single letter is more likely noise. */
export function truthValue(text: string): number | undefined {
  const truth = text.length > 1 ? parseFlag(text) : undefined;
  return truth === undefined ? undefined : Number(truth);
}

/** The shortest decimal that reads back as the same float32; empty for no reading. */
export function formatFloat32(value: number): string {
  return Number.isFinite(value) ? String(shortenFloat32(value)) : "";
}

/** The number with the fewest digits that is the same float32 as this finite one. */
export function shortenFloat32(value: number): number {
  const single = Math.fround(value);
  // Arithmetic finds the decimals far sooner than text does, but for very large and very small values.
  for (let places = 0; places < POWERS_OF_TEN.length && Math.abs(value) < 2 ** 24; places++) {
    const short = Math.round(value * POWERS_OF_TEN[places]) / POWERS_OF_TEN[places];
    if (Math.fround(short) === single) return short === 0 ? 0 : short;
  }
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === single) return short;
  }
  return Number(value.toPrecision(9));
}

/** Control characters but tab and line ends, and those that turn the direction of the text around them. */
const CONTROLS = /[^\P{Cc}\t\r\n]|[\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (control: string) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** A user's text on one line of a terminal or page, which it cannot steer: ESC becomes the six characters \u001b. */
export function printable(text: string): string {
  return text.replace(CONTROLS, escaped).replace(/[\t\r\n]+/g, " ");
}

/** Text as a CSV cell. What a spreadsheet would run as a formula gets a leading apostrophe, and so stays text. */
export function csvCell(raw: string): string {
  const text = raw.replace(CONTROLS, escaped);
  const inert = /^'*[=+\-@\t\r]/.test(text) && !NUMBER_FORMS["."].test(text) ? `'${text}` : text;
  return /[",;\t\r\n]|^\s|\s$/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** They look like a space, and nobody would type one to name an engine. */
const NO_BREAK_SPACES = /[\u00a0\u2007\u202f]/g;
const PLAIN_TEXT = /^\w[ -~]*[!-~]$|^\w?$/;

/**
 * A text cell, already unquoted, as a name or category: without its padding, or the apostrophe of `csvCell`. Control
 * characters are spelt as `csvCell` spells them, so that an export names the same unit as the feed did.
 */
export function cellText(text: string): string {
  if (PLAIN_TEXT.test(text)) return text;
  return text
    .replace(/^\0+|(?<!\0)\0+$/g, "")
    .normalize()
    .replace(NO_BREAK_SPACES, " ")
    .trim()
    .replace(CONTROLS, escaped)
    .replace(/^'(?='*[=+\-@])/, "");
}
