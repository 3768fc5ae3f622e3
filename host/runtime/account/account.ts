/** What an alarm tells a mechanic. Every output shows this one text. */
import { printable, shortenFloat32 } from "../../../core/cells.ts";
import type { Signal } from "../../../core/signal.ts";
import { type Pace, spellSpan, unitFor } from "../../../core/spans.ts";
import { series } from "../../../core/wording.ts";
import { type Blame, type Finding, findingsOf, type Sighting } from "./blame.ts";

/** One sensor's part in an alarm. `expected` is what a healthy machine would read under the same conditions. */
export interface Evidence {
  readonly signal: string;
  readonly value: number | string;
  readonly expected?: number | string;
  readonly unit?: string;
}

/** What is known of an alarm, beside whom it blames. */
export interface Occasion {
  readonly rule: {
    readonly name: string;
    readonly learned: boolean;
    readonly component?: string;
    readonly signals: readonly number[];
    readonly judges?: string;
  };
  readonly rul?: number;
  readonly interval?: readonly number[];
}

interface Terms extends Pace {
  readonly signals: readonly Signal[];
  readonly lead?: number;
  readonly horizon?: number;
}

const MOST_CHARACTERS = 300;
const MOST_SENSORS_TOLD = 3;
const DIRECTIONS = ["falling", "steady", "rising"];

export function accountOf(occasion: Occasion, blame: Blame, terms: Terms): { summary: string; evidence: Evidence[] } {
  const { sightings, departures } = blame;
  const happened = sightings.filter(({ cue }) => cue.kind !== "absence");
  const findings = findingsOf(blame);
  const read = departures.filter((finding) => findings.includes(finding));
  const told = read.slice(0, occasion.rule.judges === undefined ? MOST_SENSORS_TOLD : 1);
  const sentences = [
    ...together(happened).map((sighting) => tellSighting(sighting, terms)),
    ...sightings.filter((sighting) => !happened.includes(sighting)).map((sighting) => tellSighting(sighting, terms)),
    ...told.map((finding) => tellDeparture(finding, occasion, terms)),
    ...tellOthers(read.slice(told.length), occasion, terms),
    ...(occasion.rule.signals.length === 0 ? ["This goes by age alone, and by no sensor"] : []),
  ];
  return {
    summary: fitted(headline(occasion, blame, terms), sentences),
    evidence: findings.map((one) => evidenceOf(one, terms)),
  };
}

/** Events that came at the very same frames are told in one sentence. */
function together(sightings: readonly Sighting[]): Sighting[] {
  const isTwin = (one: Sighting, other: Sighting) =>
    one === other ||
    (one.cue.predicate === undefined && other.cue.predicate === undefined && `${one.spells}` === `${other.spells}`);
  return sightings.flatMap((sighting) => {
    const twins = sightings.filter((other) => isTwin(sighting, other));
    const subject = series(
      twins.map(({ cue }) => cue.subject ?? ""),
      "and",
    );
    return twins[0] === sighting ? { ...sighting, cue: { ...sighting.cue, subject } } : [];
  });
}

/** The first sentence is cut short if it must be, and any later one that does not fit is left out. */
function fitted(opening: string, sentences: readonly string[]): string {
  const [first, ...rest] = [opening, ...sentences].map((sentence) => `${capitalised(printable(sentence))}.`);
  const whole = rest.reduce(
    (text, sentence, at) =>
      at === 0 || text.length + sentence.length < MOST_CHARACTERS ? `${text} ${sentence}` : text,
    first,
  );
  return whole.length <= MOST_CHARACTERS
    ? whole
    : `${whole.slice(0, MOST_CHARACTERS - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** A name such as `s4` or `oil_temp` is looked for as it is spelled, so only a plain word takes a capital. */
function capitalised(sentence: string): string {
  return /^\p{Ll}{3,}[ ,]/u.test(sentence) ? sentence[0].toUpperCase() + sentence.slice(1) : sentence;
}

function headline({ rule, rul, interval }: Occasion, { complaint }: Blame, terms: Terms): string {
  const { name, learned, component, judges } = rule;
  if (judges !== undefined) {
    const { words = "is abnormal", average = Number.NaN } = complaint ?? {};
    const unit = terms.signals.find((signal) => signal.name === judges)?.unit;
    const by = Number.isNaN(average)
      ? ""
      : `, by ${Number(Math.abs(average).toPrecision(2))}${unit ? ` ${unit}` : ""} on average`;
    return `${judges} ${words}${by}`;
  }
  if (!learned) return `Rule ${name} fired${component === undefined ? "" : ` for ${component}`}`;
  const subject = component === undefined ? "Likely" : `${component} likely`;
  const left = rul ?? terms.lead;
  if (!left && left !== 0) return `${subject} to fail`;
  if (terms.horizon && left >= terms.horizon)
    return `${subject} to fail, though not within ${spellSpan(terms.horizon, terms)}`;
  const { one, many, scale } = unitFor(left, terms);
  const [about, low, high] = [left, ...(interval ?? [])].map((frames) => Math.round(Math.max(0, frames) * scale));
  const range = low === undefined || low === high ? "" : ` (${low} to ${high})`;
  return about < 1
    ? `${subject} to fail at any moment`
    : `${subject} to fail in about ${about} ${about === 1 ? one : many}${range}`;
}

function tellSighting({ cue, spells, finding }: Sighting, terms: Terms): string {
  const { subject, predicate, kind } = cue;
  const span = (frames: number | [number, number]) => spellSpan(frames, terms);
  const [earliest, latest] = [spells[0][0], spells[spells.length - 1][1]];
  const frames = spells.reduce((count, [from, to]) => count + from - to + 1, 0);
  const ago = latest === 0 ? "just now" : `${span(latest)} ago`;
  if (kind === "event" || spells.length > 1) {
    const what = predicate === undefined ? `${subject} came` : `${subject} was ${predicate}`;
    const times = kind === "event" ? frames : spells.length;
    return times === 1 ? `${what} ${ago}` : `${what} ${times} times in the last ${span(earliest + 1)}, last ${ago}`;
  }
  const lasting = frames > 1 ? ` for ${span(frames)}` : "";
  const isPlain = finding && kind === "state" && !Number.isNaN(finding.value) && !predicate?.startsWith('"');
  const reading = isPlain ? tellReading(finding, terms) : undefined;
  if (latest > 0)
    return `${subject} was ${predicate}${lasting}, ${lasting && "until "}${ago}${reading ? `: ${reading}` : ""}`;
  return `${subject} ${lasting ? "has been" : "is"} ${predicate}${lasting}${reading ? `: ${reading}` : ""}`;
}

function tellDeparture(finding: Finding, { rule }: Occasion, terms: Terms): string {
  const { name } = terms.signals[finding.signal];
  return `${name === rule.judges ? "It is now" : `${name} is`} ${tellReading(finding, terms)}`;
}

/** "4.1 mm/s where 2.0 is normal, and rising" */
function tellReading({ signal, value, expected, direction }: Finding, terms: Terms): string {
  const { unit, categories, fixed, ageOf } = terms.signals[signal];
  if (ageOf !== undefined) return spellSpan(value, terms);
  const [now, normal] = categories
    ? [value, expected].map((code) => (categories[code] === undefined ? undefined : `"${categories[code]}"`))
    : roundedApart(value, expected);
  const movement = categories || fixed || direction === undefined ? "" : `, and ${DIRECTIONS[direction + 1]}`;
  const where = normal === undefined || fixed ? "" : ` where ${normal} is normal`;
  return `${now ?? "an unknown value"}${unit ? ` ${unit}` : ""}${where}${movement}`;
}

/** With two digits of their difference, and no more than a reading has. */
function roundedApart(value: number, expected: number): (string | undefined)[] {
  if (Number.isNaN(expected)) return [String(Number(value.toPrecision(5))), undefined];
  if (Number.isInteger(value) && Number.isInteger(expected)) return [value, expected].map(String);
  const size = Math.max(Math.abs(value), Math.abs(expected));
  const gap = Math.max(Math.abs(value - expected) || size / 100, size / 1e5);
  const decimals = Math.min(20, Math.max(0, 1 - Math.floor(Math.log10(gap))));
  return [value, expected].map((number) => number.toFixed(decimals));
}

function tellOthers(others: readonly Finding[], { rule }: Occasion, { signals }: Terms): string[] {
  if (others.length === 0) return [];
  const names = series(
    others.map(({ signal }) => signals[signal].name),
    "and",
  );
  return [
    rule.judges === undefined ? `Also ${names}` : `That is judged against ${names}, which may be at fault instead`,
  ];
}

function evidenceOf({ signal, value, expected }: Finding, { signals }: Terms): Evidence {
  const { name, unit, categories } = signals[signal];
  const shown = (number: number) =>
    categories ? (categories[number] ?? "other") : shortenFloat32(Math.fround(number));
  return {
    signal: name,
    value: shown(value),
    ...(Number.isFinite(expected) && { expected: shown(expected) }),
    ...(unit && { unit }),
  };
}
