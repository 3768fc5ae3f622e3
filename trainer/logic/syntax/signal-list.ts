/** Gathers a pool's signals and their categories from what it declares and from what it uses. */

import { MAX_SIGNALS } from "../../../assembly/layout.ts";
import type { Signal } from "../../../core/signal.ts";
import { quoted } from "../../../core/wording.ts";
import { doubted, placed, placeOf, refuse, remark } from "./places.ts";
import type { Pool } from "./syntax.ts";
import type { Use } from "./uses.ts";
import { isSlipFor, printName, suggestion } from "./words.ts";

interface Entry {
  readonly signal: Signal;
  readonly categories: Set<string>;
  readonly doubts: string[];
  /** The first use that takes it for a number. */
  asNumber?: Use;
}

function doubt(use: Use, typed: string, kind: "signal" | "category", meant: string): string {
  return remark(use, `${quoted(typed)} is taken as a new ${kind}; did you mean ${quoted(meant)}?`);
}

export class SignalList {
  private readonly entries = new Map<string, Entry>();
  private readonly declared: readonly string[];

  constructor(private readonly pool: Pool) {
    for (const signal of pool.signals) this.enter(signal);
    this.declared = [...pool.signals, ...pool.channels].map(({ name }) => name);
  }

  /** `user` is the name of the channel or rule that the use stands in. */
  add(use: Use, user: string): void {
    const entry = this.entries.get(use.name) ?? this.declare(use, user);
    if ("kind" in use && use.kind === "category") {
      const meant = entry.categories.has(use.value) ? undefined : entry.signal.categories?.find(isSlipFor(use.value));
      if (meant) entry.doubts.push(doubt(use, use.value, "category", meant));
      entry.categories.add(use.value);
    } else if (!("kind" in use && use.kind === "name")) entry.asNumber ??= use;
  }

  finish(): Signal[] {
    return [...this.entries.values()].map(({ signal, categories, doubts, asNumber }) => {
      if (!signal.categories && categories.size === 0) return doubted(signal, doubts);
      if (asNumber) {
        refuse(asNumber, `${quoted(signal.name)} is a category elsewhere, so it is compared with text in quotes`);
      }
      return doubted(placed({ ...signal, categories: [...categories] }, placeOf(signal)), doubts);
    });
  }

  /** Where the columns are known, a name outside them is a slip, which would leave its rule blind for good. */
  private declare(use: Use, user: string): Entry {
    const { name } = use;
    const { columns } = this.pool;
    if (columns && !columns.names.includes(name)) {
      const likely = suggestion(name, [...this.declared, ...columns.names]);
      const remedy = likely || `; if it is a new signal, declare it: signal ${printName(name)}`;
      refuse(use, `there is no signal, channel or column ${quoted(name)}${remedy}`);
    }
    const entry = this.enter(placed({ name }, placeOf(use)));
    const meant = columns ? undefined : this.declared.filter(isSlipFor(name)).find((other) => other !== user);
    if (meant) entry.doubts.push(doubt(use, name, "signal", meant));
    return entry;
  }

  private enter(signal: Signal): Entry {
    if (this.entries.size === MAX_SIGNALS) refuse(signal, `a pool reads at most ${MAX_SIGNALS} signals`);
    const entry = { signal, categories: new Set(signal.categories), doubts: [] };
    this.entries.set(signal.name, entry);
    return entry;
  }
}
