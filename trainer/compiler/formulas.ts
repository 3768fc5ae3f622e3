/** Formulas and rules to nodes. */
import { MAX_PAST_FRAMES, MAX_WINDOW_FRAMES, Op, VECTOR_BYTES } from "../../assembly/layout.ts";
import { InputError } from "../../core/input-error.ts";
import { requireDfa, windowDfa } from "../logic/automata/automata.ts";
import type { Dfa } from "../logic/automata/dfa.ts";
import { lookingBack, MOVES_IN_LAPS } from "../logic/automata/looking-back.ts";
import { printFormula } from "../logic/syntax/print.ts";
import {
  type Atom,
  type Bounds,
  type Comparison,
  chainOf,
  type Formula,
  type Rule,
  type Tree,
} from "../logic/syntax/syntax.ts";
import { all, and, any, atLeast, delayed, historically, or, since } from "./gates.ts";
import { FALSE, type Literal, not, TRUE } from "./graph.ts";
import type { Scope } from "./scope.ts";

const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);

/** The greatest f32 below `value`, so that `>=` can be asked as `>`. */
function floatBelow(value: number): number {
  float[0] = value === 0 ? -0 : value;
  floatBits[0] += float[0] > 0 ? -1 : 1;
  return float[0];
}

/** Any comparison, out of the two that are needed. */
function compared(comparison: Comparison, above: () => Literal, notBelow: () => Literal, equal: () => Literal) {
  const ask = { ">": above, "<=": above, ">=": notBelow, "<": notBelow, "==": equal, "!=": equal }[comparison];
  return comparison === "<=" || comparison === "<" || comparison === "!=" ? not(ask()) : ask();
}

function compare(scope: Scope, name: string, comparison: Comparison, value: number): Literal {
  const rounded = Math.fround(value);
  const test = (op: Op, limit: number) => scope.graph.addTruth({ op, values: [scope.named(name)], numbers: [limit] });
  return compared(
    comparison,
    () => test(Op.Above, rounded),
    // No float lies below minus infinity, and every reading is at most infinity.
    () => (rounded === Number.NEGATIVE_INFINITY ? not(test(Op.Above, -rounded)) : test(Op.Above, floatBelow(rounded))),
    () => test(Op.Equal, rounded),
  );
}

function lowerAtom(scope: Scope, atom: Atom): Literal {
  const { name } = atom;
  if (atom.kind === "compare") return compare(scope, name, atom.comparison, atom.value);
  if (atom.kind === "category") {
    const code = scope.pool.signals.find((signal) => signal.name === name)?.categories?.indexOf(atom.value) ?? -1;
    if (code < 0) throw new InputError(`${name} has no category "${atom.value}"`);
    return compare(scope, name, atom.comparison, code);
  }
  const cuts = scope.pool.bands.find((bands) => bands.name === name)?.cuts;
  if (!cuts || atom.band > cuts.length) throw new InputError(`there is no such band as ${printFormula(atom)}`);
  const aboveFloor = atom.band > 0 ? compare(scope, name, ">=", cuts[atom.band - 1]) : TRUE;
  const belowCeiling = atom.band < cuts.length ? compare(scope, name, "<", cuts[atom.band]) : TRUE;
  return and(scope.graph, aboveFloor, belowCeiling);
}

/** `[a,b]` is `[0,b-a]`, delayed by a. */
function spanOf(bounds: Bounds | undefined): { delay: number; frames?: number } {
  if (!bounds) return { delay: 0 };
  if (bounds.to > MAX_PAST_FRAMES) throw new InputError(`a past bound is at most ${MAX_PAST_FRAMES} frames`);
  return { delay: bounds.from, frames: bounds.to - bounds.from };
}

function lowerSince({ graph }: Scope, keep: Literal, start: Literal, bounds?: Bounds): Literal {
  const { delay, frames } = spanOf(bounds);
  const keptSince = delay > 0 && keep !== TRUE ? historically(graph, keep, delay - 1) : TRUE;
  return and(graph, delayed(graph, since(graph, keep, start, frames), delay), keptSince);
}

function lowerCount(scope: Scope, { operand, bounds, comparison, value }: Formula & { kind: "count" }): Literal {
  const { graph } = scope;
  const { delay, frames } = spanOf(bounds);
  const counted = scope.literalOf(operand);
  const span = frames === undefined ? undefined : frames + 1;
  const reaches = (least: number) => atLeast(graph, counted, least, delay, span);
  const above = () => reaches(Math.floor(value) + 1);
  const notBelow = () => reaches(Math.ceil(value));
  const equal = () => (Number.isInteger(value) ? and(graph, notBelow(), not(above())) : FALSE);
  return compared(comparison, above, notBelow, equal);
}

function automaton(scope: Scope, op: Op, dfa: Dfa, formula: Formula, frames = 0): Literal {
  const literals = dfa.inputs.map((input) => scope.literalOf(input));
  return scope.graph.addTruth({ op, dfa, literals, count: frames }, printFormula(formula));
}

/** False until `frames` have come, and unknown while any input was unknown in the last so many. */
function asWindow(scope: Scope, verdict: Literal, inputs: readonly Formula[], frames: number): Literal {
  const { graph } = scope;
  const known = inputs.map((input) => or(graph, scope.literalOf(input), not(scope.literalOf(input))));
  const isFull = historically(graph, all(graph, known), frames - 1);
  return and(graph, isFull, or(graph, verdict, not(isFull)));
}

function lowerWindow(scope: Scope, frames: number, formula: Formula): Literal {
  if (frames > MAX_WINDOW_FRAMES) throw new InputError(`a window is at most ${MAX_WINDOW_FRAMES} frames`);
  const dfa = windowDfa(formula, scope.pool);
  if (dfa.stateCount <= VECTOR_BYTES) return automaton(scope, Op.SmallWindow, dfa, formula, frames);
  const twin = lookingBack(formula, frames, dfa, scope.pool);
  if (twin) return asWindow(scope, scope.literalOf(twin), dfa.inputs, frames);
  const large = MOVES_IN_LAPS * dfa.stateCount < frames ? Op.LargeWindow : Op.StaggeredWindow;
  return automaton(scope, large, dfa, formula, frames);
}

export function lowerFormula(scope: Scope, formula: Formula): Literal {
  const { graph } = scope;
  const lower = (part: Formula) => scope.literalOf(part);
  switch (formula.kind) {
    case "compare":
    case "category":
    case "band":
      return lowerAtom(scope, formula);
    case "constant":
      return formula.value ? TRUE : FALSE;
    case "not":
      return not(lower(formula.operand));
    case "and":
      return all(graph, chainOf(formula).map(lower));
    case "or":
      return any(graph, chainOf(formula).map(lower));
    case "implies":
      return or(graph, not(lower(formula.left)), lower(formula.right));
    case "previously":
      return delayed(graph, lower(formula.operand), 1);
    case "once":
      return lowerSince(scope, TRUE, lower(formula.operand), formula.bounds);
    case "since":
      return lowerSince(scope, lower(formula.left), lower(formula.right), formula.bounds);
    case "historically": {
      const { delay, frames } = spanOf(formula.bounds);
      return delayed(graph, historically(graph, lower(formula.operand), frames), delay);
    }
    case "count":
      return lowerCount(scope, formula);
    case "window":
      return lowerWindow(scope, formula.frames, formula.operand);
    default:
      throw new InputError(`"${formula.kind}" looks into the future, so it must stand under window or require`);
  }
}

/** Only a tree of numbers can tell an unknown truth from the others. */
function isKnown(scope: Scope, test: Formula): Literal {
  const [unknown, known] = [0, 1].map((value) => ({ leaf: { kind: "number", value } }) as const);
  const flag = scope.valueFor({ kind: "tree", tree: { test, yes: known, no: known, unknown } });
  return scope.graph.addTruth({ op: Op.Above, values: [flag], numbers: [0] });
}

/** The third term gives the answer where the test is unknown and both branches agree. */
function lowerVerdicts(scope: Scope, tree: Tree<boolean>): Literal {
  if ("leaf" in tree) return tree.leaf ? TRUE : FALSE;
  const { graph } = scope;
  if (tree.unknown) return and(graph, isKnown(scope, tree.test), lowerVerdicts(scope, { ...tree, unknown: undefined }));
  const test = scope.literalOf(tree.test);
  const yes = lowerVerdicts(scope, tree.yes);
  const no = lowerVerdicts(scope, tree.no);
  if (yes === no) return yes;
  if (yes === TRUE || no === TRUE) return or(graph, yes === TRUE ? test : not(test), yes === TRUE ? no : yes);
  return any(graph, [and(graph, test, yes), and(graph, not(test), no), and(graph, yes, no)]);
}

/** `always p`, where p does not look ahead, fires just where p fails, and needs no automaton. */
function lowerRequire(scope: Scope, formula: Formula): Literal {
  const dfa = requireDfa(formula, scope.pool);
  const { inputs, classOf, classCount, stateCount, next, accepting } = dfa;
  const forgets = next.every((successor, cell) => successor === next[cell - (cell % stateCount)]);
  if (!forgets || inputs.length !== 1 || classCount !== 2) return automaton(scope, Op.Require, dfa, formula);
  const input = scope.literalOf(inputs[0]);
  return accepting[next[classOf[1] * stateCount]] ? input : not(input);
}

export function lowerRule(scope: Scope, rule: Rule): Literal {
  if (rule.kind === "tree") return lowerVerdicts(scope, rule.tree);
  if (rule.kind === "alarm") return scope.literalOf(rule.formula);
  return lowerRequire(scope, rule.formula);
}
