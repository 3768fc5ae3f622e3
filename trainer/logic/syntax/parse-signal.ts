/** What a `signal` statement says after its name. */
import { MAX_PAST_FRAMES } from "../../../assembly/layout.ts";
import { GATHERS, type Signal } from "../../../core/signal.ts";
import { quoted } from "../../../core/wording.ts";
import type { Cursor } from "./cursor.ts";
import { SIGNAL_FLAGS } from "./words.ts";

const PROPERTIES = ["unit", "range", "categories", "hold", "gather", "stuck", "of", "event", "age"] as const;

export function signalProperty(cursor: Cursor): Partial<Signal> {
  const property = cursor.expect(...PROPERTIES, ...SIGNAL_FLAGS);
  switch (property) {
    case "unit":
      return { unit: cursor.name("a unit in quotes") };
    case "range":
      return { range: range(cursor) };
    case "categories":
      return { categories: categories(cursor) };
    case "hold":
      return { holdFrames: cursor.wholeFrames("the hold", 0, MAX_PAST_FRAMES) };
    case "gather":
      return { gather: cursor.expect(...GATHERS) };
    case "stuck":
      cursor.expect("after");
      return { stuckFrames: cursor.wholeFrames("the time until a reading is stuck", 1, MAX_PAST_FRAMES) };
    case "of":
      return { of: cursor.name("a column's name") };
    case "event":
      return { event: cursor.name("an event in quotes") };
    case "age":
      cursor.expect("of");
      return { ageOf: cursor.name("a component") };
    default:
      return { [property]: true };
  }
}

function range(cursor: Cursor): [number, number] {
  const opening = cursor.peek();
  const [low, high, ...rest] = cursor.list(() => cursor.number());
  return low <= high && rest.length === 0 ? [low, high] : cursor.fail("a range is [least, greatest]", opening);
}

function categories(cursor: Cursor): string[] {
  const seen = new Set<string>();
  return cursor.list(() => {
    const [token, value] = [cursor.peek(), cursor.name("a category in quotes")];
    if (seen.has(value)) cursor.fail(`the category ${quoted(value)} is listed twice`, token);
    seen.add(value);
    return value;
  });
}
