/** Checks that each name in a parsed pool fits its uses. */

import type { Signal } from "../../../core/signal.ts";
import { quoted } from "../../../core/wording.ts";
import { channelsOfEstimate } from "../../../host/runtime/description.ts";
import { MAX_NESTING } from "./cursor.ts";
import { refuse } from "./places.ts";
import { SignalList } from "./signal-list.ts";
import type { Atom, Channel, Pool } from "./syntax.ts";
import { type Definition, tooDeep, type Use, usesOf } from "./uses.ts";
import { bandLetters, printName, suggestion } from "./words.ts";

type Channels = ReadonlyMap<string, Channel>;

/** The pool's signals: those it declares, then the others by first use. `definitions` are in the file's order. */
export function resolveSignals(pool: Pool, definitions: readonly Definition[]): Signal[] {
  const uses = new Map(definitions.map((definition) => [definition, usesOf(definition)]));
  const channels = new Map(pool.channels.map((channel) => [channel.name, channel]));
  const cuts = new Map(pool.bands.map((bands) => [bands.name, bands.cuts]));
  const signals = new SignalList(pool);
  for (const [definition, levels] of uses) {
    for (const use of levels.keys()) {
      if ("band" in use) checkBand(use, cuts.get(use.name));
      if (!channels.has(use.name)) signals.add(use, definition.name);
      else if ("kind" in use && use.kind === "category") {
        refuse(use, `${quoted(use.name)} is a channel, so it is compared with a number`);
      }
    }
  }
  checkDependencies(channels, uses);
  const resolved = signals.finish();
  checkReferences({ ...pool, signals: resolved });
  return resolved;
}

function checkBand(atom: Extract<Atom, { kind: "band" }>, cuts: readonly number[] | undefined): void {
  const name = quoted(atom.name);
  if (!cuts) refuse(atom, `${name} has no bands; state their cuts, as in: bands ${printName(atom.name)}: [10, 20]`);
  if (atom.band > cuts.length) refuse(atom, `the bands of ${name} run from A to ${bandLetters(cuts.length)}`);
}

/** What a declaration or a rule's heading names is there. */
export function checkReferences(pool: Pool): void {
  const { rules, components = [], expectations = [], cautions = [] } = pool;
  const checker = (kind: string, known: readonly { name: string }[]) => {
    const names = new Set(known.map(({ name }) => name));
    return (user: object, name: string | undefined) => {
      if (name === undefined || names.has(name)) return;
      refuse(user, `there is no ${kind} ${quoted(name)}${suggestion(name, names)}`);
    };
  };
  const checkSignal = checker("signal", pool.signals);
  const checkChannel = checker("channel", pool.channels);
  const checkComponent = checker("component", components);
  for (const { estimate } of [pool, ...components]) {
    if (estimate) for (const name of channelsOfEstimate(estimate)) checkChannel(estimate, name);
  }
  for (const expectation of expectations) {
    checkSignal(expectation, expectation.signal);
    checkChannel(expectation, expectation.channel);
  }
  for (const rule of rules) checkSignal(rule, rule.judges);
  for (const owned of [...rules, ...cautions]) checkComponent(owned, owned.component);
}

/** No channel rests on itself, and the levels of the channels that one rests on count towards its own nesting. */
function checkDependencies(channels: Channels, uses: ReadonlyMap<Definition, ReadonlyMap<Use, number>>): void {
  const heights = new Map<Channel, number>();
  const path: Channel[] = [];
  const heightOf = (channel: Channel): number => {
    if (path.includes(channel)) {
      const cycle = [...path.slice(path.indexOf(channel)), channel].map(({ name }) => printName(name));
      refuse(channel, `the channel ${quoted(channel.name)} depends on itself: ${cycle.join(" -> ")}`);
    }
    if (path.push(channel) > MAX_NESTING) tooDeep(path[0]);
    let height = 0;
    for (const [{ name }, level] of uses.get(channel) ?? []) {
      const input = channels.get(name);
      height = Math.max(height, input ? Math.max(level, 1) + (heights.get(input) ?? heightOf(input)) : level);
    }
    if (height > MAX_NESTING) tooDeep(channel);
    heights.set(channel, height);
    path.pop();
    return height;
  };
  for (const channel of channels.values()) if (!heights.has(channel)) heightOf(channel);
}
