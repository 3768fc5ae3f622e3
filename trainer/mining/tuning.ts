/** Refines a formula's bounds and thresholds, and drops the parts that it can do without, by local search. */
import { type Formula, operandsOf, partsOf } from "../logic/syntax.ts";
import { isAllowed, lasting, rewrites } from "./shapes.ts";
import { placeAmong, roundestBetween, type Vocabulary } from "./vocabulary.ts";

export interface Scored {
  readonly formula: Formula;
  readonly score: number;
}

export function byScore(a: Scored, b: Scored): number {
  return b.score - a.score;
}

export type Score = (formula: Formula) => number;

/** From coarse to fine: the share by which a bound moves, and the share of all cuts that a threshold passes. */
const STRIDES = [0.5, 0.2, 0.06, 0.015, 0];
const MAX_STEPS = 60;

/** Climbs for as long as a step gains more than `leastGain`. */
export function tune(start: Formula, score: Score, vocabulary: Vocabulary, leastGain: number): Scored {
  let best: Scored = { formula: start, score: score(start) };
  for (let steps = 0, stride = 0, idle = 0; idle < STRIDES.length && steps < MAX_STEPS; ) {
    const before = best;
    for (const formula of rewrites(before.formula, (part) => neighbours(part, STRIDES[stride], vocabulary))) {
      const value = isAllowed(formula, vocabulary) ? score(formula) : -Infinity;
      if (value > Math.max(best.score, before.score + leastGain)) best = { formula, score: value };
    }
    if (best === before) [stride, idle] = [(stride + 1) % STRIDES.length, idle + 1];
    else [steps, idle] = [steps + 1, 0];
  }
  return best;
}

function neighbours(part: Formula, stride: number, vocabulary: Vocabulary): Formula[] {
  const moved = [-1, 1].flatMap((way) => [
    ...movedCuts(part, way, stride, vocabulary),
    ...movedBounds(part, way, stride),
  ]);
  return stride === 0 ? [...simpler(part), ...moved] : moved;
}

function simpler(part: Formula): Formula[] {
  return part.kind === "count" ? [part.operand, lasting(part.value, part.operand)] : operandsOf(part);
}

function movedCuts(part: Formula, way: number, stride: number, vocabulary: Vocabulary): Formula[] {
  if (part.kind !== "compare" || part.comparison === "==" || part.comparison === "!=") return [];
  const cuts = vocabulary.cuts.get(part.name) ?? [];
  const value = cuts[placeAmong(cuts, part.value) + way * Math.max(1, Math.round(0.4 * stride * cuts.length))];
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
    const value = part.value + way * Math.max(1, Math.round(stride * part.value * 0.5));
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
    const replaced = (by: Formula) => rewrites(whole, (old) => (old === part ? [by] : []))[0];
    const holds = (by: Formula) => isAllowed(replaced(by), vocabulary) && score(replaced(by)) >= least;
    const middle = middleOf(part, holds, vocabulary);
    if (middle && holds(middle)) formula = replaced(middle);
  }
  return formula;
}

function middleOf(part: Formula, holds: (part: Formula) => boolean, vocabulary: Vocabulary): Formula | undefined {
  if (part.kind === "compare" && (part.comparison === ">" || part.comparison === "<=")) {
    const cuts = vocabulary.cuts.get(part.name) ?? [];
    const place = placeAmong(cuts, part.value);
    const [low, high] = extent(place, (at) => at in cuts && holds({ ...part, value: cuts[at] }));
    return low + 1 < high ? { ...part, value: roundestBetween(cuts[low], cuts[high]) } : undefined;
  }
  if (!("bounds" in part) || !part.bounds) return undefined;
  const { from } = part.bounds;
  if (from === part.bounds.to) {
    // A deadline is the longest that an answer was seen to take.
    const after = (frames: number) => ({ ...part, bounds: { from: frames, to: frames } });
    return part.kind === "since" ? after(extent(from, (frames) => frames > 0 && holds(after(frames)))[0]) : undefined;
  }
  const until = (to: number) => ({ ...part, bounds: { from, to } });
  const [low, high] = extent(part.bounds.to, (to) => to > from && holds(until(to)));
  // Where nothing limits it from above, the least bound that serves is the one that the histories show.
  return until(high > 3 * low ? low : Math.floor((low + high) / 2));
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
