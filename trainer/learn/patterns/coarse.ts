/** A long lead is searched in steps of many frames, so that it takes no longer than a short one. */
import type { Life } from "../../data/fleet.ts";
import type { Formula } from "../../logic/syntax/syntax.ts";
import type { Columns } from "./columns.ts";
import { Lanes } from "./lanes.ts";
import { Search } from "./search.ts";
import { type Track, trackOf, valuesOf } from "./tracks.ts";
import { Truths } from "./truths.ts";
import { timeScales, type Vocabulary } from "./vocabulary.ts";

export function coarseSearch(
  lives: readonly Life[],
  columns: Columns,
  vocabulary: Vocabulary,
  lead: number,
  step: number,
): Search {
  const of = (name: string) => {
    const [usual, isCategory] = [vocabulary.terms.get(name)?.usual ?? 0, columns.get(name).kind === "category"];
    return columns.of(name, lives).map((track) => coarsened(valuesOf(track), step, usual, isCategory));
  };
  const shortened = lives.map((life) => ({ ...life, frameCount: Math.ceil(life.frameCount / step) }));
  const coarse = { ...vocabulary, ...timeScales(shortened, lead / step, vocabulary.settings) };
  return new Search(new Truths(new Lanes(shortened), { of, get: (name) => columns.get(name) }), coarse, lead / step);
}

/**
 * One value for each step, counted back from the end: the last that lies farthest from the usual, so that a brief
 * event is not lost. All other categories lie equally far.
 */
function coarsened(values: Float32Array, step: number, usual: number, isCategory: boolean): Track {
  const peaks = new Float32Array(Math.ceil(values.length / step)).fill(Number.NaN);
  for (let at = peaks.length - 1, end = values.length; at >= 0; at--, end -= step) {
    for (let frame = end - 1, farthest = -1; frame >= Math.max(0, end - step); frame--) {
      const distance = Math.min(Math.abs(values[frame] - usual), isCategory ? 1 : Infinity);
      if (distance > farthest) [peaks[at], farthest] = [values[frame], distance];
    }
  }
  return trackOf(peaks);
}

export function inFrames(formula: Formula, step: number, truths: Truths): Formula {
  return step > 1 ? rescaled(formula, step, (operand) => framesPerStep(operand, step, truths)) : formula;
}

export function inSteps(formula: Formula, step: number, truths: Truths): Formula {
  return step > 1 ? rescaled(formula, 1 / step, (operand) => 1 / framesPerStep(operand, step, truths)) : formula;
}

/** The frames that one step of a formula stands for in a count. */
function framesPerStep(formula: Formula, step: number, truths: Truths): number {
  return Math.min(step, Math.round(truths.runOf(formula)) || 1);
}

function rescaled(formula: Formula, scale: number, countScale: (operand: Formula) => number): Formula {
  const scaled = { ...formula };
  if ("operand" in scaled) scaled.operand = rescaled(scaled.operand, scale, countScale);
  if ("left" in scaled)
    [scaled.left, scaled.right] = [scaled.left, scaled.right].map((part) => rescaled(part, scale, countScale));
  if ("bounds" in scaled && scaled.bounds) {
    const { from, to } = scaled.bounds;
    // A lower bound of 1 only says "before".
    scaled.bounds = { from: from > 1 || from === to ? Math.ceil(from * scale) : from, to: Math.ceil(to * scale) };
  }
  if (scaled.kind === "count") scaled.value = Math.ceil(scaled.value * countScale(scaled.operand));
  return scaled;
}
