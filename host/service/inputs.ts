/**
 * What a station asks of its feed: first the monitor's signals, then others that only the recorder wants, so that
 * retraining can find causes that today's monitor does not know. A frame thus starts with the monitor's frame.
 */
import { nameKey, splitHeading } from "../../core/names.ts";
import { categoryCode, OTHER_CATEGORY, type Signal } from "../../core/signal.ts";
import type { Wanted, WantedSignal } from "../../firmware-bridge/source/source.ts";
import type { Description } from "../runtime/description.ts";
import type { Layout } from "../store/layout.ts";

const MAX_EXTRA_SIGNALS = 256;
/** Texts that the monitor does not list get codes of their own, up to this many for each signal. */
const MAX_NEW_CATEGORIES = 256;
const MAX_CATEGORY_CHARS = 64;

/** A signal whose categories grow. An extra one is `undecided` until its first value shows its kind. */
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
  readonly #monitorFrame: Float32Array;
  /** For each category whose codes here are not the monitor's, the monitor's code of each. */
  readonly #recodings: { position: number; codes: number[] }[] = [];

  /** The codes of `before` are kept, since the feed's open period may hold some. Its signals stay on record. */
  constructor(
    private readonly description: Description,
    private readonly periodMs: number | undefined,
    private readonly recording: boolean,
    before?: Layout,
  ) {
    this.#monitorFrame = new Float32Array(description.signals.length);
    this.#slots = description.signals.map((signal, position) => {
      if (!signal.categories) return { ...signal, categories: undefined };
      const inherited = before?.signals.find(({ name }) => name === signal.name)?.categories;
      const categories = [...new Set([...(inherited ?? []), ...signal.categories])];
      if (inherited) this.#recodings.push({ position, codes: categories.map((text) => categoryCode(signal, text)) });
      return { ...signal, categories };
    });
    const { names = [], ...roles } = description.columns ?? {};
    this.add(before?.signals ?? []);
    const roleNames = Object.values(roles).flatMap((role) => (role ? [role, splitHeading(role).name] : []));
    this.add(names.filter((name) => !roleNames.includes(name)).map((name) => ({ name })));
  }

  /** The part of a feed's frame that the monitor reads. It is reused. */
  forMonitor(frame: Float32Array): Float32Array {
    const own = this.#monitorFrame;
    if (frame.length === own.length && this.#recodings.length === 0) return frame;
    for (let position = 0; position < own.length; position++) own[position] = frame[position];
    for (const { position, codes } of this.#recodings) {
      if (!Number.isNaN(own[position])) own[position] = codes[own[position]] ?? OTHER_CATEGORY;
    }
    return own;
  }

  get layout(): Layout {
    if (this.#layout) return this.#layout;
    const { names: _, ...columns } = this.description.columns ?? {};
    const signals = this.#slots.map(({ name, unit, sentIn, gather, categories }) => {
      return { name, unit: unit ?? sentIn, gather, categories: categories?.slice() };
    });
    this.#layout = { signals, periodMs: this.periodMs, columns };
    return this.#layout;
  }

  wanted(): Wanted {
    this.outdated = false;
    const own = this.description.signals;
    const signals = this.#slots.map((slot, position): WantedSignal => {
      const { name, unit, gather } = slot;
      const limit = (own[position]?.categories?.length ?? 0) + MAX_NEW_CATEGORIES;
      const code = slot.categories && ((text: string) => this.#code(slot, text, limit));
      if (position < own.length) return { name, unit, gather, code };
      return { name, unit, gather, code, optional: true, codeOther: (text) => this.#codeOther(slot, text) };
    });
    return { signals, columns: this.description.columns };
  }

  /** Adds signals for the recorder. */
  add(extras: Layout["signals"]): void {
    if (!this.recording) return;
    const known = new Set(this.#slots.map(({ name }) => nameKey(name)));
    const limit = this.description.signals.length + MAX_EXTRA_SIGNALS;
    for (const { name, unit, gather, categories } of extras) {
      if (known.has(nameKey(name)) || this.#slots.length >= limit) continue;
      known.add(nameKey(name));
      if (!categories) this.#undecided.push(this.#slots.length);
      this.#slots.push({ name, unit, gather, categories: categories?.slice(), undecided: !categories });
      this.#layout = undefined;
      this.outdated = true;
    }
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

  /** Notes which extra signals have shown a number, so that noise cannot later turn them into categories. */
  observe(frame: Float32Array): void {
    for (let at = this.#undecided.length - 1; at >= 0; at--) {
      if (!Number.isNaN(frame[this.#undecided[at]])) this.#slots[this.#undecided.splice(at, 1)[0]].undecided = false;
    }
  }

  #code(slot: Slot, text: string, limit: number): number {
    const code = categoryCode(slot, text);
    const { categories = [] } = slot;
    if (code !== OTHER_CATEGORY || !this.recording) return code;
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
