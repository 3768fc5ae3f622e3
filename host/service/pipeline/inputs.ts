/**
 * What a pipeline asks of its feed: first the monitor's signals, then others that only the recorder wants, so that
 * retraining can find causes that today's monitor does not know. A frame thus starts with the monitor's frame.
 */
import { nameKey, splitHeading } from "../../../core/names.ts";
import { categoryCode, OTHER_CATEGORY, type Signal } from "../../../core/signal.ts";
import { SINCE_START } from "../../../firmware-bridge/frames/since-start.ts";
import type { Wanted, WantedSignal } from "../../../firmware-bridge/source/source.ts";
import type { Description } from "../../runtime/description.ts";
import type { Watch } from "../../runtime/watch.ts";
import type { Layout } from "../../store/recorder/layout.ts";
import type { SourcePlan } from "../plan/plan.ts";
import { fillRegistered } from "../plan/register.ts";

const MAX_EXTRA_SIGNALS = 2000;
/** Texts that the monitor does not list get codes of their own, up to this many for each signal. */
const MAX_NEW_CATEGORIES = 256;
const MAX_CATEGORY_CHARS = 64;

/** A signal whose categories grow. An extra one is `undecided`, and unrecorded, until a value shows its kind. */
interface Slot extends Omit<Signal, "categories"> {
  categories?: string[];
  undecided?: boolean;
  sentIn?: string;
}

export class Inputs {
  /** Set when the feed must be asked again: a signal was added, or has turned out to be a category. */
  outdated = false;
  readonly #slots: Slot[];
  readonly #undecided: number[] = [];
  #layout: Layout | undefined;
  /** The positions of the signals in the layout, and room for their values. */
  #recorded: number[] = [];
  #recordedFrame = new Float32Array(0);
  /** The positions of the parts' ages. */
  readonly #ages: { position: number; component: string }[] = [];
  readonly #monitorFrame: Float32Array;
  /** The feed's frame that it was last made of. */
  #fed: Float32Array | undefined;
  /** For each category, the monitor's code of each text that is known here. Later ones are unknown to it. */
  readonly #recodings: { position: number; codes: number[] }[] = [];

  /** The codes of `earlier` are kept, since the feed's open period may hold some. Its signals stay on record. */
  constructor(
    readonly description: Description,
    private readonly plan: SourcePlan,
    earlier: readonly Signal[] = [],
  ) {
    this.#monitorFrame = new Float32Array(description.signals.length);
    this.#slots = description.signals.map((signal, position) => {
      const before = earlier.find(({ name }) => name === signal.name);
      // In an export, and so to a monitor that was trained on one, a signal that is made is a column like any other.
      const slot = { ...signal, ...(before && isMade(before) && !isMade(signal) && recipeOf(before)) };
      if (slot.ageOf !== undefined) this.#ages.push({ position, component: slot.ageOf });
      if (!signal.categories) return { ...slot, categories: undefined };
      const categories = [...new Set([...(before?.categories ?? []), ...signal.categories])];
      this.#recodings.push({ position, codes: categories.map((text) => categoryCode(signal, text)) });
      return { ...slot, categories };
    });
    const { names = [], ...roles } = description.columns ?? {};
    this.add(earlier);
    const roleNames = Object.values(roles).flatMap((role) => (role ? [role, splitHeading(role).name] : []));
    this.add(names.filter((name) => !roleNames.includes(name)).map((name) => ({ name })));
    this.add([...plan.record, SINCE_START].map((name) => ({ name })));
  }

  /** The signals that have been recorded. */
  get recorded(): Signal[] {
    return this.#slots.filter(({ undecided }) => !undecided);
  }

  /** What the next run must be told: the codes of the monitor's categories, and how signals are made. */
  get remembered(): Signal[] {
    const own = this.description.signals.length;
    return this.#slots.filter((slot, position) => isMade(slot) || (slot.categories && position < own));
  }

  get eventSignals(): WantedSignal[] {
    return this.#slots.flatMap(({ name, of, event }) => (event === undefined ? [] : [{ name, of, event }]));
  }

  /** Fills in what the feed cannot know: the register's values, and how old each part is with this frame. */
  complete(frame: Float32Array, watch: Watch): void {
    for (const { position, component } of this.#ages) {
      if (Number.isNaN(frame[position])) frame[position] = watch.ageOf(component) + 1;
    }
    fillRegistered(frame, this.#slots, this.plan.registerOf(watch.unit));
  }

  /** The part of a feed's frame that `layout` then describes. It is reused. */
  forRecorder(frame: Float32Array): Float32Array {
    this.#observe(frame);
    if (this.layout.signals.length === frame.length) return frame;
    for (let at = 0; at < this.#recorded.length; at++) this.#recordedFrame[at] = frame[this.#recorded[at]];
    return this.#recordedFrame;
  }

  /** The part of a feed's frame that the monitor reads. It is reused. */
  forMonitor(frame: Float32Array): Float32Array {
    const own = this.#monitorFrame;
    if (frame.length === own.length && this.#recodings.length === 0) return frame;
    this.#fed = frame;
    for (let position = 0; position < own.length; position++) own[position] = frame[position];
    for (const { position, codes } of this.#recodings) {
      if (!Number.isNaN(own[position])) own[position] = codes[own[position]] ?? OTHER_CATEGORY;
    }
    return own;
  }

  /** The text of a category in the monitor's frame, listed or not. */
  textOf(position: number): string | undefined {
    return this.#fed && this.#slots[position].categories?.[this.#fed[position]];
  }

  get layout(): Layout {
    this.#layout ??= this.#layOut();
    return this.#layout;
  }

  #layOut(): Layout {
    const { names: _, ...columns } = this.description.columns ?? {};
    this.#recorded = [...this.#slots.keys()].filter((position) => !this.#slots[position].undecided);
    this.#recordedFrame = new Float32Array(this.#recorded.length);
    const signals = this.#recorded.map((position) => {
      const { name, unit, sentIn, gather, event, categories } = this.#slots[position];
      return { name, unit: unit ?? sentIn, gather, event, categories: categories?.slice() };
    });
    return { signals, periodMs: this.plan.link.periodMs, columns };
  }

  wanted(): Wanted {
    this.outdated = false;
    const own = this.description.signals;
    const signals = this.#slots.map((slot, position): WantedSignal => {
      const { name, unit, fixed, ageOf, range } = slot;
      const signal = { name, unit, ...recipeOf(slot) };
      const limit = (own[position]?.categories?.length ?? 0) + MAX_NEW_CATEGORIES;
      const code = slot.categories && ((text: string) => this.#code(slot, text, limit));
      if (position < own.length) return { ...signal, code, range, optional: fixed || ageOf !== undefined };
      return { ...signal, code, optional: true, codeOther: (text) => this.#codeOther(slot, text) };
    });
    const { columns, spacingMs, running } = this.description;
    return { signals, columns, spacingMs, running };
  }

  /** Adds signals for the recorder. False if there was no room for them all. */
  add(extras: readonly Signal[]): boolean {
    if (!this.plan.recording) return true;
    const known = new Set(this.#slots.map(({ name }) => nameKey(name)));
    const limit = this.description.signals.length + MAX_EXTRA_SIGNALS;
    for (const signal of extras) {
      if (known.has(nameKey(signal.name))) continue;
      if (this.#slots.length >= limit) return false;
      known.add(nameKey(signal.name));
      const { categories, ageOf } = signal;
      const position = this.#slots.length;
      if (!categories) this.#undecided.push(position);
      if (ageOf !== undefined) this.#ages.push({ position, component: ageOf });
      this.#slots.push({ ...signal, range: undefined, categories: categories?.slice(), undecided: !categories });
      this.#layout = undefined;
      this.outdated = true;
    }
    return true;
  }

  hasAgeOf(component: string): boolean {
    return this.#ages.some((age) => age.component === component);
  }

  /** A signal that is wanted in no unit comes in the source's, which a later monitor may need to know. */
  learnUnits(unitSentIn: (signal: string) => string | undefined): void {
    for (const slot of this.#slots) {
      const sentIn = slot.unit ? undefined : unitSentIn(slot.name);
      if (sentIn === slot.sentIn) continue;
      slot.sentIn = sentIn;
      this.#layout = undefined;
    }
  }

  /** Notes which extra signals have shown a value, so that noise cannot later turn a number into a category. */
  #observe(frame: Float32Array): void {
    for (let at = this.#undecided.length - 1; at >= 0; at--) {
      if (Number.isNaN(frame[this.#undecided[at]])) continue;
      this.#slots[this.#undecided.splice(at, 1)[0]].undecided = false;
      this.#layout = undefined;
    }
  }

  #code(slot: Slot, text: string, limit: number): number {
    const code = categoryCode(slot, text);
    const { categories = [] } = slot;
    if (code !== OTHER_CATEGORY) return code;
    if (categories.length >= limit || text.length > MAX_CATEGORY_CHARS) return code;
    this.#layout = undefined;
    return categories.push(text) - 1;
  }

  #codeOther(slot: Slot, text: string): number {
    if (slot.undecided && !slot.categories && /^\p{L}/u.test(text)) {
      slot.categories = [""];
      this.outdated = true;
    }
    return slot.categories ? this.#code(slot, text, MAX_NEW_CATEGORIES) : Number.NaN;
  }
}

/** Whether it is anything but the source's own signal of that name. */
function isMade({ of, event, fixed, ageOf }: Signal): boolean {
  return (of ?? event ?? ageOf) !== undefined || fixed === true;
}

function recipeOf({ of, event, gather, fixed, ageOf }: Signal) {
  return { of, event, gather, fixed, ageOf };
}
