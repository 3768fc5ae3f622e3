/** The channels of a pool that is being written, under names that no signal has. */
import type { Signal } from "../../../../core/signal.ts";
import type { Channel, Comparison, Formula, Quantity } from "../../../logic/syntax/syntax.ts";
import { claimName } from "../../pool/names.ts";

export class Drafts {
  readonly channels: Channel[] = [];
  readonly #names: Set<string>;
  readonly #ruleNames = new Set<string>();

  constructor(signals: readonly Signal[]) {
    this.#names = new Set(signals.map(({ name }) => name));
  }

  /** Gives the name that it got. */
  channel(wanted: string, value: Quantity): string {
    const name = claimName(wanted, this.#names);
    this.channels.push({ name, value });
    return name;
  }

  ruleName(wanted: string): string {
    return claimName(wanted, this.#ruleNames);
  }
}

export function compare(name: string, comparison: Comparison, value: number): Formula {
  return { kind: "compare", name, comparison, value: value + 0 };
}

export function lasting(frames: number, operand: Formula): Formula {
  return { kind: "historically", bounds: { from: 0, to: frames - 1 }, operand };
}
