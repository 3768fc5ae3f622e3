/**
 * A rule as a machine that runs until it first fires, and the searches through several such machines at once.
 * An alarm has one state. Each search allows more than real readings can do, so "no such run" is always true of them.
 */
import { requireDfa } from "../automata/automata.ts";
import { ALWAYS, type Condition, type Diagrams, NEVER } from "../automata/diagram.ts";
import { type Formula, operandsOf, type Rule } from "../syntax/syntax.ts";
import type { Unrolling } from "./unrolling.ts";

/** What a state or move costs, in steps of a diagram. */
const SEARCH_STEP = 10;

export interface State {
  readonly number: number;
  /** The frames at which the rule fires from here. */
  readonly fires: Condition;
  /** Where it goes at other frames. Those that most likely keep it silent for good come first. */
  readonly moves: Move[];
  /** Some readings lead from here to a firing. */
  canFire: boolean;
}

interface Move {
  readonly when: Condition;
  readonly to: State;
}

export interface Behaviour {
  readonly rule: Rule;
  /** Those that some readings reach, the start first. */
  readonly states: readonly State[];
  /** The rule waits for something, so it is met only once it can no longer fire. */
  readonly mustSettle: boolean;
}

export function behaviourOf(rule: Rule, unrolling: Unrolling, lag = 0): Behaviour {
  if (rule.kind === "require") {
    return {
      rule,
      states: requireStates(rule.formula, unrolling, lag),
      mustSettle: isDeadlineOnly(rule.formula, true),
    };
  }
  const fires = rule.kind === "tree" ? unrolling.tree(rule.tree, lag) : unrolling.at(rule.formula, lag);
  const state: State = { number: 0, fires, moves: [], canFire: fires !== NEVER };
  state.moves.push({ when: unrolling.diagrams.not(fires), to: state });
  return { rule, states: [state], mustSettle: false };
}

function requireStates(formula: Formula, unrolling: Unrolling, lag: number): State[] {
  const { diagrams, propositions } = unrolling;
  const dfa = unrolling.automaton(formula, requireDfa);
  diagrams.spend(dfa.next.length * SEARCH_STEP);
  const classes = Array.from({ length: dfa.classCount }, (_, wanted) =>
    unrolling.byClass(dfa, lag, (letterClass) => (letterClass === wanted ? ALWAYS : NEVER)),
  );
  const targetOf = (number: number, letterClass: number) => dfa.next[letterClass * dfa.stateCount + number];
  const leading = (number: number, wanted: (target: number) => unknown) =>
    propositions.joined(
      "or",
      classes.filter((_, letterClass) => wanted(targetOf(number, letterClass))),
    );
  const states = new Map<number, State>();
  const sources = new Map<State, State[]>();
  const stateOf = (number: number): State => {
    let state = states.get(number);
    if (!state) {
      state = { number, fires: leading(number, (target) => dfa.accepting[target]), moves: [], canFire: false };
      states.set(number, state);
      sources.set(state, []);
    }
    return state;
  };
  stateOf(0);
  for (const [number, state] of states) {
    for (const target of new Set(classes.map((_, letterClass) => targetOf(number, letterClass)))) {
      const when = dfa.accepting[target] ? NEVER : leading(number, (other) => other === target);
      if (when === NEVER) continue;
      state.moves.push({ when, to: stateOf(target) });
      sources.get(stateOf(target))?.push(state);
    }
  }
  const endangered = new Set([...states.values()].filter((state) => state.fires !== NEVER));
  for (const state of endangered) {
    state.canFire = true;
    for (const source of sources.get(state) ?? []) endangered.add(source);
  }
  const risk = (from: State, { to }: Move) => (to.canFire ? (to === from ? 1 : 2 + to.number) : 0);
  for (const state of states.values()) state.moves.sort((a, b) => risk(state, a) - risk(state, b));
  return [...states.values()];
}

/** Whether no part of the formula asks for something to go on for ever. `holds` is false under a negation. */
function isDeadlineOnly(formula: Formula, holds: boolean): boolean {
  const { kind } = formula;
  if (kind === "window") return true;
  const endless = holds ? kind === "always" || kind === "release" : kind === "eventually" || kind === "until";
  if (endless && !("bounds" in formula && formula.bounds)) return false;
  const flips = (position: number) => kind === "not" || (kind === "implies" && position === 0);
  return operandsOf(formula).every((operand, position) => isDeadlineOnly(operand, holds !== flips(position)));
}

/**
 * Whether some endless run meets all these rules: a depth-first search for a loop on which none fires. A `hasty` search
 * keeps to the first readings that suit the rules so far. That is much quicker, but only its "yes" can be trusted.
 */
export function canAllHold(diagrams: Diagrams, behaviours: readonly Behaviour[], hasty: boolean): boolean {
  // Rules with one state leave no choice, so a dead end among them is found before any choice is tried.
  const ordered = behaviours.toReversed().sort((a, b) => a.states.length - b.states.length);
  const onPath = new Map<string, boolean>();
  const path: { key: string; successors: Iterator<State[]> }[] = [];
  for (let states: State[] | undefined = ordered.map(({ states }) => states[0]); states || path.length > 0; ) {
    if (states) {
      diagrams.spend(states.length + SEARCH_STEP);
      const key = states.map(({ number }) => number).join();
      if (onPath.get(key) && states.every((state, at) => !(ordered[at].mustSettle && state.canFire))) return true;
      if (!onPath.has(key)) {
        onPath.set(key, true);
        path.push({ key, successors: jointMoves(diagrams, states, hasty) });
      }
    }
    const { key, successors } = path[path.length - 1];
    states = successors.next().value;
    if (!states) {
      onPath.set(key, false);
      path.pop();
    }
  }
  return false;
}

/** Each way in which one frame can leave all the rules silent. */
function* jointMoves(diagrams: Diagrams, states: readonly State[], hasty: boolean): Generator<State[], undefined> {
  const tried = [0];
  const agreed = [ALWAYS];
  const targets: State[] = [];
  while (tried.length > 0) {
    const at = tried.length - 1;
    if (at === states.length) yield [...targets];
    const move = states[at]?.moves[tried[at]++];
    if (!move) {
      tried.pop();
      continue;
    }
    diagrams.spend(1);
    const both = diagrams.and(agreed[at], move.when);
    agreed[at + 1] = hasty ? diagrams.example(both) : both;
    targets[at] = move.to;
    if (agreed[at + 1] !== NEVER) tried.push(0);
  }
}

/** Whether `other` has fired by the frame at which `one` first does. */
export function isCovered(diagrams: Diagrams, one: Behaviour, other: Behaviour): boolean {
  const waiting = [[one.states[0], other.states[0]]];
  const seen = new Set<string>();
  for (let pair = waiting.pop(); pair; pair = waiting.pop()) {
    const [mine, theirs] = pair;
    if (!diagrams.implies(mine.fires, theirs.fires)) return false;
    // The safest moves come first, so the riskiest are on top of the stack and reach a firing soonest.
    for (const move of mine.moves) {
      for (const answer of theirs.moves) {
        diagrams.spend(SEARCH_STEP);
        const key = `${move.to.number} ${answer.to.number}`;
        if (seen.has(key) || diagrams.and(move.when, answer.when) === NEVER) continue;
        seen.add(key);
        waiting.push([move.to, answer.to]);
      }
    }
  }
  return true;
}
