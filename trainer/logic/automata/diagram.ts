/**
 * Decision diagrams over integer variables: each node asks `variable <= threshold`. They are ordered and reduced, so
 * equal conditions are the same number, and `x <= 3` implies `x <= 5` with no further axiom. That one fact serves
 * both for readings and for deadlines ("within 3 frames" implies "within 5").
 */

/** A node of one `Diagrams`. */
export type Condition = number;

export const NEVER: Condition = 0;
export const ALWAYS: Condition = 1;

/** The work allowed has run out. What was built before stays valid. */
export class TooComplex extends Error {}

/** The result of `work`, or undefined if it proved too complex. */
export function ifTractable<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof TooComplex) return undefined;
    throw error;
  }
}

/** Nodes and remembered results are both records of four integers. */
const RECORD = 4;
const [VARIABLE, THRESHOLD, YES, NO] = [0, 1, 2, 3];
const AFTER_ALL_VARIABLES = 0x7fffffff;
/** Marks a remembered implication, in the place of a choice's third operand. */
const IMPLIES = -1;
/** Keeps the recursion well inside the call stack. */
const MAX_PATH = 3000;

function hash(a: number, b: number, c: number, d: number): number {
  const mixed =
    Math.imul(a, 0x9e3779b1) + Math.imul(b, 0x85ebca6b) + Math.imul(c, 0xc2b2ae35) + Math.imul(d, 0x27d4eb2f);
  return mixed ^ (mixed >>> 15);
}

export class Diagrams {
  private nodes = new Int32Array(64 * RECORD);
  private count = 2;
  private slots = new Int32Array(128);
  /** Lossy: a result that was overwritten is worked out again. */
  private results = new Int32Array(64 * RECORD);

  /** `steps` is the work left before `TooComplex` is thrown; the owner may set it again at any time. */
  constructor(public steps: number) {
    this.nodes[NEVER * RECORD] = this.nodes[ALWAYS * RECORD] = AFTER_ALL_VARIABLES;
  }

  spend(steps: number): void {
    this.steps -= steps;
    if (this.steps < 0) throw new TooComplex();
  }

  /** Lower variables are asked first. The constants come after all of them. */
  variable(node: Condition): number {
    return this.nodes[node * RECORD + VARIABLE];
  }

  threshold(node: Condition): number {
    return this.nodes[node * RECORD + THRESHOLD];
  }

  yes(node: Condition): Condition {
    return this.nodes[node * RECORD + YES];
  }

  no(node: Condition): Condition {
    return this.nodes[node * RECORD + NO];
  }

  atMost(variable: number, threshold: number): Condition {
    return this.node(variable, threshold, ALWAYS, NEVER);
  }

  not(a: Condition): Condition {
    return this.choose(a, NEVER, ALWAYS);
  }

  and(a: Condition, b: Condition): Condition {
    return this.choose(a, b, NEVER);
  }

  or(a: Condition, b: Condition): Condition {
    return this.choose(a, ALWAYS, b);
  }

  /** If `test` then `yes` else `no`. */
  choose(test: Condition, yes: Condition, no: Condition, depth = 0): Condition {
    if (test === ALWAYS || yes === no) return yes;
    if (test === NEVER) return no;
    if (yes === ALWAYS && no === NEVER) return test;
    const known = this.recall(test, yes, no, depth);
    if (known >= 0) return known;
    const top = this.earlier(test, this.earlier(yes, no));
    const within = this.choose(this.within(test, top), this.within(yes, top), this.within(no, top), depth + 1);
    const beyond = this.choose(this.beyond(test, top), this.beyond(yes, top), this.beyond(no, top), depth + 1);
    return this.remember(test, yes, no, this.node(this.variable(top), this.threshold(top), within, beyond));
  }

  /** Builds nothing, and stops at the first counterexample. */
  implies(a: Condition, b: Condition, depth = 0): boolean {
    if (a === NEVER || b === ALWAYS || a === b) return true;
    if (a === ALWAYS || b === NEVER) return false;
    if (this.recall(a, b, IMPLIES, depth) === ALWAYS) return true;
    const top = this.earlier(a, b);
    const holds =
      this.implies(this.within(a, top), this.within(b, top), depth + 1) &&
      this.implies(this.beyond(a, top), this.beyond(b, top), depth + 1);
    if (holds) this.remember(a, b, IMPLIES, ALWAYS);
    return holds;
  }

  /** One way in which the condition holds, asking few questions. */
  example(condition: Condition): Condition {
    const path: Condition[] = [];
    const leadsYes = (node: Condition) => this.yes(node) !== NEVER && this.no(node) !== ALWAYS;
    let node = condition;
    for (; node > ALWAYS; node = leadsYes(node) ? this.yes(node) : this.no(node)) path.push(node);
    this.spend(path.length);
    return path.reduceRight((rest, step) => {
      const [yes, no] = leadsYes(step) ? [rest, NEVER] : [NEVER, rest];
      return this.node(this.variable(step), this.threshold(step), yes, no);
    }, node);
  }

  /** The one whose question comes first. */
  private earlier(a: Condition, b: Condition): Condition {
    return (this.variable(a) - this.variable(b) || this.threshold(a) - this.threshold(b)) <= 0 ? a : b;
  }

  /** What is left of `node` once the question of `top` is answered yes. That settles every higher threshold too. */
  private within(node: Condition, top: Condition): Condition {
    return this.variable(node) === this.variable(top) ? this.yes(node) : node;
  }

  private beyond(node: Condition, top: Condition): Condition {
    const same = this.variable(node) === this.variable(top) && this.threshold(node) === this.threshold(top);
    return same ? this.no(node) : node;
  }

  private recall(a: Condition, b: Condition, c: number, depth: number): Condition | -1 {
    if (depth > MAX_PATH) throw new TooComplex();
    this.spend(1);
    const { results } = this;
    const at = (hash(a, b, c, 0) * RECORD) & (results.length - 1);
    return results[at] === a && results[at + 1] === b && results[at + 2] === c ? results[at + 3] : -1;
  }

  private remember(a: Condition, b: Condition, c: number, result: Condition): Condition {
    const { results } = this;
    const at = (hash(a, b, c, 0) * RECORD) & (results.length - 1);
    results[at] = a;
    results[at + 1] = b;
    results[at + 2] = c;
    results[at + 3] = result;
    return result;
  }

  private node(variable: number, threshold: number, yes: Condition, no: Condition): Condition {
    if (yes === no || (this.variable(no) === variable && this.yes(no) === yes)) return no;
    if (this.count * RECORD === this.nodes.length) this.grow();
    const slot = this.slotOf(variable, threshold, yes, no);
    if (this.slots[slot] === 0) {
      const at = this.count * RECORD;
      this.nodes[at + VARIABLE] = variable;
      this.nodes[at + THRESHOLD] = threshold;
      this.nodes[at + YES] = yes;
      this.nodes[at + NO] = no;
      this.slots[slot] = this.count++;
    }
    return this.slots[slot];
  }

  /** The slot that holds this node, or the free one where it belongs. */
  private slotOf(variable: number, threshold: number, yes: Condition, no: Condition): number {
    const mask = this.slots.length - 1;
    for (let slot = hash(variable, threshold, yes, no) & mask; ; slot = (slot + 1) & mask) {
      const node = this.slots[slot];
      if (node === 0) return slot;
      const sameQuestion = this.variable(node) === variable && this.threshold(node) === threshold;
      if (sameQuestion && this.yes(node) === yes && this.no(node) === no) return slot;
    }
  }

  private grow(): void {
    const nodes = new Int32Array(this.nodes.length * 2);
    nodes.set(this.nodes);
    this.nodes = nodes;
    this.results = new Int32Array(Math.min(nodes.length, 1 << 20));
    this.slots = new Int32Array(this.slots.length * 2);
    for (let node = 2; node < this.count; node++) {
      this.slots[this.slotOf(this.variable(node), this.threshold(node), this.yes(node), this.no(node))] = node;
    }
  }
}

/** Gives each new key the next number, from 0. */
export function numberOf<Key>(numbers: Map<Key, number>, key: Key): number {
  const number = numbers.get(key) ?? numbers.size;
  numbers.set(key, number);
  return number;
}
