/** What each name of a pool means to its user. A channel that the learner made is told by what it is made of. */

import type { Signal } from "../../../core/signal.ts";
import { spellSpan } from "../../../core/spans.ts";
import { list } from "../../../core/wording.ts";
import { SINCE_START } from "../../../firmware-bridge/frames/since-start.ts";
import { channelsOfEstimate } from "../../../host/runtime/description.ts";
import { type Argument, channelsBeneath, formulasOf, namesIn, type Pool, type Quantity } from "../syntax/syntax.ts";
import { phrase } from "./english-quantity.ts";
import { influencesOn } from "./influence.ts";

export interface Meaning {
  /** A noun phrase. */
  readonly words: string;
  /** The signal whose reading it is, but for conditioning. */
  readonly signal?: Signal;
  readonly unit?: string;
  /** It counts frames, and so is told as a time. */
  readonly isSpan?: boolean;
  /** The learner weighed or rescaled it, so its value means nothing to a reader. */
  readonly isScore?: boolean;
}

/** These leave a sound reading as it is. */
const CONDITIONING: ReadonlySet<string> = new Set(["despike", "within", "otherwise", "clamp", "shrink"]);
const SAME_UNIT: ReadonlySet<string> = new Set(["smooth", "average", "increase", "baseline", "abs"]);
const SCORING: ReadonlySet<string> = new Set(["index", "normalise", "curve"]);

const MOST_NAMED = 4;

const glossaries = new WeakMap<Pool, Glossary>();

export function glossaryOf(pool: Pool): Glossary {
  const glossary = glossaries.get(pool) ?? new Glossary(pool);
  glossaries.set(pool, glossary);
  return glossary;
}

export class Glossary {
  readonly signals: ReadonlyMap<string, Signal>;
  readonly definitions: ReadonlyMap<string, Quantity>;
  /** The channels that the user named: those beneath their own rules, or all if nothing was learned. */
  readonly #written: ReadonlySet<string>;
  readonly #estimates: ReadonlySet<string>;
  readonly #meanings = new Map<string, Meaning>();

  constructor(readonly pool: Pool) {
    const { signals, channels, rules, components = [] } = pool;
    this.signals = new Map(signals.map((signal) => [signal.name, signal]));
    this.definitions = new Map(channels.map(({ name, value }) => [name, value]));
    this.#estimates = new Set([pool, ...components].flatMap(({ estimate }) => channelsOfEstimate(estimate)));
    const own = rules.filter(({ learned }) => !learned);
    const written = own.length === rules.length ? channels : channelsBeneath(pool, namesIn(own.flatMap(formulasOf)));
    this.#written = new Set(written.map(({ name }) => name));
  }

  isLearned(name: string): boolean {
    return this.definitions.has(name) && !this.#written.has(name);
  }

  meaningOf(name: string): Meaning {
    const meaning = this.#meanings.get(name) ?? this.#lookUp(name);
    this.#meanings.set(name, meaning);
    return meaning;
  }

  /** The quantity without its conditioning, and with the learner's channels opened as far as their first operation. */
  bare(quantity: Quantity): Quantity {
    if (quantity.kind === "name" && this.isLearned(quantity.name)) {
      return this.bare(this.definitions.get(quantity.name) as Quantity);
    }
    return quantity.kind === "call" && CONDITIONING.has(quantity.name)
      ? this.bare(quantity.inputs[0] as Quantity)
      : quantity;
  }

  #lookUp(name: string): Meaning {
    const signal = this.signals.get(name);
    if (name === SINCE_START) return { words: "the time since the last start", isSpan: true };
    if (signal?.ageOf !== undefined) return { words: `the age of ${signal.ageOf}`, signal, isSpan: true };
    if (!this.isLearned(name)) return { words: signal?.event ?? name, signal, unit: signal?.unit };
    if (this.#estimates.has(name)) return { words: "the remaining life", isSpan: true, isScore: true };
    return this.meaningOfQuantity({ kind: "name", name });
  }

  meaningOfQuantity(given: Quantity): Meaning {
    const quantity = this.bare(given);
    if (quantity.kind === "name") return this.meaningOf(quantity.name);
    if (quantity.kind === "number") return { words: phrase(quantity, [], this.pool) };
    if (quantity.kind === "call" && quantity.name === "age") return { words: "the running time", isSpan: true };
    if (quantity.kind === "call" && quantity.name === "regime") return { words: "the operating regime" };
    if (quantity.kind === "tree" || (quantity.kind === "call" && SCORING.has(quantity.name)))
      return this.#score(quantity);
    if (quantity.kind === "call" && quantity.name === "mod" && quantity.inputs[1].kind === "number") {
      const part = this.meaningOfQuantity(quantity.inputs[0] as Quantity).signal?.ageOf;
      const cycle = spellSpan(quantity.inputs[1].value, this.pool);
      if (part !== undefined) return { words: `${part}'s place in its cycle of ${cycle}`, isSpan: true };
    }
    const risen = this.#risen(quantity);
    if (risen) return { words: `the rise of ${risen.words} since its start`, unit: risen.unit, isScore: risen.isScore };
    const inputs = (quantity.kind === "sum" ? quantity.terms.map(({ of }) => of) : quantity.inputs).map((input) =>
      input.kind === "list" || input.kind === "number" ? undefined : this.meaningOfQuantity(input),
    );
    const told = (input: Argument, at: number) =>
      inputs[at] ? ({ kind: "name", name: inputs[at].words } as const) : input;
    const plain: Quantity =
      quantity.kind === "sum"
        ? { ...quantity, terms: quantity.terms.map((term, at) => ({ ...term, of: told(term.of, at) as Quantity })) }
        : { ...quantity, inputs: quantity.inputs.map(told) };
    const unit = quantity.kind === "call" && SAME_UNIT.has(quantity.name) ? inputs[0]?.unit : undefined;
    return { words: phrase(plain, [], this.pool), unit, isScore: inputs.some((input) => input?.isScore) };
  }

  /** What a quantity is the rise of, if it is some value less the baseline of the same. */
  #risen(quantity: Quantity): Meaning | undefined {
    const [, less] = quantity.kind === "sum" && quantity.terms.length === 2 ? quantity.terms : [];
    const start = less?.weight === -1 ? this.bare(less.of) : undefined;
    return start?.kind === "call" && start.name === "baseline"
      ? this.meaningOfQuantity(start.inputs[0] as Quantity)
      : undefined;
  }

  #score(value: Quantity): Meaning {
    const sensors = [...influencesOn(value, this).keys()];
    return {
      words: `a score of ${list(
        sensors.map((name) => this.meaningOf(name).words),
        MOST_NAMED,
      )}`,
      isScore: true,
    };
  }
}
