/** A learned rule on remaining life, in terms of the sensors beneath it, and the table of those sensors. */
import { spellSpan } from "../../../core/spans.ts";
import { sum } from "../../../core/statistics.ts";
import { list, series } from "../../../core/wording.ts";
import { type Compare, channelsBeneath, type Formula, partsOf, quantitiesOf, type Rule } from "../syntax/syntax.ts";
import { expectationOf, symptomsOf, toleranceOf } from "./english-normal.ts";
import type { Glossary } from "./glossary.ts";
import { type Influence, influencesOn } from "./influence.ts";

const MOST_NAMED = 3;

/** The test by which a learned rule fires on a low estimate, if it is such a rule. */
export function wearTestOf(rule: Rule, glossary: Glossary): Compare | undefined {
  const isEstimate = (part: Formula): part is Compare =>
    part.kind === "compare" && part.comparison === "<=" && glossary.meaningOf(part.name).isScore === true;
  return rule.learned && rule.kind === "alarm" && rule.judges === undefined
    ? partsOf(rule.formula).find(isEstimate)
    : undefined;
}

interface Weighed extends Influence {
  readonly signal: string;
  /** Of the whole movement of the estimate, when each sensor moves by its usual deviation. */
  readonly share: number;
}

/** The weightiest first. */
function weighed({ name }: Compare, glossary: Glossary): Weighed[] {
  const all = [...influencesOn({ kind: "name", name }, glossary)].map(([signal, influence]) => {
    return { signal, ...influence, share: Math.abs(influence.slope) * (influence.normal?.deviation ?? 1) };
  });
  const total = sum(all.map(({ share }) => share));
  return all.map((one) => ({ ...one, share: one.share / total })).sort((one, other) => other.share - one.share);
}

export function wearRuleInEnglish(rule: Rule, test: Compare, glossary: Glossary): string {
  const { pool } = glossary;
  const sensors = weighed(test, glossary).map(({ signal }) => glossary.meaningOf(signal).words);
  const parts = channelsBeneath(pool, [test.name]).flatMap(({ value }) => quantitiesOf(value));
  const uses = (name: string) => parts.some((part) => part.kind === "call" && part.name === name);
  const whose = rule.component === undefined ? "the" : `${rule.component}'s`;
  const opening = `Fires when ${whose} estimated remaining life falls to ${spellSpan(Math.round(test.value), pool)}.`;
  if (sensors.length === 0) return `${opening} The estimate goes by age alone.`;
  const views = [
    "how far that is from normal",
    ...(uses("baseline") ? ["how far it has come since the life began"] : []),
    ...(uses("trend") ? ["how fast it is moving"] : []),
  ];
  const source =
    sensors.length > 1 ? `weighs ${list(sensors, MOST_NAMED)} into a measure of wear` : `follows ${sensors[0]}`;
  return `${opening} The estimate ${source}, and goes by ${series(views, "and")}.`;
}

/** A row for each sensor that wear weighs or that is held to its normal behaviour. The first is the header. */
export function sensorTable(glossary: Glossary): string[][] {
  const { rules, signals } = glossary.pool;
  const wear = rules.flatMap((rule) => {
    const test = wearTestOf(rule, glossary);
    return test ? [{ rule, sensors: new Map(weighed(test, glossary).map((one) => [one.signal, one])) }] : [];
  });
  const judging = new Map(rules.map((rule) => [rule.judges, rule]));
  const weightOf = (name: string) => Math.max(0, ...wear.map(({ sensors }) => sensors.get(name)?.share ?? 0));
  const shown = signals
    .filter(({ name }) => judging.has(name) || wear.some(({ sensors }) => sensors.has(name)))
    .sort((one, other) => weightOf(other.name) - weightOf(one.name));
  const isNet = rules.some(({ judges }) => judges !== undefined);
  const header = [
    "Sensor",
    "Normal",
    ...wear.map(({ rule }) => (wear.length > 1 ? `Weight in ${rule.name}` : "Weight in wear")),
    ...(isNet ? ["May stray by", "Expected from"] : []),
  ];
  const rows = shown.map(({ name, unit, usual, categories }) => {
    const normals = wear.flatMap(({ sensors }) => (categories ? [] : (sensors.get(name)?.normal?.values ?? [])));
    const levels =
      normals.length > 0 ? [Math.min(...normals), Math.max(...normals)] : usual === undefined ? [] : [usual];
    const normal = categories
      ? categories[usual ?? -1]
      : [...new Set(levels.map((level) => Number(level.toPrecision(5))))].join(" to ");
    return [
      glossary.meaningOf(name).words,
      normal ? normal + (unit ? ` ${unit}` : "") : "-",
      ...wear.map(({ sensors }) => weightInEnglish(sensors.get(name))),
      ...(isNet ? netCells(judging.get(name), name, glossary) : []),
    ];
  });
  return rows.length > 0 ? [header, ...rows] : [];
}

/** The estimate falls as a sensor with a negative slope rises. */
function weightInEnglish(sensor?: Weighed): string {
  if (!sensor || !(sensor.share > 0)) return "-";
  const way = sensor.eitherWay ? "either way" : sensor.slope < 0 ? "rising" : "falling";
  return `${Math.max(1, Math.round(100 * sensor.share))}% ${way}`;
}

function netCells(rule: Rule | undefined, name: string, glossary: Glossary): string[] {
  if (!rule) return ["-", "-"];
  const shifts = symptomsOf(rule, glossary).filter(({ kind }) => kind === "shift");
  const widest = shifts.toSorted((one, other) => Math.abs(other.test.value) - Math.abs(one.test.value)).slice(0, 1);
  const either = widest.map((symptom) => ({ ...symptom, test: { ...symptom.test, comparison: ">" as const } }));
  const expected = expectationOf(name, glossary);
  const terms = [...(expected ? influencesOn(expected, glossary).keys() : [])].filter(
    (term) => term !== name && glossary.meaningOf(term).signal,
  );
  return [toleranceOf(either, "shift") || "-", terms.join(", ") || "-"];
}
