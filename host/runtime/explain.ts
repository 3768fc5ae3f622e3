/** Why a rule fired: the conditions that raised it, with the readings beneath them. */
import { shortenFloat32 } from "../../core/cells.ts";
import type { Condition, Description, Justification } from "./description.ts";

export interface Reason {
  /** In the rule language. */
  readonly condition: string;
  /** The channels that it names and the signals beneath them, at this frame. Null where missing or unlisted. */
  readonly readings: Readonly<Record<string, number | string | null>>;
  /** The units of those readings that have one. */
  readonly units?: Readonly<Record<string, string>>;
  /** Where it tests a weighted sum of channels: what each adds to that sum, the largest first. */
  readonly effects?: Readonly<Record<string, number>>;
}

/** One frame's results. */
export interface Row {
  holds(literal: number): boolean;
  signal(position: number): number;
  channel(position: number): number;
}

/** Ten trees may all have a say, but an operator wants the few that mattered. */
const MOST_CITED = 3;

interface Judge {
  holds(condition: number): boolean;
  /** How hard the channels that `cited` tests push the sum that `owner` tests, the way that it is pushed hardest. */
  drive(owner: number, cited: number): number;
}

/** The conditions that bear the grounds out, or nothing if they do not hold. `owner` is what they contribute to. */
function supportFor(grounds: Justification, judge: Judge, owner?: number): number[] | undefined {
  if (typeof grounds === "number") return judge.holds(grounds) ? [grounds] : undefined;
  const [need, ...parts] = grounds;
  if (need === "fork") return supportForFork(parts.map((part) => supportFor(part, judge)));
  const met: number[][] = [];
  for (const part of parts) {
    const support = supportFor(part, judge, met[0]?.[0]);
    if (support) met.push(support);
    else if (need === "all" || need === "last") return undefined;
  }
  if (need === "last") return met.at(-1);
  if (need === "most" && owner !== undefined) {
    // They come in the order of their trees' pushes, which is kept among those that the sum says nothing of.
    met.sort(([one], [other]) => judge.drive(owner, other) - judge.drive(owner, one)).splice(MOST_CITED);
  }
  return need === "any" && met.length === 0 ? undefined : met.flat();
}

/** Where the test is unknown, a tree still fires if both branches do. */
function supportForFork([held, yes, failed, no]: (number[] | undefined)[]): number[] | undefined {
  const [first, second] = held ? [held, yes] : failed ? [failed, no] : [yes, no];
  return first && second && [...first, ...second];
}

function withoutImplied(cited: readonly number[], { conditions }: Description): number[] {
  const implied = new Set<number>();
  for (const position of cited) {
    let weaker = conditions[position].implies;
    for (; weaker !== undefined && !implied.has(weaker); weaker = conditions[weaker].implies) implied.add(weaker);
  }
  return [...new Set(cited)].filter((position) => !implied.has(position));
}

function shown(value: number): number | null {
  return Number.isFinite(value) ? shortenFloat32(value) : null;
}

type Blank = Pick<Reason, "readings" | "units">;

/** What a condition's reasons have in common. An object is copied far sooner than it is built from names. */
const blanks = new WeakMap<Condition, Blank>();

function blankReason(condition: Condition, { signals, channels }: Description): Blank {
  const beneath = condition.signals.map((signal) => signals[signal]);
  const named = [...condition.channels.map((channel) => channels[channel]), ...beneath];
  const units = beneath.flatMap(({ name, unit }) => (unit ? [[name, unit]] : []));
  const readings = Object.fromEntries(named.map(({ name }) => [name, null]));
  const blank = { readings, ...(units.length > 0 && { units: Object.fromEntries(units) }) };
  blanks.set(condition, blank);
  return blank;
}

function reasonFor(condition: Condition, description: Description, row: Row): Reason {
  const blank = blanks.get(condition) ?? blankReason(condition, description);
  const readings = { ...blank.readings };
  for (const channel of condition.channels) readings[description.channels[channel].name] = shown(row.channel(channel));
  for (const signal of condition.signals) {
    const { name, categories } = description.signals[signal];
    readings[name] = categories ? (categories[row.signal(signal)] ?? null) : shown(row.signal(signal));
  }
  return {
    condition: condition.text,
    readings,
    ...(blank.units && { units: { ...blank.units } }),
    ...(condition.terms.length > 0 && { effects: effectsOf(condition, description, row) }),
  };
}

function effectsOf({ terms }: Condition, { channels }: Description, row: Row): Record<string, number> {
  const effects = terms
    .map(
      ({ channel, weight }) =>
        [channels[channel].name, Number((weight * row.channel(channel)).toPrecision(3))] as const,
    )
    .filter(([, effect]) => Number.isFinite(effect));
  return Object.fromEntries(effects.sort(([, one], [, other]) => Math.abs(other) - Math.abs(one)));
}

function driveOf({ terms }: Condition, { channels }: Condition, row: Row): number {
  let [own, largest] = [0, 0];
  for (const { channel, weight } of terms) {
    const effect = weight * row.channel(channel) || 0;
    if (channels.includes(channel)) own += effect;
    if (Math.abs(effect) > Math.abs(largest)) largest = effect;
  }
  return own * Math.sign(largest);
}

/** The positions of the conditions that make a rule fire. */
export function citedBy(description: Description, rule: number, row: Row): number[] {
  const { conditions } = description;
  const cited = supportFor(description.rules[rule].grounds, {
    holds: (position) => row.holds(conditions[position].literal),
    drive: (owner, position) => driveOf(conditions[owner], conditions[position], row),
  });
  return withoutImplied(cited ?? [], description);
}

export function explain(description: Description, rule: number, row: Row): Reason[] {
  return citedBy(description, rule, row).map((position) =>
    reasonFor(description.conditions[position], description, row),
  );
}
