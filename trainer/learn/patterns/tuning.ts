/** Refines a formula's bounds and thresholds, and drops the parts that it can do without, by local search. */
import { type Formula, operandsOf, partsOf } from "../../logic/syntax/syntax.ts";
import { isAllowed, isThreshold, lasting, previously, replaced, rewrites, unbroken } from "./shapes.ts";
import { placeAmong, roundestBetween, type Vocabulary } from "./vocabulary.ts";

export interface Scored {
  readonly formula: Formula;
  readonly score: number;
}

export function byScore(a: Scored, b: Scored): number {
  return b.score - a.score;
}

export type Score = (formula: Formula) => number;

/** Best first. */
export function ranked(formulas: readonly Formula[], score: Score): Formula[] {
  const scored = formulas.map((formula) => ({ formula, score: score(formula) }));
  return scored.sort(byScore).map(({ formula }) => formula);
}

/**
 * Takes the best step, for as long as one gains more than `leastGain`. Numbers move first: while they are off, a
 * formula may be worth less than a part of it.
 */
export function tune(start: Formula, score: Score, vocabulary: Vocabulary, leastGain: number): Scored {
  let best: Scored = { formula: start, score: score(start) };
  const stepBy = (change: (part: Formula) => Formula[]) =>
    rewrites(best.formula, change)
      .filter((formula) => isAllowed(formula, vocabulary))
      .map((formula) => ({ formula, score: score(formula) }))
      .sort(byScore)
      .find((next) => next.score > best.score + leastGain);
  for (;;) {
    const next = stepBy((part) => renumbered(part, vocabulary)) ?? stepBy(reworded);
    if (!next) return best;
    best = next;
  }
}

function renumbered(part: Formula, vocabulary: Vocabulary): Formula[] {
  const moved = vocabulary.settings.strides.flatMap((stride) =>
    [-1, 1].flatMap((way) => [...movedCuts(part, way, stride, vocabulary), ...movedBounds(part, way, stride)]),
  );
  // Short bounds and few cuts give the same move for several strides.
  const numbersOf = (move: Formula) =>
    `${"value" in move && move.value} ${"bounds" in move && `${move.bounds?.from} ${move.bounds?.to}`}`;
  return [...new Map(moved.map((move) => [numbersOf(move), move])).values()];
}

/** Shorter ways to say nearly the same; and for `since`, whether this very frame can break it. */
export function reworded(part: Formula): Formula[] {
  if (part.kind === "count") return [part.operand, lasting(part.value, part.operand)];
  if (part.kind === "previously" && part.operand.kind === "since" && part.operand.bounds) {
    const { bounds, left, right } = part.operand;
    return [part.operand, unbroken(bounds.from + 1, bounds.to + 1, left, right)];
  }
  if (part.kind !== "since" || !part.bounds || part.bounds.from === 0) return operandsOf(part);
  const { from, to } = part.bounds;
  return [part.left, part.right, previously(unbroken(from - 1, to - 1, part.left, part.right))];
}

function movedCuts(part: Formula, way: number, stride: number, vocabulary: Vocabulary): Formula[] {
  if (part.kind !== "compare" || !isThreshold(part)) return [];
  const cuts = vocabulary.terms.get(part.name)?.cuts ?? [];
  const value = cuts[placeAmong(cuts, part.value) + way * Math.max(1, Math.round((stride * cuts.length) / 2))];
  return value === undefined ? [] : [{ ...part, value }];
}

function movedBounds(part: Formula, way: number, stride: number): Formula[] {
  if (!("bounds" in part) || !part.bounds) return [];
  const { from, to } = part.bounds;
  const step = way * Math.max(1, Math.round(stride * to));
  const spanning = (from: number, to: number) =>
    from >= 0 && from <= to && to > 0 ? [{ ...part, bounds: { from, to } }] : [];
  if (part.kind === "count") {
    // One more event needs more frames, so the two also move together.
    const value = part.value + way * Math.max(1, Math.round((stride * part.value) / 2));
    const scaled = Math.round((to * (value - 1)) / (part.value - 1));
    const recounted = value < 2 ? [] : [part, ...spanning(0, scaled)].map((span) => ({ ...span, value }));
    return [...spanning(0, to + step), ...recounted];
  }
  if (part.kind === "historically") return spanning(0, to + step);
  if (from === to) return [...spanning(from + step, to + step), ...spanning(from, to + step)];
  return [...spanning(from, to + step), ...spanning(from + step, to)];
}

/**
 * Moves each threshold and upper bound to the middle of the range over which the score is no worse. The histories
 * cannot tell those values apart, and the middle is the safest on lives that they do not hold.
 */
export function centre(start: Formula, score: Score, vocabulary: Vocabulary, slack: number): Formula {
  let formula = start;
  for (const position of partsOf(start).keys()) {
    const [whole, part, least] = [formula, partsOf(formula)[position], score(formula) - slack];
    const holds = (by: Formula) => {
      const moved = replaced(whole, part, by);
      return isAllowed(moved, vocabulary) && score(moved) >= least;
    };
    const middle = middlesOf(part, holds, vocabulary).find(holds);
    if (middle) formula = replaced(whole, part, middle);
  }
  return formula;
}

/** Best first. */
function middlesOf(part: Formula, holds: (part: Formula) => boolean, vocabulary: Vocabulary): Formula[] {
  if (part.kind === "compare" && isThreshold(part)) {
    const cuts = vocabulary.terms.get(part.name)?.cuts ?? [];
    const [low, high] = extent(placeAmong(cuts, part.value), (at) => at in cuts && holds({ ...part, value: cuts[at] }));
    if (cuts.every(Number.isInteger)) return [{ ...part, value: cuts[low] }];
    // A threshold that someone chose is likely to be round, and may lie between two cuts.
    return [8, 2, 0]
      .filter((more) => cuts[low - more] < cuts[high + more])
      .map((more) => ({ ...part, value: roundestBetween(cuts[low - more], cuts[high + more]) }));
  }
  // A flag that is not 0 is 1.
  if (part.kind === "compare")
    return part.comparison === "!=" ? [{ ...part, comparison: "==", value: 1 - part.value }] : [];
  if (!("bounds" in part) || !part.bounds) return [];
  const { from, to } = part.bounds;
  const between = (first: number, last: number) => ({ ...part, bounds: { from: first, to: last } });
  if (part.kind === "since" && from > 1 && holds(between(from, from))) {
    // A deadline is the longest that an answer was seen to take.
    const [least] = extent(from, (frames) => frames > 0 && holds(between(frames, frames)));
    return [between(least, least)];
  }
  if (from === to) return [];
  const [low, high] = extent(to, (frames) => frames > from && holds(between(from, frames)));
  // Where nothing limits it from above, the least bound that serves is the one that the histories show.
  return [between(from, high > 3 * low ? low : Math.floor((low + high) / 2))];
}

/** The ends of the run of whole numbers around `start` that pass, by doubling and then halving the step. */
function extent(start: number, passes: (value: number) => boolean): number[] {
  return [-1, 1].map((way) => {
    let [end, step] = [start, 1];
    for (; passes(end + way * step); step *= 2) end += way * step;
    for (step >>= 1; step > 0; step >>= 1) if (passes(end + way * step)) end += way * step;
    return end;
  });
}
