/** How much there is to read in a pool. */
import { printFormula, printQuantity } from "./print.ts";
import { formulasOf, type Pool, partsOf, type Quantity, quantitiesOf, testsOf, treesOf } from "./syntax.ts";

export interface PoolSize {
  /** The distinct formulas that trees and rules test. */
  readonly formulas: number;
  /** In atoms and operators. */
  readonly largestFormula: number;
  /** Over all distinct linear indices. */
  readonly indexTerms: number;
  readonly trees: number;
}

export function measurePool(pool: Pool): PoolSize {
  const quantities = pool.channels.flatMap(({ value }) => quantitiesOf(value));
  const trees = pool.channels.flatMap(treesOf);
  const tested = [...trees.flatMap(testsOf), ...pool.rules.flatMap(formulasOf)];
  const indices = new Map(quantities.flatMap(linearIndex).map((sum) => [printQuantity(sum), sum.terms.length]));
  return {
    formulas: new Set(tested.map(printFormula)).size,
    largestFormula: tested.reduce((largest, formula) => Math.max(largest, partsOf(formula).length), 0),
    indexTerms: [...indices.values()].reduce((total, terms) => total + terms, 0),
    trees: trees.length + pool.rules.filter((rule) => rule.kind === "tree").length,
  };
}

/** The sum in a call of `index`, or any other that weighs several values: it takes as much reading. */
function linearIndex(quantity: Quantity): Extract<Quantity, { kind: "sum" }>[] {
  if (quantity.kind === "call" && quantity.name === "index") {
    return quantity.inputs.filter((input) => input.kind === "sum");
  }
  if (quantity.kind !== "sum") return [];
  const weighed = quantity.terms.filter(({ weight, of }) => Math.abs(weight) !== 1 && of.kind !== "tree");
  return weighed.length > 1 ? [quantity] : [];
}
