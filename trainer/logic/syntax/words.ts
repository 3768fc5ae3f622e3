/** The words of the rule language, and how names and bands are spelled in it. */

import { distance } from "fastest-levenshtein";
import { quoted } from "../../../core/wording.ts";

export const STATEMENTS = [
  "alarm",
  "require",
  "tree",
  "learned",
  "channel",
  "signal",
  "bands",
  "estimate",
  "columns",
  "role",
  "period",
  "lead",
  "horizon",
] as const;

/** These begin a statement too, but are not reserved: rule files of format 1 may use them as names. */
export const UNRESERVED_STATEMENTS = ["spacing", "frame", "running", "tags", "component", "expect", "caution"] as const;

export const PREFIX_OPERATORS = [
  "once",
  "historically",
  "previously",
  "count",
  "window",
  "always",
  "eventually",
  "next",
  "not",
] as const;

export const INFIX_OPERATORS = ["since", "until", "release", "and", "or", "implies"] as const;

/** These stand for an operator only as capitals, and only where no comparison follows. */
export const OPERATOR_LETTERS: ReadonlyMap<string, string> = new Map([
  ["G", "always"],
  ["F", "eventually"],
  ["X", "next"],
  ["U", "until"],
  ["R", "release"],
]);

export const ROLES = ["unit", "time", "failed", "repaired", "component"] as const;

/** The properties of a signal that a word alone states. */
export const SIGNAL_FLAGS = ["fixed", "context"] as const;

const RESERVED: ReadonlySet<string> = new Set([
  ...STATEMENTS,
  ...PREFIX_OPERATORS,
  ...INFIX_OPERATORS,
  ...["if", "then", "unknown", "else", "leaf", "in", "true", "false", "missing", "infinity"],
]);

/** Dots may join the parts of a name, as in `EEC1.EngineSpeed`. */
export const WORD = /[\p{L}_][\p{L}\p{M}\p{N}_]*(?:\.[\p{L}\p{M}\p{N}_]+)*/u;
const WHOLE_WORD = new RegExp(`^${WORD.source}$`, "u");

/** A name as rule text: in quotes, unless it is one word that the language does not use. */
export function printName(name: string): string {
  return WHOLE_WORD.test(name) && !RESERVED.has(name.toLowerCase()) ? name : printText(name);
}

/** In quotes. Besides JSON's escapes: controls that could steer a terminal, and the mark of a decoding fault. */
export function printText(text: string): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/[\u007f-\u009f\ufffd]/g, escaped);
}

/** A to Z, then AA, as in a spreadsheet. */
export function bandLetters(band: number): string {
  return (band < 26 ? "" : bandLetters(Math.floor(band / 26) - 1)) + String.fromCharCode(65 + (band % 26));
}

export function bandOf(letters: string): number {
  return [...letters.toUpperCase()].reduce((band, letter) => band * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

/** The candidate that `word` is most likely a slip for, if any is near enough. */
function likelyWord(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.floor((word.length + 2) / 3) + 1;
  for (const candidate of candidates) {
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits < least && edits < word.length) [best, least] = [candidate, edits];
  }
  return best;
}

/** Strict, for words that are allowed as they stand: `s4` and `s5` differ on purpose, `Wear` and `waer` do not. */
export function isSlipFor(word: string): (meant: string) => boolean {
  const digits = (text: string) => text.replace(/\D/g, "");
  const letters = (text: string) => [...text].sort().join("");
  const typed = word.toLowerCase();
  return (meant) => {
    const known = meant.toLowerCase();
    if (typed === known || typed.length < 4 || Math.abs(typed.length - known.length) > 1) return typed === known;
    const edits = distance(typed, known);
    return edits <= 2 && digits(typed) === digits(known) && (edits === 1 || letters(typed) === letters(known));
  };
}

/** The end of a message about a wrong word; empty when nothing is near it. */
export function suggestion(word: string, candidates: Iterable<string>): string {
  const likely = likelyWord(word, candidates);
  return likely === undefined || likely === word ? "" : `; did you mean ${quoted(likely)}?`;
}
