/**
 * Drops learned rules that add nothing. A rule goes only if one other rule fires wherever it does, whatever the truths
 * of their tests. That also holds where some tests are unknown, which several rules together could not promise.
 */
import { printFormula } from "../../logic/syntax/print.ts";
import type { Pool, Rule, Tree } from "../../logic/syntax/syntax.ts";

/** The truths, by each test's text, that lead to one leaf. */
type Path = ReadonlyMap<string, boolean>;

interface Paths {
  readonly firing: readonly Path[];
  readonly silent: readonly Path[];
}

/** The pool's status is the same at every frame. Of rules that are alike, the first stays. */
export function withoutRedundant(pool: Pool): Pool {
  const kept = new Map(pool.rules.map((rule) => [rule, pathsOf(rule)]));
  for (const [rule, paths] of [...kept].reverse()) {
    if (!rule.learned || !paths) continue;
    const covered = [...kept].some(([other, otherPaths]) => other !== rule && otherPaths && covers(otherPaths, paths));
    if (covered) kept.delete(rule);
  }
  return { ...pool, rules: [...kept.keys()] };
}

function covers(wider: Paths, narrower: Paths): boolean {
  return narrower.firing.every((firing) => wider.silent.every((silent) => exclusive(firing, silent)));
}

function exclusive(first: Path, second: Path): boolean {
  return [...first].some(([test, truth]) => second.get(test) === !truth);
}

/**
 * A `require` has none: its verdict rests on where it last started afresh. Nor has a tree that asks one thing twice on
 * a path, since it can be unknown where every answer would lead to the same verdict; nor one that stands aside.
 */
function pathsOf(rule: Rule): Paths | undefined {
  if (rule.kind === "require") return undefined;
  const firing: Path[] = [];
  const silent: Path[] = [];
  const walk = (node: Tree<boolean>, path: Path): boolean => {
    if ("leaf" in node) {
      (node.leaf ? firing : silent).push(path);
      return true;
    }
    const test = printFormula(node.test);
    if (path.has(test) || node.unknown) return false;
    return walk(node.yes, new Map(path).set(test, true)) && walk(node.no, new Map(path).set(test, false));
  };
  const tree = rule.kind === "tree" ? rule.tree : { test: rule.formula, yes: { leaf: true }, no: { leaf: false } };
  return walk(tree, new Map()) ? { firing, silent } : undefined;
}
