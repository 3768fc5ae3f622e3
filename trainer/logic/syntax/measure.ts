/** How much there is to read in a pool. */
import { channelsOfEstimate, PARTS, type Part } from "../../../host/runtime/description.ts";
import { printFormula, printQuantity } from "./print.ts";
import {
  channelsBeneath,
  formulasOf,
  namesIn,
  type Pool,
  partsOf,
  type Quantity,
  quantitiesOf,
  testsOf,
  treesOf,
} from "./syntax.ts";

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

/** The size of each kind of learning in the pool: its rules, and the channels that they and their estimates rest on. */
export function measureParts(pool: Pool): Partial<Record<Part, Omit<PoolSize, "trees">>> {
  const sizes = PARTS.flatMap((part) => {
    const rules = pool.rules.filter((rule) => rule.part === part);
    if (rules.length === 0) return [];
    const owners = new Set(part === "wear" ? rules.map(({ component }) => component) : []);
    const estimates = [{ name: undefined, estimate: pool.estimate }, ...(pool.components ?? [])]
      .filter(({ name }) => owners.has(name))
      .flatMap(({ estimate }) => channelsOfEstimate(estimate));
    const channels = channelsBeneath(pool, [...namesIn(rules.flatMap(formulasOf)), ...estimates]);
    const { formulas, largestFormula, indexTerms } = measurePool({ ...pool, rules, channels });
    return [[part, { formulas, largestFormula, indexTerms }]];
  });
  return Object.fromEntries(sizes);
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
