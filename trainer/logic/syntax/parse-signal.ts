/** What a `signal` statement says after its name. */
import { MAX_PAST_FRAMES } from "../../../assembly/layout.ts";
import { GATHERS, type Signal } from "../../../core/signal.ts";
import { quoted } from "../../../core/wording.ts";
import type { Cursor } from "./cursor.ts";
import { SIGNAL_FLAGS } from "./words.ts";

const PROPERTIES = ["unit", "range", "categories", "usual", "hold", "gather", "stuck", "of", "event", "age"] as const;

/** One more property of `signal`. */
export function signalProperty(cursor: Cursor, signal: Signal): Partial<Signal> {
  const known = [...PROPERTIES, ...SIGNAL_FLAGS];
  const property = cursor.accept(...known) ?? cursor.expected('a property such as "unit" or "range"', known);
  switch (property) {
    case "unit":
      return { unit: cursor.name("a unit in quotes") };
    case "range":
      return { range: range(cursor) };
    case "categories":
      return { categories: categories(cursor) };
    case "usual":
      return { usual: cursor.atNumber() ? cursor.number() : listedCode(cursor, signal) };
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

function listedCode(cursor: Cursor, { categories = [] }: Signal): number {
  const token = cursor.peek();
  const code = categories.indexOf(cursor.name("a number or a category in quotes"));
  return code >= 0 ? code : cursor.fail("the usual value must be among the categories listed before it", token);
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
