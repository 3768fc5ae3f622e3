/** Where each parsed part stands in its file. Kept beside the pool, so that equal pools are equal as data. */
import { InputError, type Place } from "../../../core/input-error.ts";

const places = new WeakMap<object, Place>();

export function placed<Part extends object>(part: Part, place: Place): Part {
  places.set(part, place);
  return part;
}

/** Of a rule, channel, formula, quantity or signal. Empty for a part that a learner made. */
export function placeOf(part: object): Place {
  return places.get(part) ?? {};
}

export function refuse(part: object, reason: string): never {
  throw new InputError(reason, placeOf(part));
}

/** A message that begins with the part's place, as a refusal does. */
export function remark(part: object, text: string): string {
  return new InputError(text, placeOf(part)).message;
}

const doubts = new WeakMap<object, readonly string[]>();

/** Keeps the parser's remarks on a part until its pool is checked. */
export function doubted<Part extends object>(part: Part, remarks: readonly string[]): Part {
  doubts.set(part, remarks);
  return part;
}

export function doubtsAbout(part: object): readonly string[] {
  return doubts.get(part) ?? [];
}
