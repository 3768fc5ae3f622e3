/** Makes a deterministic automaton as small as it can be, in states and in letter classes. */
import { numberOf } from "./diagram.ts";

/** State 0 is the start. */
export interface Transitions {
  /** For each letter, the successor of each state. */
  readonly columns: readonly (readonly number[])[];
  readonly accepting: readonly boolean[];
}

/** A table with one column for each class, and the class of each column of the table that it was made from. */
export interface Merged extends Transitions {
  readonly classOf: readonly number[];
}

/** States are numbered breadth first from the start, and those that it cannot reach are dropped. */
export function minimise(table: Transitions): Merged {
  const wide = mergeLetters(table);
  const blockOf = equivalentStates(wide);
  const numbers = new Map([[blockOf[0], 0]]);
  const members = [0];
  const columns = wide.columns.map((): number[] => []);
  for (const state of members) {
    wide.columns.forEach((column, letter) => {
      const target = numberOf(numbers, blockOf[column[state]]);
      if (target === members.length) members.push(column[state]);
      columns[letter].push(target);
    });
  }
  const narrow = mergeLetters({ columns, accepting: members.map((state) => table.accepting[state]) });
  return { ...narrow, classOf: wide.classOf.map((letter) => narrow.classOf[letter]) };
}

function mergeLetters(table: Transitions): Merged {
  const classes = new Map<string, number>();
  const columns: (readonly number[])[] = [];
  const classOf = table.columns.map((column) => {
    const letterClass = numberOf(classes, column.join());
    columns[letterClass] = column;
    return letterClass;
  });
  return { columns, accepting: table.accepting, classOf };
}

/** For each state, the states that this column leads to it from. */
export function sourcesOf(column: readonly number[]): (number[] | undefined)[] {
  const sources = new Array<number[] | undefined>(column.length);
  column.forEach((target, source) => {
    sources[target] ??= [];
    sources[target].push(source);
  });
  return sources;
}

/** Hopcroft's refinement. A deadline of n frames is a chain of n states, on which simpler methods take n rounds. */
function equivalentStates({ columns, accepting }: Transitions): Int32Array {
  const blockOf = new Int32Array(accepting.length);
  const blocks = [new Set(accepting.keys())];
  const splitters: number[] = [];
  const split = (block: number, marked: readonly number[]) => {
    const states = blocks[block];
    if (marked.length === 0 || marked.length === states.size) return;
    for (const state of marked) states.delete(state);
    // The smaller half becomes the new block: only that one has to be a splitter anew.
    const [smaller, larger] = marked.length <= states.size ? [new Set(marked), states] : [states, new Set(marked)];
    blocks[block] = larger;
    for (const state of smaller) blockOf[state] = blocks.length;
    splitters.push(blocks.push(smaller) - 1);
  };
  split(
    0,
    [...accepting.keys()].filter((state) => accepting[state]),
  );
  const sourcesByLetter = columns.map(sourcesOf);
  for (const splitter of splitters) {
    const targets = [...blocks[splitter]];
    for (const sources of sourcesByLetter) {
      const marked = new Map<number, number[]>();
      for (const source of targets.flatMap((target) => sources[target] ?? [])) {
        const others = marked.get(blockOf[source]);
        if (others) others.push(source);
        else marked.set(blockOf[source], [source]);
      }
      for (const [block, states] of marked) split(block, states);
    }
  }
  return blockOf;
}
