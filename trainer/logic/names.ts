/** What a parsed pool must satisfy beyond its grammar: each name fits its uses, and each operator its position. */

import type { Signal } from "../../host/description.ts";
import { quoted } from "../data/wording.ts";
import { MAX_NESTING } from "./cursor.ts";
import { refuse } from "./places.ts";
import { SignalList, type Use } from "./signal-list.ts";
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

/** The pool's signals: those it declares, then the others by first use. `definitions` are in the file's order. */
export function resolveSignals(pool: Pool, definitions: readonly Definition[]): Signal[] {
  const uses = new Map(definitions.map((definition) => [definition, usesOf(definition)]));
  const channels = new Map(pool.channels.map((channel) => [channel.name, channel]));
  const cuts = new Map(pool.bands.map((bands) => [bands.name, bands.cuts]));
  const signals = new SignalList(pool);
  for (const { use, user } of [...uses].flatMap(([user, list]) => list.map((use) => ({ use, user })))) {
    if ("band" in use) checkBand(use, cuts.get(use.name));
    if (!channels.has(use.name)) signals.add(use, user.name);
    else if ("kind" in use && use.kind === "category")
      refuse(use, `${quoted(use.name)} is a channel, so it is compared with a number`);
  }
  checkCycles(channels, uses);
  const { estimate } = pool;
  for (const name of estimate ? [estimate.channel, ...(estimate.interval ?? [])] : []) {
    if (!channels.has(name))
      refuse(estimate ?? {}, `there is no channel ${quoted(name)}${suggestion(name, channels.keys())}`);
  }
  return signals.finish();
}

function usesOf(definition: Definition): Use[] {
  const uses: Use[] = [];
  const checkDepth = (depth: number) => {
    if (depth > MAX_DEPTH)
      refuse(definition, `${quoted(definition.name)} chains more than ${MAX_DEPTH} operators; split it`);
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
    refuse(atom, `${quoted(atom.name)} has no bands; state their cuts, as in: bands ${printName(atom.name)}: [10, 20]`);
  if (atom.band > cuts.length)
    refuse(atom, `the bands of ${quoted(atom.name)} run from A to ${bandLetters(cuts.length)}`);
}

function checkCycles(channels: ReadonlyMap<string, Channel>, uses: ReadonlyMap<Definition, readonly Use[]>): void {
  const heights = new Map<Channel, number>();
  const path: Channel[] = [];
  const heightOf = (channel: Channel): number => {
    let height = heights.get(channel);
    if (height !== undefined) return height;
    if (path.includes(channel)) {
      const cycle = [...path.slice(path.indexOf(channel)), channel].map(({ name }) => name);
      refuse(channel, `the channel ${quoted(channel.name)} depends on itself: ${cycle.join(" -> ")}`);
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
