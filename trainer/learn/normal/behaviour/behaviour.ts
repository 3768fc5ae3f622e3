/** All that is learned of one signal: its equation, its start-up, its units' offsets and its limits. */

import { type History, MANY } from "../history/history.ts";
import type { Sensor } from "../history/sensors.ts";
import { autocorrelation, masked, momentsOf } from "../history/series.ts";
import type { Design } from "./design.ts";
import { type Envelope, envelopesOf } from "./envelope.ts";
import { chooseForm, type Equation, errorsOf, fitEquation, heldOutErrors } from "./equation.ts";
import { type Limits, limitsOf, roamingOf, smoothed } from "./limits.ts";
import { aboutLives, lessOffsets, livesDiffer, mostOffsetOf } from "./offsets.ts";
import { type Suspect, suspectsIn } from "./set-aside.ts";
import { excusingStarts, type Sides, settledAfter, settlingOf } from "./start-up.ts";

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
  /** Whether the lives differ by an offset. */
  readonly differ: boolean;
}

/** An error that drifts keeps its limits, but the next life may begin anywhere. One that wanders has no level at all. */
type Level = "steady" | "drifts" | "wanders";

/** Undefined if too little is left of the signal to set limits by. */
export function behaviourOf(design: Design, target: Sensor): Behaviour | undefined {
  const { history, excluded } = design;
  const { isNet, settings } = history;
  const fitted = fitSettled(design, target);
  const { equation, errors, settling, differ } = fitted;
  if (fitted.rows.length < settings.blocks) return undefined;
  const slowest = Math.max(settling.low, settling.high);
  const settled = settledAfter(history, settings.startMargin * slowest, errors);
  const level = levelOf(history, history.ordinary(differ ? aboutLives(history, settled) : settled));
  const hasOffset = differ || level !== "steady";
  // An offset is not known until both sides have settled. Limits cover the tail of a start-up, though rules wait longer.
  const starts = hasOffset ? { low: slowest, high: slowest } : settling;
  const judged = excusingStarts(history, hasOffset ? lessOffsets(history, errors, settled) : errors, starts);
  // An offset leaves no level to hold out, and a net must be quiet under the very equation that will run.
  const heldOut = hasOffset || isNet ? judged : excusingStarts(history, heldOutOf(design, fitted), starts);
  const limits = limitsOf(history, heldOut, target, level === "wanders");
  if (!limits) return undefined;
  const readings = masked(settledAfter(history, slowest, target.values), excluded, 0);
  const roaming = level === "steady" ? 0 : roamingOf(history, smoothed(history, settled));
  // Few runs do not show how a sister machine differs. Where a baseline costs little, it may by less than a sudden fault.
  const maySister =
    history.runCount < settings.blocks &&
    limits.isWhite &&
    slowest === 0 &&
    !target.isCounter &&
    !history.vouched.includes(1);
  const mostOffset = hasOffset
    ? mostOffsetOf(history, settled, Math.max(limits.shift, roaming))
    : maySister
      ? limits.shift
      : undefined;
  return {
    equation,
    waits: { low: settings.startMargin * starts.low, high: settings.startMargin * starts.high },
    mostOffset,
    deviation: momentsOf(readings).deviation,
    limits,
    envelopes: hasOffset || isNet || target.isCounter ? [] : envelopesOf(design, equation, limits.headroom),
    // A fault that moves many signals far can bend the equations until it fits them, so the readings count too.
    suspects: isNet ? [] : [judged, readings].flatMap((values) => suspectsIn(history, target, values)),
  };
}

/** Start-up and offsets show in a fit's errors, and bend that fit, so it is made again until they stay the same. */
function fitSettled(design: Design, target: Sensor): Fitted {
  const { history, frames, excluded } = design;
  const present = design.rows.filter((row) => !Number.isNaN(target.values[frames[row]]));
  // Across a few lives, any term can fit their offsets by chance.
  const hasFewLives = history.lifeCount > 1 && history.lifeCount < history.settings.blocks;
  let [wait, byLife] = [0, hasFewLives];
  for (let round = 1; ; round++) {
    const rows = wait > 0 ? present.filter((row) => history.sinceStart[frames[row]] > wait) : present;
    const equation = fitEquation(design, chooseForm(design, target, rows, byLife), rows);
    const errors = masked(errorsOf(design, equation), excluded, 0);
    const differ: boolean = (byLife && !hasFewLives) || livesDiffer(history, errors);
    const settling = settlingOf(design, target, differ ? aboutLives(history, errors) : errors);
    const longest = Math.max(settling.low, settling.high);
    if (round === 3 || (longest <= wait && (byLife || !differ))) return { equation, rows, errors, settling, differ };
    [wait, byLife] = [Math.max(wait, longest), byLife || differ];
  }
}

function levelOf(history: History, errors: Float32Array): Level {
  const { length, isNet, lifeCount, runCount, settings } = history;
  // Neither a few frames nor a few lives that wore out show a level that the next life will keep to.
  if (length < 10 * settings.blocks || (isNet && lifeCount < MANY)) return "wanders";
  const lag = Math.ceil(length / settings.blocks / 2);
  if (autocorrelation(errors, lag) > settings.wandering) return "wanders";
  return runCount < MANY && autocorrelation(smoothed(history, errors), lag) > settings.drifting ? "drifts" : "steady";
}

/** What an operator vouched for must be quiet under the equation that will run, so there its own errors stand. */
function heldOutOf(design: Design, { equation, rows, errors }: Fitted): Float32Array {
  const heldOut = heldOutErrors(design, equation, rows);
  const { vouched } = design.history;
  for (let at = 0; at < heldOut.length; at++) {
    if (vouched[at] || Number.isNaN(heldOut[at] + errors[at])) heldOut[at] = errors[at];
  }
  return heldOut;
}
