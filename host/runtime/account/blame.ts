/** Which sensors and events raised an alarm, worked out from the conditions of the rule that hold. */
import { sum } from "../../../core/statistics.ts";
import type { Cue, Lookback } from "./clues.ts";
import type { Recollection, Spell } from "./recollection.ts";

/** A sensor, at the alarm or when it mattered. */
export interface Finding {
  readonly signal: number;
  readonly gauge?: number;
  /** NaN where missing. */
  readonly value: number;
  /** NaN where not known. */
  readonly expected: number;
  /** Of its movement against what is expected: 1, 0 or -1. */
  readonly direction?: number;
}

/** A test that can be told in the user's words, and when it held. */
export interface Sighting {
  readonly cue: Cue;
  /** In frames before the alarm. */
  readonly spells: readonly (readonly [earliest: number, latest: number])[];
  readonly finding?: Finding;
}

export interface Blame {
  /** The earliest first. */
  readonly sightings: readonly Sighting[];
  /** The sensors beneath tests that cannot be told so, the most to blame first. */
  readonly departures: readonly Finding[];
  /** What is wrong with the signal that the rule judges, and for a drift its average departure. */
  readonly complaint?: { readonly words: string; readonly average?: number };
}

export interface Moment {
  readonly frame: number;
  holds(literal: number): boolean;
}

/** Sensors are named until they account for this share of the push toward the alarm. */
const EXPLAINED_SHARE = 0.9;
const MOST_BLAMED = 12;

/** For a rule of normal behaviour: the sensor that it judges, then those that it is expected from, the oddest first. */
export function blameJudged([judged, ...others]: readonly number[], recollection: Recollection): Blame {
  const ranked = [
    judged,
    ...others.toSorted((one, other) => recollection.oddityOf(other) - recollection.oddityOf(one)),
  ];
  return { sightings: [], departures: ranked.map((gauge) => findingOf(gauge, recollection)) };
}

export function blameConditions(lookbacks: readonly Lookback[], recollection: Recollection, now: Moment): Blame {
  const { cues } = recollection.plan.clues;
  const sightings = new Map<Cue, Sighting>();
  const indirect = new Set<Cue>();
  for (const lookback of lookbacks) {
    const cue = cues[lookback.cue];
    const sighting = cue.subject === undefined ? undefined : sightingOf(lookback, recollection, now);
    if (sighting && !sightings.has(cue)) sightings.set(cue, sighting);
    if (!cue.isReading && (sighting || cue.subject === undefined)) indirect.add(cue);
  }
  const began = ({ spells }: Sighting) => spells[0][0];
  return {
    sightings: [...sightings.values()].sort((one, other) => began(other) - began(one)),
    departures: mostToBlame([...indirect], recollection).map((gauge) => findingOf(gauge, recollection)),
  };
}

/** Each sensor that was read, once: events first, then states, then departures. An absence blames only if nothing else does. */
export function findingsOf({ sightings, departures }: Blame): Finding[] {
  const ofKind = (kind: Cue["kind"]) => sightings.flatMap(({ cue, finding }) => (cue.kind === kind && finding) || []);
  const happened = [...ofKind("event"), ...ofKind("state")];
  const read = [...(happened.length > 0 ? happened : ofKind("absence")), ...departures].filter(
    ({ value }) => !Number.isNaN(value),
  );
  return read.filter(({ signal }, at) => read.findIndex((other) => other.signal === signal) === at);
}

function sightingOf({ cue: position, nearest, furthest }: Lookback, recollection: Recollection, now: Moment) {
  const cue = recollection.plan.clues.cues[position];
  const present: Spell[] = now.holds(cue.literal) ? [[now.frame, now.frame, null]] : [];
  const spells = furthest === 0 ? present : recollection.spellsOf(position, nearest, furthest);
  const [, last, reading] = spells.at(-1) ?? [];
  if (last === undefined) return undefined;
  const current = cue.isReading ? findingOf(cue.suspects[0].gauge, recollection) : undefined;
  const isPast = last < now.frame;
  return {
    cue,
    spells: spells.map(([from, to]) => [now.frame - from, now.frame - to] as const),
    finding: current && isPast ? { ...current, value: reading ?? Number.NaN, direction: undefined } : current,
  };
}

/** Each sensor's push is its departure from normal times its weight. One with no known normal ranks by weight alone. */
function mostToBlame(cues: readonly Cue[], recollection: Recollection): number[] {
  const pushes = new Map<number, number>();
  for (const { suspects } of cues) {
    const own = suspects.map(({ gauge, slope, eitherWay }) => {
      const push = slope * recollection.departureOf(gauge);
      if (Number.isNaN(recollection.normalOf(gauge))) return Math.abs(slope);
      return eitherWay ? Math.abs(push) : Math.max(0, push);
    });
    // Tests have their own units, so each has one whole to share out.
    const total = sum(own);
    suspects.forEach(({ gauge }, at) => void pushes.set(gauge, (pushes.get(gauge) ?? 0) + (own[at] / total || 0)));
  }
  const pushOf = (gauge: number) => pushes.get(gauge) ?? 0;
  let unexplained = EXPLAINED_SHARE * sum([...pushes.values()]);
  const ranked = [...pushes.keys()].sort((one, other) => pushOf(other) - pushOf(one)).slice(0, MOST_BLAMED);
  return ranked.filter((gauge) => {
    unexplained -= pushOf(gauge);
    return unexplained + pushOf(gauge) > 0;
  });
}

function findingOf(gauge: number, recollection: Recollection): Finding {
  const { signal } = recollection.plan.clues.gauges[gauge];
  const [value, expected] = [recollection.readingOf(gauge), recollection.normalOf(gauge)];
  return { signal, gauge, value, expected, direction: recollection.directionOf(gauge) };
}
