/** A whole pool to a graph. */

import { Op } from "../../assembly/layout.ts";
import { InputError } from "../../core/input-error.ts";
import { channelsOfEstimate } from "../../host/runtime/description.ts";
import { placeOf } from "../logic/syntax/places.ts";
import type { Channel, Formula, Pool, Quantity } from "../logic/syntax/syntax.ts";
import { lowerQuantity } from "./channels.ts";
import { lowerFormula, lowerRule } from "./formulas.ts";
import { any } from "./gates.ts";
import { Graph, type Literal, type NodeId } from "./graph.ts";
import type { Scope } from "./scope.ts";

class Attributed extends InputError {}

/** Says in which channel or rule a refusal arose: the innermost, where one rests on another. */
function within<Result>(kind: string, part: { name: string }, lower: () => Result): Result {
  try {
    return lower();
  } catch (error) {
    if (!(error instanceof InputError) || error instanceof Attributed) throw error;
    throw new Attributed(`${kind} ${part.name}: ${error.reason}`, error.place.line ? error.place : placeOf(part));
  }
}

/** The pool as one life sees it: the whole machine's, or a component's. */
export class LifeScope implements Scope {
  /** The signals, and the channels that this life has asked for. */
  readonly values: Map<string, NodeId>;
  /** Channels not yet begun. One that is neither here nor in `values` is being defined. */
  private readonly waiting: Map<string, Channel>;
  private readonly literals = new Map<Formula, Literal>();

  constructor(
    readonly pool: Pool,
    readonly graph: Graph,
    signals: readonly NodeId[],
  ) {
    this.values = new Map(pool.signals.map(({ name }, position) => [name, signals[position]]));
    this.waiting = new Map(pool.channels.map((channel) => [channel.name, channel]));
    const twin = pool.channels.find(({ name }) => this.values.has(name));
    if (twin) throw new InputError(`channel ${twin.name}: ${twin.name} is a signal as well`);
  }

  named(name: string): NodeId {
    const definition = this.waiting.get(name);
    if (definition) {
      this.waiting.delete(name);
      this.values.set(
        name,
        within("channel", definition, () => this.valueFor(definition.value)),
      );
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

export class LoweredPool {
  readonly graph = new Graph();
  readonly signals: readonly NodeId[];
  readonly verdicts: readonly Literal[];
  readonly cautions: readonly Literal[];
  readonly anyCaution: Literal;
  /** By component. The whole machine's comes first, under no name. */
  readonly lives = new Map<string | undefined, LifeScope>();

  constructor(readonly pool: Pool) {
    const { graph, lives } = this;
    const { components = [], expectations = [], cautions = [] } = pool;
    this.signals = pool.signals.map((_, position) => graph.add({ op: Op.Readings, count: position }));
    const whole = new LifeScope(pool, graph, this.signals);
    lives.set(undefined, whole);
    for (const { name } of components) lives.set(name, new LifeScope(pool, new Graph(graph.nodes, name), this.signals));

    this.verdicts = pool.rules.map((rule) => within("rule", rule, () => lowerRule(this.lifeOf(rule), rule)));
    this.cautions = cautions.map((caution) =>
      within("caution", caution, () => this.lifeOf(caution).literalOf(caution.formula)),
    );
    this.anyCaution = any(graph, this.cautions);
    for (const { name, estimate } of components) {
      for (const channel of channelsOfEstimate(estimate)) this.lifeOf({ component: name }).named(channel);
    }
    const ofMachine = new Set([...channelsOfEstimate(pool.estimate), ...expectations.map(({ channel }) => channel)]);
    for (const { name } of pool.channels)
      if (ofMachine.has(name) || this.copiesOf(name).length === 0) whole.named(name);
  }

  lifeOf({ component }: { component?: string }): LifeScope {
    return this.lives.get(component) as LifeScope;
  }

  /** A channel's node in each life that uses it. */
  copiesOf(channel: string): { component?: string; id: NodeId }[] {
    return [...this.lives].flatMap(([component, { values }]) => {
      const id = values.get(channel);
      return id === undefined ? [] : [{ component, id }];
    });
  }
}
