/** A fleet's frames as a monitor takes them. */
import { InputError } from "../../../core/input-error.ts";
import { columnFinder } from "../../../core/names.ts";
import { categoryCode, OTHER_CATEGORY, type Signal } from "../../../core/signal.ts";
import { quoted } from "../../../core/wording.ts";
import { SINCE_START } from "../../../firmware-bridge/frames/since-start.ts";
import { noSuchColumn } from "../../../table/roles.ts";
import type { Fleet, Life } from "../fleet.ts";
import { changeOfUnit } from "../read/columns/numbers.ts";

/** Where one of the monitor's signals comes from. With no `change`, its values are the same. */
interface Source {
  /** -1 for the frames since a start, which no fleet holds. */
  readonly slot: number;
  readonly change?: (value: number) => number;
}

/** Callers ask life after life with the same two lists, so the last matching is kept. */
let last: { wanted: readonly Signal[]; held: readonly Signal[]; sources: readonly Source[] } | undefined;

/** A life's frames in the order, codes and units of `signals`. It may be the life's own array: do not write to it. */
export function framesFor(signals: readonly Signal[], fleet: Pick<Fleet, "signals">, life: Life): Float32Array {
  if (last?.wanted !== signals || last.held !== fleet.signals) {
    last = { wanted: signals, held: fleet.signals, sources: findSources(signals, fleet.signals) };
  }
  const { sources } = last;
  const [heldWidth, width] = [fleet.signals.length, signals.length];
  if (width === heldWidth && sources.every(({ slot, change }, position) => slot === position && !change)) {
    return life.frames;
  }
  const frames = new Float32Array(life.frameCount * width);
  for (let position = 0; position < width; position++) {
    const { slot, change } = sources[position];
    const [values, stride] = slot < 0 ? [framesSinceStart(life), 1] : [life.frames, heldWidth];
    for (let to = position, from = Math.max(slot, 0); to < frames.length; to += width, from += stride) {
      frames[to] = change ? change(values[from]) : values[from];
    }
  }
  return frames;
}

/** The signal `SINCE_START`, at each frame. */
export function framesSinceStart({ frameCount, starts = [] }: Pick<Life, "frameCount" | "starts">): Float32Array {
  const counts = new Float32Array(frameCount);
  for (let frame = 0, start = 0, next = 0; frame < frameCount; frame++) {
    if (frame === starts[next]) start = starts[next++];
    counts[frame] = frame - start + 1;
  }
  return counts;
}

function findSources(wanted: readonly Signal[], held: readonly Signal[]): Source[] {
  const names = held.map(({ name }) => name);
  const find = columnFinder(names);
  return wanted.map((signal) => {
    const slot = find(signal.name);
    if (signal.name === SINCE_START) return { slot };
    if (slot < 0) throw noSuchColumn(signal.name, "the monitor", names);
    return { slot, change: signal.categories ? recoding(held[slot], signal) : converting(held[slot], signal) };
  });
}

function recoding({ categories }: Signal, to: Signal): Source["change"] {
  if (!categories) return (value) => (Number.isNaN(value) ? value : categoryCode(to, String(value)));
  const codes = categories.map((text) => categoryCode(to, text));
  if (codes.every((code, position) => code === position)) return undefined;
  return (value) => (value === OTHER_CATEGORY ? value : (codes[value] ?? Number.NaN));
}

function converting(from: Signal, to: Signal): Source["change"] {
  if (from.categories) throw new InputError(`${quoted(to.name)} holds text, but the monitor reads it as a number`);
  const change = changeOfUnit(to.name, from.unit, to.unit);
  return change && ((value) => value * change.scale + change.offset);
}
