/** Works out at compile time what can explain each rule, so that a gateway explains an alarm with no parser. */
import { Op } from "../../assembly/layout.ts";
import { type Condition, type Justification, VIOLATED } from "../../host/runtime/description.ts";
import { printFormula } from "../logic/syntax/print.ts";
import {
  chainOf,
  type Formula,
  inputsOf as inputsOfQuantity,
  namesIn,
  opposite,
  partsOf,
  type Quantity,
  type Rule,
  type Tree,
} from "../logic/syntax/syntax.ts";
import type { Stated } from "./clues.ts";
import { inputsOf, isNegated, type Literal, type Node, type NodeId, nodeOf, not } from "./graph.ts";
import type { LoweredPool } from "./lower.ts";

/** Past this, a nested sum is one term: an explanation is for reading. */
const MAX_OPENED_SUMS = 16;

/** The tests on the way down a tree, each with the answer that leads there. */
type Path = readonly (readonly [test: Formula, holds: boolean])[];

/** An answer in a tree, and how much more it adds than the other answer would. */
interface Push {
  /** Ends with that answer. */
  readonly path: Path;
  readonly size: number;
}

/** What a tree gives if each answer is as likely as the other. A leaf that is not a number counts as nothing. */
function meanOf(tree: Tree<Quantity>): number {
  if ("test" in tree) return (meanOf(tree.yes) + meanOf(tree.no)) / 2;
  if (tree.leaf.kind === "tree") return meanOf(tree.leaf.tree);
  return tree.leaf.kind === "number" ? tree.leaf.value : 0;
}

function pushesIn(tree: Tree<Quantity>, weight: number, before: Path = []): Push[] {
  if ("leaf" in tree) return tree.leaf.kind === "tree" ? pushesIn(tree.leaf.tree, weight, before) : [];
  const after = (answer: boolean): Path => [...before, [tree.test, answer]];
  const gain = weight * (meanOf(tree.yes) - meanOf(tree.no));
  const own = gain === 0 ? [] : [{ path: after(gain > 0), size: Math.abs(gain) }];
  return [...own, ...pushesIn(tree.yes, weight, after(true)), ...pushesIn(tree.no, weight, after(false))];
}

/** A rough measure, good enough to order readings by. A regime only says what is usual, so it weighs nothing. */
function weightOfInput({ op, numbers }: Node, position: number): number {
  if (op === Op.Sum || op === Op.Index) return Math.abs(numbers[position + 1]);
  if (op === Op.Mix) return Math.abs(numbers[position]);
  return op === Op.Normalise && position > 0 ? 0 : 1;
}

/** Other functions are taken to rise with their inputs, as smoothing and limiting do. */
function fallsWith({ name, inputs }: Quantity & { kind: "call" }, position: number): boolean {
  const heights = name === "curve" && inputs[2].kind === "list" ? inputs[2].values : [];
  return name === "ratio" ? position === 1 : heights[0] > heights[heights.length - 1];
}

/** Its conditions' literals are the graph's, until the table is laid out. */
export class JustificationFinder {
  /** For each condition. */
  readonly stated: Stated[] = [];
  private readonly found: Condition[] = [];
  private readonly positions = new Map<Literal, number>();
  private readonly channelPositions: Map<string, number>;

  private rule!: Rule;

  constructor(private readonly lowered: LoweredPool) {
    this.channelPositions = new Map(lowered.pool.channels.map(({ name }, position) => [name, position]));
  }

  /**
   * The positions of the signals beneath a node, the weightiest first.
   * Tests inside trees are cited apart, so they can be left out.
   */
  signalsBeneath(root: NodeId, throughTrees: boolean): number[] {
    const { nodes } = this.lowered.graph;
    const inputsAt = (id: NodeId) =>
      nodes[id].op === Op.Trees && !throughTrees ? nodes[id].values : inputsOf(nodes[id]);
    const weights = new Map([[root, 1]]);
    for (const id of weights.keys()) for (const input of inputsAt(id)) weights.set(input, 0);
    const weightAt = (id: NodeId) => weights.get(id) ?? 0;
    const usersFirst = [...weights.keys()].sort((a, b) => b - a);
    for (const id of usersFirst) {
      inputsAt(id).forEach((input, position) => {
        weights.set(input, weightAt(input) + weightAt(id) * weightOfInput(nodes[id], position));
      });
    }
    const signals = usersFirst.filter((id) => id > 0 && nodes[id].op === Op.Readings);
    return signals.sort((a, b) => weightAt(b) - weightAt(a) || a - b).map((id) => nodes[id].count);
  }

  ofRule(rule: Rule, verdict: Literal): Justification {
    this.rule = rule;
    if (rule.kind === "require") return this.add(VIOLATED + printFormula(rule.formula), verdict, rule.formula, false);
    return rule.kind === "tree" ? this.ofTree(rule.tree) : this.ofFormula(rule.formula, true);
  }

  /** Each threshold is linked to the next weaker one on its value. */
  conditions(): Condition[] {
    const { nodes } = this.lowered.graph;
    const thresholds = this.found.flatMap(({ literal }, position) => {
      const { op, values, numbers } = nodes[nodeOf(literal)];
      if (op !== Op.Above) return [];
      const below = isNegated(literal);
      return [{ position, topic: 2 * values[0] + Number(below), strength: below ? -numbers[0] : numbers[0] }];
    });
    thresholds.sort((a, b) => a.topic - b.topic || a.strength - b.strength);
    const conditions = [...this.found];
    for (const [rank, { position, topic }] of thresholds.entries()) {
      const weaker = thresholds[rank - 1];
      if (weaker?.topic === topic) conditions[position] = { ...conditions[position], implies: weaker.position };
    }
    return conditions;
  }

  private add(text: string, literal: Literal, formula: Formula, holds: boolean): number {
    const channels = [...namesIn([formula])].flatMap((name) => this.channelPositions.get(name) ?? []);
    const signals = this.signalsBeneath(nodeOf(literal), false);
    const terms = channels.length === 1 ? this.termsOf(channels[0]) : [];
    this.stated.push({ formula, holds, rule: this.rule });
    return this.found.push({ text, literal, signals, channels, terms }) - 1;
  }

  /** Formulas with one literal are one condition. */
  private cite(text: string, literal: Literal, formula: Formula, holds: boolean): number {
    const position = this.positions.get(literal) ?? this.add(text, literal, formula, holds);
    this.positions.set(literal, position);
    return position;
  }

  private ofTree(tree: Tree<boolean>): Justification {
    if ("leaf" in tree) return [tree.leaf ? "all" : "any"];
    const [holds, fails] = [true, false].map((answer) => this.ofFormula(tree.test, answer));
    return ["fork", holds, this.ofTree(tree.yes), fails, this.ofTree(tree.no)];
  }

  /** Trees are opened one level deep: below that, a condition's readings speak for it. */
  private ofFormula(formula: Formula, holds: boolean, nested = false): Justification {
    const of = (part: Formula, wanted: boolean) => this.ofFormula(part, wanted, nested);
    const joined = (needsAll: boolean, parts: Justification[]): Justification => [needsAll ? "all" : "any", ...parts];
    switch (formula.kind) {
      case "constant":
        return joined(formula.value === holds, []);
      case "not":
        return of(formula.operand, !holds);
      case "and":
      case "or": {
        const parts = chainOf(formula).map((part) => of(part, holds));
        return joined((formula.kind === "and") === holds, parts);
      }
      case "implies":
        return joined(!holds, [of(formula.left, !holds), of(formula.right, holds)]);
      default: {
        const literal = this.lowered.lifeOf(this.rule).literalOf(formula);
        const stated = holds ? formula : opposite(formula);
        const own = this.cite(printFormula(stated), holds ? literal : not(literal), formula, holds);
        const contributions = nested ? [] : this.contributions(stated);
        return contributions.length > 0 ? ["all", own, ["most", ...contributions]] : own;
      }
    }
  }

  /**
   * The answers by which trees push a compared channel toward its threshold, the greatest push first.
   * The answers that merely lead there are not cited: "wear is not yet high" is no reason for an alarm.
   */
  private contributions(formula: Formula): Justification[] {
    const pushes = partsOf(formula).flatMap((part) => {
      if (part.kind !== "compare") return [];
      const toward = part.comparison.startsWith("<") ? -1 : 1;
      const trees = this.treesBeneath({ kind: "name", name: part.name }, toward, new Set());
      return trees.flatMap(({ tree, weight }) => pushesIn(tree, weight));
    });
    pushes.sort((a, b) => b.size - a.size);
    return pushes.map(({ path }) => ["last", ...path.map(([test, holds]) => this.ofFormula(test, holds, true))]);
  }

  /** The channels that a channel adds up, through any nested sums, and through the curve that calibrates it. */
  private termsOf(root: number): Condition["terms"] {
    const { channels } = this.lowered.pool;
    const opened = new Set([root]);
    const termsIn = (of: Quantity, weight: number): Condition["terms"] => {
      if (of.kind === "sum") return of.terms.flatMap((term) => termsIn(term.of, weight * term.weight));
      const channel = of.kind === "name" ? this.channelPositions.get(of.name) : undefined;
      if (channel === undefined) return [];
      if (channels[channel].value.kind !== "sum" || opened.has(channel) || opened.size > MAX_OPENED_SUMS)
        return [{ channel, weight }];
      opened.add(channel);
      return termsIn(channels[channel].value, weight);
    };
    const { value } = channels[root];
    const [sum] = value.kind === "call" && value.name === "curve" ? inputsOfQuantity(value) : [value];
    const weights = new Map<number, number>();
    for (const { channel, weight } of termsIn(sum, 1)) weights.set(channel, (weights.get(channel) ?? 0) + weight);
    return [...weights]
      .map(([channel, weight]) => ({ channel, weight }))
      .filter(({ weight }) => Number.isFinite(weight));
  }

  private treesBeneath(of: Quantity, weight: number, seen: Set<string>): { tree: Tree<Quantity>; weight: number }[] {
    switch (of.kind) {
      case "tree":
        return [{ tree: of.tree, weight }];
      case "sum":
        return of.terms.flatMap((term) => this.treesBeneath(term.of, weight * term.weight, seen));
      case "call":
        return of.inputs.flatMap((input, position) =>
          input.kind === "list" ? [] : this.treesBeneath(input, fallsWith(of, position) ? -weight : weight, seen),
        );
      case "name": {
        const position = this.channelPositions.get(of.name);
        if (position === undefined || seen.has(of.name)) return [];
        return this.treesBeneath(this.lowered.pool.channels[position].value, weight, seen.add(of.name));
      }
      default:
        return [];
    }
  }
}
