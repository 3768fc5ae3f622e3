/** What a parsed pool must satisfy beyond its grammar: each name fits its uses, and each operator its position. */
import { MAX_SIGNALS } from "../../assembly/layout.ts";
import type { Signal } from "../../host/description.ts";
import { MAX_NESTING } from "./cursor.ts";
import { placed, placeOf, refuse } from "./places.ts";
import {
  type Atom,
  type Bands,
  type Channel,
  type Formula,
  formulasOf,
  inputsOf,
  isFuture,
  isPast,
  operandsOf,
  type Pool,
  type Quantity,
  type Rule,
  testsOf,
} from "./syntax.ts";
import { bandLetters, printName, suggestion } from "./words.ts";

export type Definition = Channel | Bands | Rule;

/** Of a formula or quantity, where each link of a chain such as `a || b || c` counts as a level. */
export const MAX_DEPTH = 2000;

type Use = Atom | Bands | Extract<Quantity, { kind: "name" }>;

/** The pool's signals: those it declares, then the others by first use. `definitions` are in the file's order. */
export function resolveSignals(pool: Pool, definitions: readonly Definition[]): Signal[] {
  const uses = new Map(definitions.map((definition) => [definition, usesOf(definition)]));
  const channels = new Map(pool.channels.map((channel) => [channel.name, channel]));
  const cuts = new Map(pool.bands.map((bands) => [bands.name, bands.cuts]));
  const signals = new SignalList(pool);
  for (const use of [...uses.values()].flat()) {
    if ("band" in use) checkBand(use, cuts.get(use.name));
    if (!channels.has(use.name)) signals.add(use);
    else if (isCategoryTest(use)) refuse(use, `"${use.name}" is a channel, so it is compared with a number`);
  }
  checkCycles(channels, uses);
  const { estimate } = pool;
  for (const name of estimate ? [estimate.channel, ...(estimate.interval ?? [])] : []) {
    if (!channels.has(name))
      refuse(estimate ?? {}, `there is no channel "${name}"${suggestion(name, channels.keys())}`);
  }
  return signals.finish();
}

function isCategoryTest(use: Use): use is Extract<Atom, { kind: "category" }> {
  return "kind" in use && use.kind === "category";
}

function usesOf(definition: Definition): Use[] {
  const uses: Use[] = [];
  const checkDepth = (depth: number) => {
    if (depth > MAX_DEPTH) refuse(definition, `"${definition.name}" chains more than ${MAX_DEPTH} operators; split it`);
  };
  /** `barrier` says why a future operator may not stand here, if it may not. */
  const inFormula = (formula: Formula, barrier: string | undefined, depth: number) => {
    checkDepth(depth);
    if ("name" in formula) uses.push(formula);
    if (barrier && isFuture(formula)) refuse(formula, misplaced(formula, barrier));
    const inner = isPast(formula) ? `inside "${formula.kind}" it needs a window[N] of its own` : barrier;
    for (const operand of operandsOf(formula))
      inFormula(operand, formula.kind === "window" ? undefined : inner, depth + 1);
  };
  const outside = "it stands only under window[N] or in a require";
  const inQuantity = (quantity: Quantity, depth: number) => {
    checkDepth(depth);
    if (quantity.kind === "name") uses.push(quantity);
    if (quantity.kind === "tree") for (const test of testsOf(quantity.tree)) inFormula(test, outside, depth + 1);
    for (const input of inputsOf(quantity)) inQuantity(input, depth + 1);
  };
  if ("cuts" in definition) uses.push(definition);
  else if ("value" in definition) inQuantity(definition.value, 0);
  else
    for (const test of formulasOf(definition)) inFormula(test, definition.kind === "require" ? undefined : outside, 0);
  return uses;
}

const PAST_TWINS: Readonly<Record<string, string>> = {
  next: "previously",
  always: "historically",
  eventually: "once",
  until: "since",
};

function misplaced({ kind }: Formula, barrier: string): string {
  const twin = kind in PAST_TWINS ? `; to look back, write "${PAST_TWINS[kind]}"` : "";
  return `"${kind}" looks ahead, so ${barrier}${twin}`;
}

function checkBand(atom: Extract<Atom, { kind: "band" }>, cuts: readonly number[] | undefined): void {
  if (!cuts)
    refuse(atom, `"${atom.name}" has no bands; state their cuts, as in: bands ${printName(atom.name)}: [10, 20]`);
  if (atom.band > cuts.length) refuse(atom, `the bands of "${atom.name}" run from A to ${bandLetters(cuts.length)}`);
}

function checkCycles(channels: ReadonlyMap<string, Channel>, uses: ReadonlyMap<Definition, readonly Use[]>): void {
  const heights = new Map<Channel, number>();
  const path: Channel[] = [];
  const heightOf = (channel: Channel): number => {
    let height = heights.get(channel);
    if (height !== undefined) return height;
    if (path.includes(channel)) {
      const cycle = [...path.slice(path.indexOf(channel)), channel].map(({ name }) => name);
      refuse(channel, `the channel "${channel.name}" depends on itself: ${cycle.join(" -> ")}`);
    }
    height = 1;
    path.push(channel);
    for (const { name } of path.length > MAX_NESTING ? [] : (uses.get(channel) ?? [])) {
      const input = channels.get(name);
      if (input) height = Math.max(height, heightOf(input) + 1);
    }
    if (height + path.length - 1 > MAX_NESTING) refuse(path[0], `channels may build on each other ${MAX_NESTING} deep`);
    path.pop();
    heights.set(channel, height);
    return height;
  };
  for (const channel of channels.values()) heightOf(channel);
}

/** Gathers signals and their categories from their uses. */
class SignalList {
  private readonly signals: Map<string, Signal>;
  private readonly categories = new Map<string, Set<string>>();
  private readonly comparedAsNumber = new Map<string, Use>();

  constructor(private readonly pool: Pool) {
    this.signals = new Map(pool.signals.map((signal) => [signal.name, signal]));
    for (const { name, categories } of pool.signals) if (categories) this.categories.set(name, new Set(categories));
  }

  add(use: Use): void {
    const { name } = use;
    if (!this.signals.has(name)) this.declare(use);
    if (isCategoryTest(use)) {
      this.categories.set(name, (this.categories.get(name) ?? new Set<string>()).add(use.value));
    } else if (!("kind" in use && use.kind === "name") && !this.comparedAsNumber.has(name)) {
      this.comparedAsNumber.set(name, use);
    }
  }

  /** Where the columns are known, a name outside them is a slip, which would leave its rule blind for good. */
  private declare(use: Use): void {
    const { columns, channels } = this.pool;
    if (columns && !columns.names.includes(use.name)) {
      const likely = suggestion(use.name, [
        ...this.signals.keys(),
        ...channels.map(({ name }) => name),
        ...columns.names,
      ]);
      const remedy = likely || `; if it is a new signal, declare it: signal ${printName(use.name)}`;
      refuse(use, `there is no signal, channel or column "${use.name}"${remedy}`);
    }
    this.signals.set(use.name, placed({ name: use.name }, placeOf(use)));
  }

  finish(): Signal[] {
    return [...this.signals.values()].map((signal, position) => {
      if (position === MAX_SIGNALS) refuse(signal, `a pool reads at most ${MAX_SIGNALS} signals`);
      const categories = this.categories.get(signal.name);
      if (!categories) return signal;
      const asNumber = this.comparedAsNumber.get(signal.name);
      if (asNumber) refuse(asNumber, `"${signal.name}" is a category elsewhere, so it is compared with text in quotes`);
      return placed({ ...signal, categories: [...categories] }, placeOf(signal));
    });
  }
}
