/** Where each parsed part stands in its file. Kept beside the pool, so that equal pools are equal as data. */
import { InputError, type Place } from "../../firmware-bridge/input-error.ts";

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
