/** A decision tree over mined formulas, grown by Gini impurity. It selects among them, and combines them. */
import type { Formula, Tree } from "../../logic/syntax/syntax.ts";
import { type Contrast, weigh } from "./contrast.ts";
import type { Mined } from "./miner.ts";
import { both, not, type Row } from "./timeline.ts";

/** A test must remove this share of the impurity that there is at the root. */
const LEAST_GAIN = 0.05;

export interface Fitted {
  /** True at the leaves of the failure class. */
  readonly tree: Tree<boolean>;
  /** The mean of the two classes' shares of traces that it classifies rightly, so that guessing scores 0.5. */
  readonly accuracy: number;
}

interface Mix {
  readonly failure: number;
  readonly normal: number;
}

export function fitTree(formulas: readonly Mined[], contrast: Contrast, window: number): Fitted {
  const mixOf = (windows: Row): Mix => ({
    failure: weigh(contrast.failure, windows),
    normal: weigh(contrast.normal, windows),
  });
  const everything = contrast.failure.windows.map(() => -1);
  const whole = mixOf(everything);
  const right = { failure: 0, normal: 0 };

  const grow = (reached: Row, mix: Mix): Tree<boolean> => {
    let best: { test: Mined; yes: Mix; no: Mix } | undefined;
    let toBeat = impurity(mix) - LEAST_GAIN * impurity(whole);
    for (const test of formulas) {
      const yes = mixOf(both(reached, test.windows));
      const no = { failure: mix.failure - yes.failure, normal: mix.normal - yes.normal };
      const remaining = impurity(yes) + impurity(no);
      if (remaining < toBeat) [best, toBeat] = [{ test, yes, no }, remaining];
    }
    if (!best) {
      const label = mix.failure > mix.normal ? "failure" : "normal";
      right[label] += mix[label];
      return { leaf: label === "failure" };
    }
    const yes = grow(both(reached, best.test.windows), best.yes);
    const no = grow(both(reached, not(best.test.windows)), best.no);
    return "leaf" in yes && "leaf" in no && yes.leaf === no.leaf ? yes : { test: best.test.formula, yes, no };
  };

  const tree = silentAtFirst(grow(everything, whole), window);
  return { tree, accuracy: (right.failure / whole.failure + right.normal / whole.normal) / 2 };
}

function impurity({ failure, normal }: Mix): number {
  return failure > 0 && normal > 0 ? (failure * normal) / (failure + normal) : 0;
}

/** Every test is false until a whole window has come. A tree that would take that for a failure first asks for one. */
function silentAtFirst(tree: Tree<boolean>, window: number): Tree<boolean> {
  let node = tree;
  while ("no" in node) node = node.no;
  if (!node.leaf || node === tree) return tree;
  const test: Formula = { kind: "window", frames: window, operand: { kind: "constant", value: true } };
  return { test, yes: tree, no: { leaf: false } };
}
