/** A whole pool to a graph. */
import { Op } from "../../assembly/layout.ts";
import { InputError } from "../../core/input-error.ts";
import { placeOf } from "../logic/syntax/places.ts";
import type { Formula, Pool, Quantity } from "../logic/syntax/syntax.ts";
import { lowerQuantity } from "./channels.ts";
import { lowerFormula, lowerRule } from "./formulas.ts";
import { Graph, type Literal, type NodeId } from "./graph.ts";
import type { Scope } from "./scope.ts";

/** Says in which channel or rule a refusal arose. */
function within<Result>(kind: string, part: { name: string }, lower: () => Result): Result {
  try {
    return lower();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${kind} ${part.name}: ${error.reason}`, error.place.line ? error.place : placeOf(part));
  }
}

export class LoweredPool implements Scope {
  readonly graph = new Graph();
  readonly signals: readonly NodeId[];
  readonly channels: readonly NodeId[];
  readonly verdicts: readonly Literal[];
  private readonly values = new Map<string, NodeId>();
  /** Channels not yet begun. One that is neither here nor in `values` is being defined. */
  private readonly waiting: Map<string, Quantity>;
  private readonly literals = new Map<Formula, Literal>();

  constructor(readonly pool: Pool) {
    this.signals = pool.signals.map((_, position) => this.graph.add({ op: Op.Readings, count: position }));
    for (const [position, { name }] of pool.signals.entries()) this.values.set(name, this.signals[position]);
    this.waiting = new Map(pool.channels.map(({ name, value }) => [name, value]));
    this.channels = pool.channels.map((channel) => within("channel", channel, () => this.named(channel.name)));
    this.verdicts = pool.rules.map((rule) => within("rule", rule, () => lowerRule(this, rule)));
  }

  named(name: string): NodeId {
    const definition = this.waiting.get(name);
    if (definition) {
      if (this.values.has(name)) throw new InputError(`${name} is a signal as well`);
      this.waiting.delete(name);
      this.values.set(name, this.valueFor(definition));
    }
    const value = this.values.get(name);
    if (value === undefined) throw new InputError(`${name} is no signal or channel, or is defined by itself`);
    return value;
  }

  valueFor(quantity: Quantity): NodeId {
    return lowerQuantity(this, quantity);
  }

  literalOf(formula: Formula): Literal {
    const literal = this.literals.get(formula) ?? lowerFormula(this, formula);
    this.literals.set(formula, literal);
    return literal;
  }
}
