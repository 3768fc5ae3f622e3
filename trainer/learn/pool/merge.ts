/** Two pools as one, in which every rule gives the verdicts that it gave before. */
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../../core/input-error.ts";
import { DEFAULT_HOLD_FRAMES, OTHER_CATEGORY, type Signal } from "../../../core/signal.ts";
import { type Component, channelsOfEstimate, type Estimate } from "../../../host/runtime/description.ts";
import type { Bands, Channel, Pool, Quantity, Tree } from "../../logic/syntax/syntax.ts";
import { channelMaker, claimName, type Rename, renameInOutputs, renameInQuantity } from "./names.ts";
import { call } from "./writing.ts";

export const EMPTY_POOL: Pool = { signals: [], channels: [], bands: [], rules: [] };

/** The signals of both lists. Where both have one, `first` decides its unit and keeps its category codes. */
export function mergeSignals(first: readonly Signal[], second: readonly Signal[]): Signal[] {
  const merged = byName(first);
  for (const signal of second) {
    const known = merged.get(signal.name);
    merged.set(signal.name, known ? mergeSignal(known, signal) : signal);
  }
  return [...merged.values()];
}

function mergeSignal(given: Signal, second: Signal): Signal {
  // A mined rule may need blanks to be unknown. Only a hold that bridges routine gaps comes before that.
  const isUnheld = second.holdFrames === 0 && (given.holdFrames ?? 0) <= DEFAULT_HOLD_FRAMES;
  const first = isUnheld ? { ...given, holdFrames: 0 } : given;
  if (!first.categories !== !second.categories) {
    throw new InputError(`"${first.name}" is used both as a number and as a category`);
  }
  if (first.categories && second.categories) {
    return { ...second, ...first, categories: [...new Set([...first.categories, ...second.categories])] };
  }
  const { range, ...rest } = second;
  if (!range || unitsDiffer(first, second)) return { ...rest, ...first };
  const [low, high] = first.range ?? range;
  return { ...second, ...first, range: [Math.min(low, range[0]), Math.max(high, range[1])] };
}

function unitsDiffer(first: Signal, second: Signal): boolean {
  return first.unit !== undefined && second.unit !== undefined && first.unit !== second.unit;
}

/**
 * `base` stays as it is. What `added` defines alike is shared, and its other names give way where they clash.
 * The settings, estimates and expectations are those of `added`, where it has them.
 */
export function mergePools(base: Pool, added: Pool): Pool {
  const merger = new Merger(base, added);
  for (const signal of added.signals) merger.addSignal(signal);
  for (const channel of added.channels) merger.addChannel(channel);
  const renamed = renameInOutputs(added, merger.rename);
  const isNew = ({ name }: Component) => !base.components?.some((known) => known.name === name);
  const updated = (known: Component) => ({ ...known, ...renamed.components?.find(({ name }) => name === known.name) });
  const components = [...(base.components ?? []).map(updated), ...(renamed.components ?? []).filter(isNew)];
  const cautions = appended(base.cautions, renamed.cautions);
  const expected = new Set(renamed.expectations?.map(({ signal }) => signal));
  const older = base.expectations?.filter(({ signal }) => !expected.has(signal)) ?? [];
  const expectations = [...older, ...(renamed.expectations ?? [])];
  return {
    ...base,
    ...renamed,
    signals: [...merger.signals.values()],
    channels: merger.channels,
    bands: [...merger.bands.values()],
    rules: appended(base.rules, renamed.rules),
    estimate: renamed.estimate ?? base.estimate,
    ...(components.length > 0 && { components }),
    ...(cautions.length > 0 && { cautions }),
    ...(expectations.length > 0 && { expectations }),
  };
}

/** Pools that warn of different failures, with the least of their estimates. Where the added one is missing, the other stands. */
export function joinPools(base: Pool, added: Pool): Pool {
  const merged = mergePools(base, added);
  if (!base.estimate || !merged.estimate || !added.estimate) return merged;
  const named = channelMaker(new Set([...merged.signals, ...merged.channels].map(({ name }) => name)));
  const theirs = channelsOfEstimate(merged.estimate);
  const least = channelsOfEstimate(base.estimate).map((name, at) =>
    named(`rul_least${["", "_low", "_high"][at]}`, call("min", name, call("otherwise", theirs[at] ?? theirs[0], name))),
  );
  const [channel, low, high] = least.map(({ name }) => name);
  const estimate: Estimate = low ? { channel, interval: [low, high] } : { channel };
  return { ...merged, channels: [...merged.channels, ...least], estimate };
}

function appended<Named extends { name: string }>(base: readonly Named[] = [], added: readonly Named[] = []): Named[] {
  const taken = new Set(base.map(({ name }) => name));
  return [...base, ...added.map((one) => ({ ...one, name: claimName(one.name, taken) }))];
}

function byName<Named extends { name: string }>(all: readonly Named[]): Map<string, Named> {
  return new Map(all.map((one) => [one.name, one]));
}

/** Finds a place among the definitions of `base` for each of those of `added`. */
class Merger {
  readonly signals: ReadonlyMap<string, Signal>;
  readonly channels: Channel[];
  readonly bands: Map<string, Bands>;
  private readonly addedSignals: ReadonlyMap<string, Signal>;
  private readonly addedBands: ReadonlyMap<string, Bands>;
  private readonly baseChannels: ReadonlyMap<string, Channel>;
  /** The channels of `base`, by the names that they read. */
  private readonly readers = new Map<string, Channel[]>();
  private readonly taken: Set<string>;
  private readonly newNames = new Map<string, string>();

  constructor(base: Pool, added: Pool) {
    this.signals = byName(mergeSignals(base.signals, added.signals));
    this.channels = [...base.channels];
    this.bands = byName(base.bands);
    this.addedSignals = byName(added.signals);
    this.addedBands = byName(added.bands);
    this.baseChannels = byName(base.channels);
    this.taken = new Set([...this.signals.keys(), ...this.baseChannels.keys()]);
    for (const channel of base.channels) {
      const key = inputsOf(channel.value);
      this.readers.set(key, [...(this.readers.get(key) ?? []), channel]);
    }
  }

  readonly rename: Rename = (name) => this.newNames.get(name) ?? name;

  addSignal(signal: Signal): void {
    const { name } = signal;
    if (this.baseChannels.has(name)) {
      throw new InputError(`"${name}" is the name of both a signal and a channel; rename the channel`);
    }
    const known = this.signals.get(name) as Signal;
    if (unitsDiffer(known, signal)) {
      throw new InputError(`"${name}" is in ${known.unit} in one pool and in ${signal.unit} in the other`);
    }
    // A signal has one set of bands, so a second set goes on a channel that copies it.
    if (this.bandsFit(name, name)) this.settle(name, name);
    else this.define(name, { kind: "name", name });
  }

  addChannel({ name, value }: Channel): void {
    const renamed = renameInQuantity(value, this.rename, this.renameValue);
    const twins = (this.readers.get(inputsOf(renamed)) ?? []).filter(
      (channel) => isDeepStrictEqual(channel.value, renamed) && this.bandsFit(name, channel.name),
    );
    const twin = twins.find((channel) => channel.name === name) ?? twins.at(0);
    if (twin) this.settle(name, twin.name);
    else this.define(name, renamed);
  }

  private define(name: string, value: Quantity, wantedName = name): void {
    const newName = claimName(wantedName, this.taken);
    this.channels.push({ name: newName, value });
    this.settle(name, newName);
  }

  private settle(name: string, newName: string): void {
    this.newNames.set(name, newName);
    const cuts = this.addedBands.get(name)?.cuts;
    if (cuts && !this.bands.has(newName)) this.bands.set(newName, { name: newName, cuts });
  }

  private bandsFit(name: string, newName: string): boolean {
    const [wanted, present] = [this.addedBands.get(name), this.bands.get(newName)];
    return !wanted || !present || isDeepStrictEqual(wanted.cuts, present.cuts);
  }

  /** What takes a category's code as a number, as `normalise` does, must go on seeing the codes of its own pool. */
  private readonly renameValue: Rename = (name) => {
    const own = this.addedSignals.get(name)?.categories ?? [];
    const merged = this.signals.get(name)?.categories ?? [];
    if (own.every((category, code) => merged[code] === category)) return this.rename(name);
    const codeName = `${name} as a code`;
    if (!this.newNames.has(codeName)) this.define(codeName, codeAmong(name, own), `${name}_code`);
    return this.rename(codeName);
  };
}

function inputsOf(value: Quantity): string {
  let names = "";
  renameInQuantity(value, (name) => (names += `${name}\n`));
  return names;
}

function codeAmong(name: string, categories: readonly string[]): Quantity {
  const leaf = (value: number): Tree<Quantity> => ({ leaf: { kind: "number", value } });
  const tree = categories.reduceRight<Tree<Quantity>>(
    (no, value, code) => ({ test: { kind: "category", name, comparison: "==", value }, yes: leaf(code), no }),
    leaf(OTHER_CATEGORY),
  );
  return { kind: "tree", tree };
}
