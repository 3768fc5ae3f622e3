/** Walks a parsed definition for the names that it uses, and refuses what is nested too deep or stands out of place. */
import { quoted } from "../../../core/wording.ts";
import { MAX_NESTING } from "./cursor.ts";
import { refuse } from "./places.ts";
import {
  type Atom,
  type Bands,
  type Caution,
  type Channel,
  type Formula,
  inputsOf,
  isFuture,
  isPast,
  leftRun,
  operandsOf,
  type Quantity,
  type Rule,
  type Tree,
} from "./syntax.ts";

export type Definition = Channel | Bands | Rule | Caution;

/** A place where a signal or channel is named. */
export type Use = Atom | Bands | Extract<Quantity, { kind: "name" }>;

/** Of the operands in runs such as `a || b || c` that lie inside one another. Such a run is one level of nesting. */
export const MAX_CHAIN = 2000;

const OUTSIDE = "it stands only under window[N] or in a require";

const PAST_TWINS: Readonly<Record<string, string>> = {
  next: "previously",
  always: "historically",
  eventually: "once",
  until: "since",
};

/** Each use, in the order of the text, with the number of levels above it. */
export function usesOf(definition: Definition): Map<Use, number> {
  const walk = new Walk(definition);
  if ("cuts" in definition) walk.uses.set(definition, 0);
  else if ("value" in definition) walk.quantity(definition.value, 0);
  else if ("reason" in definition) walk.formula(definition.formula, 0, 0, OUTSIDE);
  else if (definition.kind === "tree") walk.tree(definition.tree, 0, () => undefined);
  else walk.formula(definition.formula, 0, 0, definition.kind === "require" ? undefined : OUTSIDE);
  return walk.uses;
}

export function tooDeep(definition: Definition): never {
  return refuse(definition, `${quoted(definition.name)} is nested more than ${MAX_NESTING} levels deep`);
}

class Walk {
  readonly uses = new Map<Use, number>();

  constructor(private readonly definition: Definition) {}

  quantity(quantity: Quantity, level: number): void {
    if (level > MAX_NESTING) tooDeep(this.definition);
    if (quantity.kind === "name") this.uses.set(quantity, level);
    else if (quantity.kind === "tree") this.tree(quantity.tree, level, (leaf, at) => this.quantity(leaf, at + 1));
    else for (const input of inputsOf(quantity)) this.quantity(input, level + 1);
  }

  tree<Leaf>(tree: Tree<Leaf>, level: number, inLeaf: (leaf: Leaf, level: number) => void): void {
    if ("leaf" in tree) inLeaf(tree.leaf, level);
    else {
      this.formula(tree.test, level + 1, 0, OUTSIDE);
      for (const branch of [tree.yes, tree.unknown, tree.no]) if (branch) this.tree(branch, level + 1, inLeaf);
    }
  }

  /** `barrier` says why a future operator may not stand here, if it may not. */
  formula(formula: Formula, level: number, chained: number, barrier: string | undefined): void {
    const { definition } = this;
    const { kind } = formula;
    if (level > MAX_NESTING) tooDeep(definition);
    if (chained > MAX_CHAIN) refuse(definition, `${quoted(definition.name)} chains more than ${MAX_CHAIN} conditions`);
    if ("name" in formula) this.uses.set(formula, level);
    if (barrier && isFuture(formula)) {
      const twin = kind in PAST_TWINS ? `; to look back, write "${PAST_TWINS[kind]}"` : "";
      refuse(formula, `"${kind}" looks ahead, so ${barrier}${twin}`);
    }
    const isRun = kind === "and" || kind === "or";
    const operands = isRun ? leftRun(formula) : operandsOf(formula);
    const inner = isPast(formula) ? `inside "${kind}" it needs a window[N] of its own` : barrier;
    for (const operand of operands) {
      this.formula(operand, level + 1, chained + (isRun ? operands.length : 0), kind === "window" ? undefined : inner);
    }
  }
}
