/** What the values of a recorded frame are, and how to read them as the frames of another monitor. */
import { nameFinder } from "../../../core/names.ts";
import { categoryCode, OTHER_CATEGORY, type Signal } from "../../../core/signal.ts";
import { conversion } from "../../../core/units.ts";
import type { Columns } from "../../runtime/description.ts";

/** Never changed: when a feed gains a signal or a category, it gets a new layout. */
export interface Layout {
  readonly signals: readonly Pick<Signal, "name" | "unit" | "categories" | "gather" | "event">[];
  readonly periodMs?: number;
  /** The roles that the monitor remembers, so that an export can use the same names. */
  readonly columns?: Omit<Columns, "names">;
}

/** Turns frames of `layout`, end to end, into frames of `signals`, in their units and codes. NaN where not recorded. */
export function projection(layout: Layout, signals: readonly Signal[]): (frames: Float32Array) => Float32Array {
  const find = nameFinder(layout.signals.map(({ name }) => name));
  const readers = signals.map((signal) => {
    const position = find(signal.name);
    const logged = position < 0 && signal.event !== undefined ? find(signal.of ?? signal.name) : -1;
    if (logged >= 0) return { position: logged, convert: eventCounter(layout.signals[logged], signal.event) };
    return { position, convert: position < 0 ? undefined : converter(layout.signals[position], signal) };
  });
  const width = layout.signals.length;
  return (frames) => {
    const count = frames.length / width;
    const projected = new Float32Array(count * signals.length).fill(Number.NaN);
    readers.forEach(({ position, convert }, slot) => {
      if (!convert) return;
      for (let frame = 0; frame < count; frame++) {
        projected[frame * signals.length + slot] = convert(frames[frame * width + position]);
      }
    });
    return projected;
  };
}

/** A column of events that was recorded before any monitor counted them holds the last of each frame. */
function eventCounter({ categories }: Signal, event?: string): (value: number) => number {
  return (value) => Number((categories?.[value] ?? String(value)) === event);
}

function converter(from: Signal, to: Signal): ((value: number) => number) | undefined {
  const unlessMissing =
    (convert: (value: number) => number, missing = Number.NaN) =>
    (value: number) =>
      Number.isNaN(value) ? missing : convert(value);
  if (from.categories && to.categories) {
    const codes = from.categories.map((text) => categoryCode(to, text));
    return unlessMissing((code) => codes[code] ?? OTHER_CATEGORY, categoryCode(to, ""));
  }
  if (to.categories) return unlessMissing((value) => categoryCode(to, String(value)), categoryCode(to, ""));
  if (from.categories) {
    const numbers = from.categories.map((text) => (text === "" ? Number.NaN : Number(text)));
    return (code) => numbers[code] ?? Number.NaN;
  }
  const units = conversion(from.unit, to.unit);
  return units && ((value) => value * units.scale + units.offset);
}
