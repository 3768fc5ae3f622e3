/** Future formulas as minimal automata. Formulas of one shape share their tables, so treat those as read-only. */
import { MAX_DFA_CLASSES, MAX_DFA_INPUTS, MAX_DFA_STATES } from "../../../assembly/layout.ts";
import { InputError } from "../../../core/input-error.ts";
import { printFormula } from "../syntax/print.ts";
import { type Formula, isFuture, operandsOf, type Pool, partsOf } from "../syntax/syntax.ts";
import { FALSE, inBasis } from "./basis.ts";
import type { Dfa } from "./dfa.ts";
import { ALWAYS, type Condition, Diagrams, ifTractable, NEVER, numberOf, TooComplex } from "./diagram.ts";
import { type Merged, minimise, sourcesOf, type Transitions } from "./minimise.ts";
import { explore, type Term, UNBOUNDED } from "./progression.ts";
import { Propositions, type Temporal } from "./propositions.ts";
import { delayedResponse, regrouped } from "./reshape.ts";

/** Accepts the traces that satisfy the formula, which is what stands under `window[W]`. */
export function windowDfa(formula: Formula, pool: Pool, mostStates = MAX_DFA_STATES): Dfa {
  return automaton(formula, pool, "window", satisfying, mostStates);
}

/** Accepts at the frame that completes a bad prefix, and goes on from there as from the start. */
export function requireDfa(formula: Formula, pool: Pool): Dfa {
  const delayed = delayedResponse(formula);
  if (!delayed || !possibleLetters([delayed.wayOut], pool).includes(1)) {
    return automaton(formula, pool, "require", violating);
  }
  const { prompt, delay } = delayed;
  return automaton(prompt, pool, `require after ${delay}`, (table) => violating(table, delay));
}

const MAX_REMEMBERED_SHAPES = 2000;
const shapes = new Map<string, Omit<Dfa, "inputs">>();

const REMEDY = "shorten its bounds, split it, or say it with past operators, whose bounds cost nothing";

/** `purpose` tells one way to `finish` from another. The search may give up on more than `mostStates`. */
function automaton(
  formula: Formula,
  pool: Pool,
  purpose: string,
  finish: (table: Transitions) => Merged,
  mostStates = MAX_DFA_STATES,
): Dfa {
  const asWritten = new Skeleton(formula);
  const { terms, inputs } = asWritten.inputs.length > MAX_DFA_INPUTS ? new Skeleton(regrouped(formula)) : asWritten;
  if (inputs.length > MAX_DFA_INPUTS) {
    const reason = `its future operators join ${inputs.length} different conditions`;
    throw new InputError(`${reason}, and the limit is ${MAX_DFA_INPUTS}; split it`);
  }
  const letters = possibleLetters(inputs, pool);
  const key = JSON.stringify([purpose, terms, letters, mostStates]);
  let shape = shapes.get(key);
  if (!shape) {
    const tooLong = terms.some((term) => term.kind === "until" && term.to > MAX_DFA_STATES && term.to !== UNBOUNDED);
    const table = tooLong ? undefined : ifTractable(() => finish(explore(terms, inputs.length, letters, mostStates)));
    shape = packed(table, inputs.length, letters);
    if (shapes.size === MAX_REMEMBERED_SHAPES) shapes.clear();
    shapes.set(key, shape);
  }
  return { inputs, ...shape };
}

/** A formula taken apart into its inputs, and the future operators and connectives above them. */
class Skeleton {
  readonly terms: Term[] = [];
  readonly inputs: Formula[] = [];
  private readonly termNumbers = new Map<string, number>();
  private readonly inputNumbers = new Map<string, number>();
  private readonly lookingAhead = new Set<Formula>();

  constructor(written: Formula) {
    const formula = inBasis(written);
    for (const part of partsOf(formula).reverse()) {
      const inherits = part.kind !== "window" && operandsOf(part).some((operand) => this.lookingAhead.has(operand));
      if (inherits || isFuture(part)) this.lookingAhead.add(part);
    }
    const whole = this.termOf(formula);
    this.terms.push({ kind: "and", left: whole, right: whole });
  }

  private termOf(formula: Formula): number {
    if (formula.kind === "constant") return formula.value ? this.add({ kind: "true" }) : this.termOf(FALSE);
    if (formula.kind === "not") return this.add({ kind: "not", operand: this.termOf(formula.operand) });
    if (!this.lookingAhead.has(formula)) {
      const bit = numberOf(this.inputNumbers, printFormula(formula));
      this.inputs[bit] ??= formula;
      return this.add({ kind: "input", bit });
    }
    const [left, right] = operandsOf(formula).map((operand) => this.termOf(operand));
    if (formula.kind !== "until") return this.add({ kind: "and", left, right });
    return this.add({
      kind: "until",
      left,
      right,
      from: formula.bounds?.from ?? 0,
      to: formula.bounds?.to ?? UNBOUNDED,
    });
  }

  private add(term: Term): number {
    const number = numberOf(this.termNumbers, JSON.stringify(term));
    this.terms[number] = term;
    return number;
  }
}

const MAX_LETTER_STEPS = 500_000;

/** The combinations of the inputs' truths that some readings give. A temporal part counts as an atom of its own. */
export function possibleLetters(inputs: readonly Formula[], pool: Pool): number[] {
  const diagrams = new Diagrams(MAX_LETTER_STEPS);
  const propositions = new Propositions(diagrams, pool);
  const opaque = (part: Temporal) => diagrams.atMost(propositions.variable(printFormula(part), 0), 0);
  const letters = ifTractable(() => {
    const truths = inputs.map((input) => propositions.condition(input, 0, opaque));
    const extend = (bit: number, letter: number, when: Condition): number[] => {
      if (when === NEVER) return [];
      if (bit < 0) return [letter];
      const without = extend(bit - 1, letter, diagrams.choose(truths[bit], NEVER, when));
      return [...without, ...extend(bit - 1, letter | (1 << bit), diagrams.and(truths[bit], when))];
    };
    return extend(inputs.length - 1, 0, ALWAYS);
  });
  return letters ?? Array.from({ length: 1 << inputs.length }, (_, letter) => letter);
}

/** No verdict rests on the empty trace, so the start accepts if that saves a state. */
function satisfying(table: Transitions): Merged {
  const minimal = minimise(table);
  const { columns, accepting } = minimal;
  const twin = accepting.findIndex((_, state) => state > 0 && columns.every((column) => column[state] === column[0]));
  if (twin < 0 || columns.some((column) => column.includes(0))) return minimal;
  const smaller = minimise({ columns, accepting: accepting.with(0, true) });
  return { ...smaller, classOf: minimal.classOf.map((letterClass) => smaller.classOf[letterClass]) };
}

/** After it fires, it lets `deafFrames` go by: delayed triggers then come from before the fresh start. */
function violating({ columns, accepting }: Transitions, deafFrames = 0): Merged {
  if (deafFrames > MAX_DFA_STATES) throw new TooComplex();
  const hopeful = new Set([...accepting.keys()].filter((state) => accepting[state]));
  const sourcesByLetter = columns.map(sourcesOf);
  for (const state of hopeful) {
    for (const sources of sourcesByLetter) for (const source of sources[state] ?? []) hopeful.add(source);
  }
  const fired = accepting.length;
  const deafStates = Array.from({ length: deafFrames }, (_, frame) => fired + 1 + frame);
  return minimise({
    columns: columns.map((column) => {
      const targets = column.map((target) => (hopeful.has(target) ? target : fired));
      return [...targets, ...deafStates, targets[0]];
    }),
    accepting: [...accepting.map(() => false), true, ...deafStates.map(() => false)],
  });
}

function packed(table: Merged | undefined, inputCount: number, letters: readonly number[]): Omit<Dfa, "inputs"> {
  if (!table || table.accepting.length > MAX_DFA_STATES) {
    throw new InputError(`its automaton grows past the limit of ${MAX_DFA_STATES} states; ${REMEDY}`);
  }
  if (table.columns.length > MAX_DFA_CLASSES) {
    throw new InputError(`its automaton tells more than ${MAX_DFA_CLASSES} kinds of frame apart; split it`);
  }
  // Impossible letters are tried only while inputs are unknown. As the nearest possible one, each adds least doubt.
  const classes = new Map(letters.map((letter, column) => [letter, table.classOf[column]]));
  for (const [letter, letterClass] of classes) {
    for (let bit = 0; bit < inputCount; bit++) {
      if (!classes.has(letter ^ (1 << bit))) classes.set(letter ^ (1 << bit), letterClass);
    }
  }
  return {
    classOf: Uint8Array.from({ length: 1 << inputCount }, (_, letter) => classes.get(letter) as number),
    classCount: table.columns.length,
    stateCount: table.accepting.length,
    next: Uint16Array.from(table.columns.flat()),
    accepting: Uint8Array.from(table.accepting, Number),
  };
}
