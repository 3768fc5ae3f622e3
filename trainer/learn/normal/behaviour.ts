/** All that is learned of one signal: its equation, its start-up, its units' offsets and its limits. */
import { deviation, mean } from "../../../core/statistics.ts";
import { roundedFor } from "../pool/writing.ts";
import type { Design } from "./design.ts";
import { type Envelope, envelopesOf } from "./envelope.ts";
import { chooseForm, type Equation, errorsOf, fitEquation, heldOutErrors } from "./equation.ts";
import { type History, MANY } from "./history.ts";
import { type Limits, limitsOf, primingFrames, roamingOf, smoothed } from "./limits.ts";
import type { Sensor } from "./sensors.ts";
import { autocorrelation, masked, momentsOf } from "./series.ts";
import { type Suspect, suspectsIn } from "./set-aside.ts";
import { excusingStarts, type Sides, settlingOf } from "./start-up.ts";

export interface Behaviour {
  readonly equation: Equation;
  /** The frames after a start for which it is not judged on each side. */
  readonly waits: Sides;
  /** If present, a life's first errors are taken as its own offset, up to this size. */
  readonly mostOffset?: number;
  /** Of its readings, once it has settled. */
  readonly deviation: number;
  readonly limits: Limits;
  readonly envelopes: readonly Envelope[];
  readonly suspects: readonly Suspect[];
}

interface Fitted {
  readonly equation: Equation;
  readonly rows: Int32Array;
  readonly errors: Float32Array;
  readonly settling: Sides;
}

/** Undefined if too little is left of the signal to set limits by. */
export function behaviourOf(design: Design, target: Sensor): Behaviour | undefined {
  const { history, excluded } = design;
  const { startMargin, blocks, wandering } = history.settings;
  const { equation, rows, errors, settling } = fitSettled(design, target);
  if (rows.length < blocks) return undefined;
  const longest = startMargin * Math.max(settling.low, settling.high);
  const settled = (values: Float32Array) => after(history, longest, values);
  const offsetsOf = (values: Float32Array) => history.apply("baseline", settled(values), primingFrames(history));
  const lag = Math.ceil(history.length / blocks / 2);
  const own = settled(equation.byLife ? aboutLives(history, errors) : errors);
  // Neither a few lives that wore out nor a few frames show a level that the next life will keep to.
  const wanders =
    history.length < 10 * blocks ||
    (history.isNet && history.lifeCount < MANY) ||
    autocorrelation(own, lag) > wandering;
  // Where noise hides a slow drift the limits still hold, but the next life may begin anywhere along it.
  const drifts = smoothed(history, own);
  const hasOffset =
    equation.byLife || wanders || (history.runCount < MANY && autocorrelation(drifts, lag) > history.settings.drifting);
  const slowest = Math.max(settling.low, settling.high);
  const seen = hasOffset ? { low: slowest, high: slowest } : settling;
  // The limits cover the tail of each start-up, though the rule waits longer.
  const asJudged = (values: Float32Array) => excusingStarts(design, less(values, hasOffset && offsetsOf(values)), seen);
  // What an operator vouched for must be quiet under the equation that will run, and an offset leaves no level to hold out.
  const heldOut = hasOffset ? errors : masked(heldOutErrors(design, equation, rows), excluded, 0);
  for (let at = 0; at < heldOut.length; at++) {
    if (history.vouched[at] || Number.isNaN(heldOut[at])) heldOut[at] = errors[at];
  }
  const limits = limitsOf(history, asJudged(heldOut), target, wanders);
  if (!limits) return undefined;
  const readings = masked(after(history, slowest, target.values), excluded, 0);
  return {
    equation,
    waits: { low: startMargin * seen.low, high: startMargin * seen.high },
    mostOffset: hasOffset
      ? mostOffsetOf(history, settled(errors), Math.max(limits.shift, equation.byLife ? 0 : roamingOf(history, drifts)))
      : undefined,
    deviation: momentsOf(readings).deviation,
    limits,
    envelopes: hasOffset || history.isNet || target.isCounter ? [] : envelopesOf(design, equation, limits.headroom),
    // A fault that moves many signals far can bend the equations until it fits them, so the readings count too.
    suspects: history.isNet
      ? []
      : [asJudged(errors), readings].flatMap((values) => suspectsIn(history, target, values)),
  };
}

/** Start-up and offsets show in a fit's errors, and bend that fit, so it is made again until they stay the same. */
function fitSettled(design: Design, target: Sensor): Fitted {
  const { history, frames, excluded } = design;
  const present = Int32Array.from(frames.keys()).filter((row) => !Number.isNaN(target.values[frames[row]]));
  let [wait, byLife] = [0, false];
  for (let round = 1; ; round++) {
    const rows = present.filter((row) => history.sinceStart[frames[row]] > wait);
    const equation = fitEquation(design, chooseForm(design, target, rows, byLife), rows);
    const errors = masked(errorsOf(design, equation), excluded, 0);
    const centred = aboutLives(history, errors);
    const differ: boolean = byLife || livesDiffer(history, errors, centred);
    const settling = settlingOf(design, target, differ ? centred : errors);
    const longest = Math.max(settling.low, settling.high);
    if (round === 3 || (longest <= wait && differ === byLife)) return { equation, rows, errors, settling };
    [wait, byLife] = [Math.max(wait, longest), differ];
  }
}

/** Whether lives differ by so much more than the error drifts within one that a baseline, with its own noise, gains. */
function livesDiffer(history: History, errors: Float32Array, centred: Float32Array): boolean {
  if (history.lifeCount < 2) return false;
  const between = momentsOf(less(errors, centred)).deviation;
  return between > 1.5 * momentsOf(smoothed(history, centred)).deviation;
}

/** The values, with NaN up to that many frames since a start. */
function after({ sinceStart }: History, frames: number, values: Float32Array): Float32Array {
  return frames > 0 ? values.map((value, at) => (sinceStart[at] > frames ? value : Number.NaN)) : values;
}

function meansOfLives({ pieces }: History, errors: Float32Array): number[] {
  return pieces.map(({ at, length }) => momentsOf(errors.subarray(at, at + length)).mean);
}

function aboutLives(history: History, errors: Float32Array): Float32Array {
  const means = new Float32Array(errors.length);
  for (const [piece, own] of meansOfLives(history, errors).entries()) {
    const { at, length } = history.pieces[piece];
    means.fill(own, at, at + length);
  }
  return less(errors, means);
}

/** Like Student's t, the margin is far wider where few lives show how much they differ. */
function mostOffsetOf(history: History, errors: Float32Array, least: number): number {
  const offsets = meansOfLives(history, errors).filter((offset) => !Number.isNaN(offset));
  const margin = 4 + 20 / Math.max(offsets.length - 1, 1);
  const most = Math.max(Math.abs(mean(offsets)) + margin * deviation(offsets) || 0, ...offsets.map(Math.abs), least);
  return roundedFor(most, most, 2);
}

/** An offset that is missing counts as none. */
function less(values: Float32Array, offsets?: Float32Array | false): Float32Array {
  if (!offsets) return values;
  const result = new Float32Array(values.length);
  for (let at = 0; at < values.length; at++) result[at] = values[at] - (offsets[at] || 0);
  return result;
}
