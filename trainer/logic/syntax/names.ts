/** Checks that each name in a parsed pool fits its uses. */
import type { Signal } from "../../../core/signal.ts";
import { quoted } from "../../../core/wording.ts";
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
  checkEstimate(pool, channels);
  return signals.finish();
}

function checkBand(atom: Extract<Atom, { kind: "band" }>, cuts: readonly number[] | undefined): void {
  const name = quoted(atom.name);
  if (!cuts) refuse(atom, `${name} has no bands; state their cuts, as in: bands ${printName(atom.name)}: [10, 20]`);
  if (atom.band > cuts.length) refuse(atom, `the bands of ${name} run from A to ${bandLetters(cuts.length)}`);
}

function checkEstimate({ estimate }: Pool, channels: Channels): void {
  const stranger = estimate && [estimate.channel, ...(estimate.interval ?? [])].find((name) => !channels.has(name));
  if (estimate && stranger !== undefined) {
    refuse(estimate, `there is no channel ${quoted(stranger)}${suggestion(stranger, channels.keys())}`);
  }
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
