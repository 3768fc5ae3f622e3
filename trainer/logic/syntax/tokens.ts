/** Rule text as tokens. Line ends mean nothing, so a statement may run on over any number of lines. */
import { InputError, type Place } from "../../../core/input-error.ts";
import { WORD } from "./words.ts";

export interface Token {
  readonly kind: "word" | "quoted" | "number" | "symbol" | "end";
  /** Without its quotes and escapes; a symbol is in its usual spelling. */
  readonly text: string;
  readonly place: Place;
  /** Characters that it takes up in the file. */
  readonly width: number;
  readonly opensLine: boolean;
}

const MAX_TEXT_LENGTH = 16_000_000;

/** What word processors and other languages write for our symbols. */
const SPELLINGS: Readonly<Record<string, string>> = {
  "&": "&&",
  "∧": "&&",
  "|": "||",
  "∨": "||",
  "¬": "!",
  "→": "->",
  "≤": "<=",
  "≥": ">=",
  "≠": "!=",
  "<>": "!=",
  "−": "-",
  "–": "-",
  "×": "*",
};

const CLOSING_QUOTES: Readonly<Record<string, string>> = {
  '"': '"',
  "'": "'",
  "`": "`",
  "“": '”“"',
  "”": '”"',
  "„": '“”"',
  "‘": "’'",
  "’": "’'",
};

const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f" };

const BLANK = /[\s\u200b]*/y;
const PATTERNS = [
  ["word", new RegExp(WORD.source, "uy")],
  ["number", /(?:\d+(?:_\d+)*(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?/iy],
  ["symbol", /&&|\|\||->|<>|[<>=!]=|[-+*/<>=!()[\],:&|∧∨¬→≤≥≠−–×]/y],
] as const;

/** The last token is always the `end`. */
export function tokensOf(text: string, file?: string): Token[] {
  if (text.length > MAX_TEXT_LENGTH) {
    throw new InputError(`rule text may be at most ${MAX_TEXT_LENGTH} characters long`, { file });
  }
  const tokens: Token[] = [];
  const lines = text.replace(/^\ufeff/, "").split(/\r\n?|\n/);
  for (const [index, line] of lines.entries()) {
    const before = tokens.length;
    // In a comment, a character that was lost in decoding does no harm.
    const lost = line.split("#", 1)[0].search(/[\0\ufffd]/);
    if (lost >= 0) throw new InputError("save the rules as UTF-8 text", { file, line: index + 1, column: lost + 1 });
    for (let at = skipBlanks(line, 0); at < line.length && line[at] !== "#"; ) {
      const place = { file, line: index + 1, column: at + 1 };
      const { kind, text, width } = line[at] in CLOSING_QUOTES ? quoted(line, at, place) : bare(line, at, place);
      tokens.push({ kind, text, width, place, opensLine: tokens.length === before });
      at = skipBlanks(line, at + width);
    }
  }
  tokens.push({ kind: "end", text: "", width: 0, place: { file, line: lines.length, column: 1 }, opensLine: true });
  return tokens;
}

type Lexeme = Pick<Token, "kind" | "text" | "width">;

function skipBlanks(line: string, at: number): number {
  BLANK.lastIndex = at;
  BLANK.test(line);
  return BLANK.lastIndex;
}

function bare(line: string, at: number, place: Place): Lexeme {
  for (const [kind, pattern] of PATTERNS) {
    pattern.lastIndex = at;
    if (!pattern.test(line)) continue;
    const text = line.slice(at, pattern.lastIndex);
    return { kind, text: kind === "symbol" ? (SPELLINGS[text] ?? text) : text, width: text.length };
  }
  const [character] = line.slice(at, at + 2);
  const hint = character === ";" ? "a statement needs no mark at its end" : "a name that holds it goes in quotes";
  throw new InputError(`${JSON.stringify(character)} has no meaning here; ${hint}`, place);
}

function quoted(line: string, start: number, place: Place): Lexeme {
  const closing = CLOSING_QUOTES[line[start]];
  let end = start + 1;
  while (end < line.length && !closing.includes(line[end])) end += line[end] === "\\" ? 2 : 1;
  if (end >= line.length) throw new InputError("this quote is not closed on its line", place);
  const text = line.slice(start + 1, end).replace(/\\(u[\da-fA-F]{4}|[nrtbf\\"'`])/g, (_, code: string) => {
    return code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code);
  });
  return { kind: "quoted", text, width: end + 1 - start };
}
