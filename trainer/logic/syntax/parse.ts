/** Rule text to a pool: the statements. docs/rules.md describes the language. */

import { MAX_RULES } from "../../../assembly/layout.ts";
import type { Signal } from "../../../core/signal.ts";
import { quoted } from "../../../core/wording.ts";
import {
  type Component,
  type Estimate,
  type Expectation,
  PARTS,
  type Part,
  type Settings,
} from "../../../host/runtime/description.ts";
import { Cursor, keyOf } from "./cursor.ts";
import { resolveSignals } from "./names.ts";
import { formula } from "./parse-formula.ts";
import { quantity, verdictTree } from "./parse-quantity.ts";
import { signalProperty } from "./parse-signal.ts";
import { placed, refuse } from "./places.ts";
import type { Bands, Caution, Channel, Pool, Rule } from "./syntax.ts";
import type { Token } from "./tokens.ts";
import type { Definition } from "./uses.ts";
import { INFIX_OPERATORS, ROLES, STATEMENTS, suggestion, UNRESERVED_STATEMENTS } from "./words.ts";

/** Throws an `InputError` that names the file, line and column of the first mistake. */
export function parsePool(text: string, file?: string): Pool {
  return new PoolParser(new Cursor(text, file)).parse();
}

type Draft<Whole> = { -readonly [Key in keyof Whole]: Whole[Key] };

const ALL_STATEMENTS = [...STATEMENTS, ...UNRESERVED_STATEMENTS];
const SETTINGS: readonly string[] = [
  "columns",
  "period",
  "spacing",
  "frame",
  "running",
  "tags",
  "lead",
  "horizon",
  "estimate",
];

class PoolParser {
  private readonly settings: Draft<Settings & { estimate?: Estimate }> = {};
  private readonly roles: Partial<Record<(typeof ROLES)[number] | "tagPattern", string>> = {};
  private readonly signals: Signal[] = [];
  private readonly channels: Channel[] = [];
  private readonly bands: Bands[] = [];
  private readonly rules: Rule[] = [];
  private readonly lists: { components?: Component[]; expectations?: Expectation[]; cautions?: Caution[] } = {};
  private readonly definitions: Definition[] = [];
  /** The line of each thing that may be stated only once. */
  private readonly stated = new Map<string, number | undefined>();

  constructor(private readonly cursor: Cursor) {}

  parse(): Pool {
    const { cursor, settings, channels, bands, rules } = this;
    while (cursor.peek().kind !== "end") this.statement();
    if (settings.columns) settings.columns = { ...settings.columns, ...this.roles };
    else if (Object.keys(this.roles).length > 0) refuse(this.roles, 'a role needs a "columns" statement');
    const pool = { ...settings, ...this.lists, signals: this.signals, channels, bands, rules };
    return { ...pool, signals: resolveSignals(pool, this.definitions) };
  }

  private statement(): void {
    const { cursor, settings } = this;
    const opening = cursor.peek();
    const keyword = cursor.accept(...ALL_STATEMENTS) ?? this.notAStatement(opening);
    if (SETTINGS.includes(keyword)) this.claim(`"${keyword}"`, opening);
    if (keyword === "signal") this.signal();
    else if (keyword === "channel") this.channel();
    else if (keyword === "bands") this.cuts();
    else if (keyword === "component") this.component();
    else if (keyword === "expect") this.expectation();
    else if (keyword === "caution") this.caution();
    else if (keyword === "tags") placed(this.roles, opening.place).tagPattern = cursor.name("a pattern in quotes");
    else if (keyword === "role") this.role();
    else if (keyword === "columns") settings.columns = { names: this.columnNames() };
    else if (keyword === "period") settings.periodMs = cursor.duration("the period");
    else if (keyword === "spacing") settings.spacingMs = cursor.duration("the spacing");
    else if (keyword === "frame") settings.frameUnit = cursor.name("what a frame is called");
    else if (keyword === "running") settings.running = cursor.name("a condition in quotes");
    else if (keyword === "lead" || keyword === "horizon") settings[keyword] = cursor.frames(`the ${keyword}`);
    else if (keyword === "estimate") settings.estimate = this.estimate(opening);
    else if (keyword === "learned") this.rule(cursor.expect("alarm", "require", "tree"), { learned: true });
    else this.rule(keyword, {});
  }

  private notAStatement(token: Token): never {
    const { cursor } = this;
    if (token.text === ")") cursor.fail('this ")" closes nothing');
    if (keyOf(token) === "unknown") cursor.fail('the "unknown" branch comes before "else"');
    if (!token.opensLine && /^[<>]/.test(keyOf(token))) cursor.fail("each comparison stands alone: x > 1 && x < 5");
    if (!token.opensLine) cursor.expected("an operator or the end of the statement", INFIX_OPERATORS);
    const likely = token.kind === "word" && suggestion(token.text, [...ALL_STATEMENTS, ...INFIX_OPERATORS]);
    if (likely) cursor.fail(`no statement begins with ${quoted(token.text)}${likely}`);
    return cursor.expected('a statement such as "alarm NAME: ..."');
  }

  /** `name` is what the claim is about, if it is not about the whole pool. */
  private claim(what: string, token: Token, name?: string): void {
    const key = `${what} ${name}`;
    const subject = name === undefined ? what : `${what} ${quoted(name)}`;
    if (this.stated.has(key)) this.cursor.fail(`${subject} is already stated on line ${this.stated.get(key)}`, token);
    this.stated.set(key, token.place.line);
  }

  /** The name that a statement defines. Signals and channels share their names; rules have their own. */
  private define(
    kind: "signal or channel" | "rule" | "list of bands for" | "component" | "expectation for" | "caution",
  ): Token {
    const token = this.cursor.peek();
    this.claim(`the ${kind}`, token, this.cursor.name("a name"));
    return token;
  }

  private afterName(mark: ":" | "="): void {
    const { cursor } = this;
    if (cursor.accept(":", "=")) return;
    const runsOn = !cursor.peek().opensLine && (cursor.at("-") || [":", "="].includes(keyOf(cursor.peek(1))));
    if (runsOn) cursor.fail("a name with spaces or symbols goes in quotes");
    cursor.expected(`"${mark}"`);
  }

  private rule(kind: Rule["kind"], learned: Pick<Rule, "learned">): void {
    const { cursor } = this;
    if (this.rules.length === MAX_RULES) cursor.fail(`a pool holds at most ${MAX_RULES} rules`);
    const { text: name, place } = this.define("rule");
    const marks = {
      ...learned,
      ...this.owner(),
      ...(cursor.accept("judging") && { judges: cursor.name("a signal") }),
      ...this.origin(),
    };
    this.afterName(":");
    const rule: Rule =
      kind === "tree"
        ? { name, ...marks, kind, tree: verdictTree(cursor) }
        : { name, ...marks, kind, formula: formula(cursor) };
    this.rules.push(placed(rule, place));
    this.definitions.push(rule);
  }

  private owner(): { component?: string } {
    return this.cursor.accept("for") ? { component: this.cursor.name("a component") } : {};
  }

  private origin(): { part?: Part } {
    return this.cursor.accept("from") ? { part: this.cursor.expect(...PARTS) } : {};
  }

  private caution(): void {
    const { cursor, lists } = this;
    const { text: name, place } = this.define("caution");
    const marks = { ...this.owner(), ...this.origin() };
    cursor.expect("saying");
    const reason = cursor.name("a reason in quotes");
    this.afterName(":");
    const caution = placed({ name, ...marks, reason, formula: formula(cursor) }, place);
    lists.cautions ??= [];
    lists.cautions.push(caution);
    this.definitions.push(caution);
  }

  private component(): void {
    const { cursor, lists } = this;
    const { text: name, place } = this.define("component");
    const estimate = cursor.accept(":") && cursor.expect("estimate") && { estimate: this.estimate(cursor.peek()) };
    lists.components ??= [];
    lists.components.push(placed({ name, ...estimate }, place));
  }

  private expectation(): void {
    const { cursor, lists } = this;
    const { text: signal, place } = this.define("expectation for");
    this.afterName("=");
    lists.expectations ??= [];
    lists.expectations.push(placed({ signal, channel: cursor.name("a channel") }, place));
  }

  private channel(): void {
    const { text: name, place } = this.define("signal or channel");
    this.afterName("=");
    const channel = placed({ name, value: quantity(this.cursor) }, place);
    if (this.cursor.at("<", "<=", ">", ">=", "==", "!=")) {
      this.cursor.fail("a channel is a number; to count a condition, write: if ... then 1 else 0");
    }
    this.channels.push(channel);
    this.definitions.push(channel);
  }

  private cuts(): void {
    const { cursor } = this;
    const { text: name, place } = this.define("list of bands for");
    this.afterName(":");
    let last = Number.NEGATIVE_INFINITY;
    const cuts = cursor.list(() => {
      const [token, cut] = [cursor.peek(), cursor.number()];
      if (cut < last) cursor.fail("the cuts between bands must rise", token);
      last = cut;
      return cut;
    });
    const bands = placed({ name, cuts }, place);
    this.bands.push(bands);
    this.definitions.push(bands);
  }

  private signal(): void {
    const { cursor } = this;
    const { text: name, place } = this.define("signal or channel");
    const signal: Draft<Signal> = placed({ name }, place);
    this.signals.push(signal);
    if (cursor.peek().opensLine && !cursor.at(":")) return;
    this.afterName(":");
    cursor.series(() => {
      const token = cursor.peek();
      Object.assign(signal, signalProperty(cursor, signal));
      this.claim(`the ${keyOf(token)} of`, token, name);
    });
  }

  private columnNames(): string[] {
    return this.cursor.list(() => this.cursor.name("a column's name"));
  }

  private role(): void {
    const { cursor } = this;
    const token = cursor.peek();
    const role = cursor.expect(...ROLES);
    this.claim(`the ${role} column`, token);
    cursor.expect(":");
    placed(this.roles, token.place)[role] = cursor.name("a column's name");
  }

  private estimate({ place }: Token): Estimate {
    const { cursor } = this;
    const channel = cursor.name("the channel that holds the remaining life");
    if (!cursor.accept("between")) return placed({ channel }, place);
    const low = cursor.name("a channel");
    cursor.expect("and");
    return placed({ channel, interval: [low, cursor.name("a channel")] }, place);
  }
}
