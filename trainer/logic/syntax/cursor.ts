/** A position in rule text, with the small steps and the wording of mistakes that all its parsers share. */

import { InputError } from "../../../core/input-error.ts";
import { formatDuration, parseDuration, timeUnitMs } from "../../../core/units.ts";
import { quoted } from "../../../core/wording.ts";
import { type Token, tokensOf } from "./tokens.ts";
import { INFIX_OPERATORS, OPERATOR_LETTERS, STATEMENTS, suggestion } from "./words.ts";

/** Of operators, functions, branches and channels inside one another. */
export const MAX_NESTING = 128;
/** The printer may spend a sign and parentheses on each level, and what it prints must parse. */
const MAX_RECURSION = 3 * MAX_NESTING;

const STATEMENT_WORDS: ReadonlySet<string> = new Set(STATEMENTS);

/** What a token is when read as a keyword or symbol. Keywords come in any letter case. */
export function keyOf(token: Token): string {
  if (token.kind === "word") return OPERATOR_LETTERS.get(token.text) ?? token.text.toLowerCase();
  return token.kind === "symbol" ? token.text : "";
}

export class Cursor {
  private readonly tokens: readonly Token[];
  private position = 0;
  private nesting = 0;
  private periodMs: number | undefined;

  constructor(text: string, file?: string) {
    this.tokens = tokensOf(text, file);
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.position + ahead, this.tokens.length - 1)];
  }

  take(): Token {
    const token = this.peek();
    this.position++;
    return token;
  }

  at(...keys: readonly string[]): boolean {
    return keys.includes(keyOf(this.peek()));
  }

  /** Takes the next token if it is one of these keywords or symbols. */
  accept<const Key extends string>(...keys: readonly Key[]): Key | undefined {
    return this.at(...keys) ? (keyOf(this.take()) as Key) : undefined;
  }

  expect<const Key extends string>(...keys: readonly Key[]): Key {
    return this.accept(...keys) ?? this.expected(keys.map((key) => `"${key}"`).join(" or "), keys);
  }

  /** True at the end of the text, and at a line that can only be a new statement. */
  atBoundary(): boolean {
    const [token, after] = [this.peek(), this.peek(1)];
    if (token.kind === "end") return true;
    const usedAsName = after.kind === "symbol" || after.opensLine || keyOf(after) === "in";
    return token.opensLine && STATEMENT_WORDS.has(keyOf(token)) && !usedAsName;
  }

  atName(): boolean {
    const { kind } = this.peek();
    return (kind === "word" || kind === "quoted") && !this.atBoundary();
  }

  name(what: string): string {
    return this.atName() ? this.take().text : this.expected(what);
  }

  atNumber(): boolean {
    const token = this.peek(this.at("-", "+") ? 1 : 0);
    return token.kind === "number" || keyOf(token) === "infinity";
  }

  number(what = "a number"): number {
    if (!this.atNumber()) this.expected(what);
    const sign = this.accept("-", "+") === "-" ? -1 : 1;
    const { kind, text } = this.take();
    return sign * (kind === "number" ? Number(text.replaceAll("_", "")) : Number.POSITIVE_INFINITY);
  }

  /** A length of time in milliseconds, such as `5min`. */
  duration(what: string): number {
    const token = this.peek();
    const text = `${this.number("a length of time")}${this.peek().opensLine ? "" : this.take().text}`;
    try {
      return parseDuration(text, what);
    } catch (error) {
      throw error instanceof InputError ? new InputError(error.reason, token.place) : error;
    }
  }

  atDuration(): boolean {
    const [amount, unit] = [this.peek(), this.peek(1)];
    return amount.kind === "number" && unit.kind === "word" && !unit.opensLine && timeUnitMs(unit.text) !== undefined;
  }

  /** A number of frames, or a time that the period turns into one. */
  frames(what: string): number {
    if (!this.atDuration()) return this.number(`${what}, as a number of frames`);
    const token = this.peek();
    this.periodMs ??= this.findPeriod() ?? this.fail(`${what} can be a time only with a period, as in: period 1s`);
    const durationMs = this.number() * (timeUnitMs(this.take().text) as number);
    const frames = Number((durationMs / this.periodMs).toPrecision(12));
    if (Number.isInteger(frames)) return frames;
    return this.fail(`${what} must be a whole number of periods of ${formatDuration(this.periodMs)}`, token);
  }

  wholeFrames(what: string, least: number, most: number): number {
    const token = this.peek();
    const value = this.frames(what);
    if (Number.isInteger(value) && value >= least && value <= most) return value;
    return this.fail(`${what} must be a whole number of frames from ${least} to ${most}`, token);
  }

  /** One item or more, with commas between. */
  series<Item>(item: () => Item): Item[] {
    const items = [item()];
    while (this.accept(",")) items.push(item());
    return items;
  }

  list<Item>(item: () => Item): Item[] {
    this.expect("[");
    if (this.accept("]")) return [];
    const items = this.series(item);
    if (!this.accept("]")) this.expected('"," or "]"');
    return items;
  }

  /** Takes the `)` that matches `opening`. */
  close(opening: Token): void {
    if (this.accept(")")) return;
    if (this.atBoundary()) this.fail('this "(" is never closed', opening);
    this.expected('an operator or ")"', INFIX_OPERATORS);
  }

  nested<Part>(parse: () => Part): Part {
    if (++this.nesting > MAX_RECURSION) this.fail(`this is nested more than ${MAX_NESTING} levels deep`);
    const part = parse();
    this.nesting--;
    return part;
  }

  fail(reason: string, token = this.peek()): never {
    throw new InputError(reason, token.place);
  }

  /** `likely` are the words that would fit here, to suggest the one that was probably meant. */
  expected(what: string, likely: readonly string[] = []): never {
    const last = this.tokens[this.position - 1];
    if (last && this.atBoundary()) {
      const place = { ...last.place, column: (last.place.column ?? 1) + last.width };
      throw new InputError(`expected ${what} after ${quoted(last.text)}`, place);
    }
    const found = this.peek().kind === "end" ? "nothing" : quoted(this.peek().text);
    return this.fail(`expected ${what}, but found ${found}${this.hint(last, likely)}`);
  }

  /** Statements come in any order, so the period may be stated after the first time that needs it. */
  private findPeriod(): number | undefined {
    const { tokens, position } = this;
    const found = tokens.findIndex((token, at) => keyOf(token) === "period" && tokens[at + 1].kind === "number");
    if (found < 0) return undefined;
    this.position = found + 1;
    const periodMs = this.duration("the period");
    this.position = position;
    return periodMs;
  }

  private hint(last: Token | undefined, likely: readonly string[]): string {
    const [token, after] = [this.peek(), this.peek(1)];
    if (token.text === "/" && ["/", "*"].includes(after.text)) return '; a comment begins with "#"';
    if (last?.kind === "number" && token.text === "," && after.kind === "number") {
      return "; write numbers with a decimal point and no commas";
    }
    if (token.kind !== "word") return "";
    const bareNumber = last?.kind === "number" && !token.opensLine ? "; a number stands without its unit" : "";
    return suggestion(token.text, likely) || bareNumber;
  }
}
