/** A category is judged by how often it shows a value: one that the history never had, or an event that was rare. */
import type { Signal } from "../../../core/signal.ts";
import { median, sum } from "../../../core/statistics.ts";
import { chained, type Formula } from "../../logic/syntax/syntax.ts";
import type { Unjudged } from "../goal/normal-check.ts";
import { quantity } from "../pool/writing.ts";
import { binomialBound } from "../selection/cost.ts";
import type { Behaviour } from "./behaviour/behaviour.ts";
import { limitOf } from "./behaviour/limits.ts";
import { stretchesOf } from "./behaviour/set-aside.ts";
import type { History } from "./history/history.ts";
import { masked, momentsOf } from "./history/series.ts";
import type { Judgement } from "./rules.ts";

/** The share of the frames that have the usual value. */
const RESTING = 0.8;
/** Each event is a clause of the rule, so a category with more values is only watched for new ones. */
const MOST_EVENTS = 12;
/** More than this are free text. */
const MOST_VALUES = 100;
/** The chance that events which come at random pass their limit in one window. */
const BY_CHANCE = 1e-8;
/** A sound sister machine, or another season, may bring an event this many times as often. */
const RATE_MARGIN = 4;
/** So few bursts may all have been short by chance, which doubles the length allowed for. */
const FEW_BURSTS = 8;
/** A window has room for this many bursts, which is more than come by chance if they are rare. */
const WINDOW_BURSTS = 12;

/** `setAside` is 1 at the frames that are not healthy. */
export function judgeCategories(
  history: History,
  setAside: Uint8Array,
  behaviours: readonly Behaviour[],
): (Judgement | Unjudged)[] {
  const modes = new Set(
    behaviours.flatMap(({ equation: { grouping, terms } }) => [
      grouping?.signal,
      ...terms.flatMap(({ sensors }) => sensors.map(({ signal }) => signal)),
    ]),
  );
  return history.fleet.signals
    .filter(({ categories, context }) => categories && !context)
    .map((signal) => {
      const because = (reason: string) => ({ signal: signal.name, reason });
      if (history.isNet) return because("it is a category");
      if (signal.fixed) return because("it is fixed for each unit");
      if (modes.has(signal)) return because("it is a mode that other signals follow");
      const codes = masked(history.trace([quantity(signal.name)])[0], setAside, 0);
      if (momentsOf(codes).count < Math.max(codes.length / 2, 2 * history.settings.blocks)) {
        return because("it has too few readings");
      }
      const usual = restingValueOf(codes);
      if (usual === undefined) return because("it has no usual value");
      const clauses = clausesOf(history, signal, codes, usual);
      return clauses.length > 0
        ? { signal: signal.name, formula: chained("or", clauses) }
        : because("its other values are too many, or last too long");
    });
}

/** A status or an event code has one that it comes back to. A shift, a batch or a driver has none, and may be anything. */
function restingValueOf(codes: Float32Array): number | undefined {
  const present = codes.filter((code) => code >= 0);
  const usual = median(present);
  const spells = stretchesOf(Uint8Array.from(present, (code) => Number(code === usual)));
  const rests = spells.length > 1 && sum(spells.map(({ from, to }) => to - from)) > RESTING * present.length;
  return rests ? usual : undefined;
}

function clausesOf(history: History, signal: Signal, codes: Float32Array, usual: number): Formula[] {
  const { name, categories = [], holdFrames } = signal;
  const seen = [...new Set(codes)].filter((code) => code >= 0).sort((first, second) => first - second);
  if (seen.length > MOST_VALUES) return [];
  const test = (comparison: "==" | "!=", code: number): Formula => ({
    kind: "category",
    name,
    comparison,
    value: categories[code],
  });
  // The values that were new in the later half show how often a sound machine brings a new one.
  const earlier = new Set(codes.subarray(0, codes.length / 2));
  const unseen = seen.map((code) => test("!=", code));
  const marksOf = (isMarked: (code: number) => boolean) => codes.map((code) => Number(code >= 0 && isMarked(code)));
  const novelties = marksOf((code) => !earlier.has(code));
  // A state that is held may last for any time.
  const events = holdFrames || seen.length > MOST_EVENTS ? [] : seen;
  const occurrences = events.map((event) => marksOf((code) => code === event));
  const departures = marksOf((code) => code !== usual);
  const burst = burstOf(departures, history.baselineFrames);
  return [
    ...tooOften(history, chained("and", unseen), novelties, burst),
    ...events.flatMap((event, at) => tooOften(history, test("==", event), occurrences[at], burst)),
  ];
}

/** How many marks to expect together. Where each comes at random, the variance of their count is its mean. */
function burstOf(marks: Float32Array, frames: number): number {
  const { mean, deviation } = momentsOf(countsOf(marks, frames));
  const size = Math.max(deviation ** 2 / mean, 1);
  return size * (1 + (FEW_BURSTS * size) / Math.max(sum(marks), size));
}

/** `marks` are 1 where the like of `operand` held in the history. Empty if it may hold throughout a window. */
function tooOften(history: History, operand: Formula, marks: Float32Array, burst: number): Formula[] {
  const frames = Math.max(history.baselineFrames, Math.ceil(WINDOW_BURSTS * burst));
  const counts = countsOf(marks, frames);
  // By the rule of three, what was never seen may still come three times in a history of this length.
  const chance = ((RATE_MARGIN * sum(marks)) / burst + 3) / marks.length;
  // The next burst may be twice the largest.
  const least = Math.max(burst * binomialBound(frames, chance, BY_CHANCE), 2 * momentsOf(counts).high) + 1;
  const limit = Math.floor(limitOf(history, counts, 1, 0, least)?.value ?? frames);
  if (limit >= frames) return [];
  return [{ kind: "count", bounds: { from: 0, to: frames - 1 }, operand, comparison: ">", value: limit }];
}

/** Of the marks in the window that ends at each frame. */
function countsOf(marks: Float32Array, frames: number): Float32Array {
  const counts = new Float32Array(marks.length);
  for (let at = 0, count = 0; at < marks.length; at++) {
    count += marks[at] - (at >= frames ? marks[at - frames] : 0);
    counts[at] = count;
  }
  return counts;
}
