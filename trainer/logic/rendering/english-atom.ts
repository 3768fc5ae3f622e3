/** One comparison in plain English, in the user's names and units. */
import { formatFloat32 } from "../../../core/cells.ts";
import { spellSpan } from "../../../core/spans.ts";
import type { Atom, Comparison } from "../syntax/syntax.ts";
import { bandLetters } from "../syntax/words.ts";
import type { Glossary } from "./glossary.ts";

const RELATIONS: Readonly<Record<Comparison, readonly [holds: string, fails: string]>> = {
  "<": ["below ", "at least "],
  "<=": ["at most ", "above "],
  ">": ["above ", "at most "],
  ">=": ["at least ", "below "],
  "==": ["", "other than "],
  "!=": ["other than ", ""],
};

const TESTS: Readonly<Record<Comparison, (count: number, value: number) => boolean>> = {
  "<": (count, value) => count < value,
  "<=": (count, value) => count <= value,
  ">": (count, value) => count > value,
  ">=": (count, value) => count >= value,
  "==": (count, value) => count === value,
  "!=": (count, value) => count !== value,
};

/** For a test of a count of events: true if it asks that the event came, and false if that it did not. */
export function eventTest(atom: Atom, holds: boolean, glossary: Glossary): boolean | undefined {
  if (atom.kind !== "compare" || glossary.meaningOf(atom.name).signal?.event === undefined) return undefined;
  const [none, one] = [0, 1].map((count) => TESTS[atom.comparison](count, atom.value) === holds);
  return none === one ? undefined : one;
}

/** What follows "is": "above 105 °C". */
export function predicateInEnglish(atom: Atom, holds: boolean, glossary: Glossary): string {
  if (eventTest(atom, holds, glossary) === false) return "absent";
  const { unit, isSpan } = glossary.meaningOf(atom.name);
  const amount = (value: number) =>
    isSpan ? spellSpan(value, glossary.pool) : formatFloat32(Math.fround(value)) + (unit ? ` ${unit}` : "");
  if (atom.kind !== "band") {
    const value = atom.kind === "compare" ? amount(atom.value) : atom.value === "" ? "empty" : `"${atom.value}"`;
    return RELATIONS[atom.comparison][holds ? 0 : 1] + value;
  }
  const cuts = glossary.pool.bands.find(({ name }) => name === atom.name)?.cuts ?? [];
  const [low, high] = [cuts[atom.band - 1], cuts[atom.band]].map((cut) => (cut === undefined ? "" : amount(cut)));
  const range = low && high ? `${low} to ${high}` : low ? `${low} or more` : high ? `below ${high}` : "any value";
  return `${holds ? "in" : "outside"} band ${bandLetters(atom.band)} (${range})`;
}
