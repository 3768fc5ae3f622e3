/** All that is learned of one signal: its equation, its start-up, its units' offsets and its limits. */
import { mean } from "../../../../core/statistics.ts";
import type { Unjudged } from "../../goal/normal-check.ts";
import { type History, MANY } from "../history/history.ts";
import type { Sensor } from "../history/sensors.ts";
import { autocorrelation, momentsOf } from "../history/series.ts";
import { type Design, LAGS_TO_FORGET } from "./design.ts";
import { type Envelope, envelopesOf } from "./envelope.ts";
import type { Equation } from "./equation.ts";
import { type Fitted, fitSettled, heldOutOf } from "./fit.ts";
import { type Limits, limitsOf, roamingOf, smoothed } from "./limits.ts";
import { aboutLives, lessOffsets, type Offset, offsetOf, type Reference } from "./offsets.ts";
import { type Suspect, suspectsIn } from "./set-aside.ts";
import { excusingStarts, type Sides, settledAfter } from "./start-up.ts";

/** The error of a flag that is foretold wrongly in one frame of 50. */
const FLAG_ERROR = 0.14;

export interface Behaviour {
  readonly equation: Equation;
  /** The frames after a start for which it is not judged on each side. */
  readonly waits: Sides;
  /** What is taken off the error. */
  readonly offset?: Offset;
  /** Of its readings, once it has settled. */
  readonly deviation: number;
  /** What its error is excused for each whole range by which conditions leave those seen. */
  readonly allowance: number;
  readonly limits: Limits;
  readonly envelopes: readonly Envelope[];
  readonly suspects: readonly Suspect[];
}

/** An error that drifts keeps its limits, but the next life may begin anywhere. One that wanders has no level at all. */
type Level = "steady" | "drifts" | "wanders";

/** Among few lives, a signal may be alike in all by chance. If more than this share differ, so may the rest. */
const TELLING_SHARE = 0.1;

/** For each target, its behaviour or why it cannot be judged. */
export function behavioursOf(design: Design, targets: readonly Sensor[]): (Behaviour | Unjudged)[] {
  const fits = targets.map((target) => fitSettled(design, target));
  const mayDiffer = design.history.hasFewLives && mean(fits.map(({ differ }) => Number(differ))) > TELLING_SHARE;
  return fits.map((fitted) => behaviourOf(design, mayDiffer ? { ...fitted, differ: true } : fitted));
}

function behaviourOf(design: Design, fitted: Fitted): Behaviour | Unjudged {
  const { history } = design;
  const { isNet, settings } = history;
  const { equation, errors, settling, differ } = fitted;
  const { target } = equation;
  const scarce = { signal: target.signal.name, reason: "it has too few readings" };
  if (fitted.rows.length < settings.blocks) return scarce;
  if (isFreeFlag(target, errors)) return { ...scarce, reason: "it is a flag that no other signal foretells" };
  const slowest = Math.max(settling.low, settling.high);
  const settled = settledAfter(history, settings.startMargin * slowest, errors);
  const level = levelOf(history, history.ordinary(differ ? aboutLives(history, settled) : settled));
  const [hasOffset, wanders] = [differ || level !== "steady", level === "wanders"];
  // An offset is not known until both sides have settled. Limits cover the tail of a start-up, though rules wait longer.
  const starts = hasOffset ? { low: slowest, high: slowest } : settling;
  // What has no level is judged by its changes, once the history has shown enough of those.
  const follows = wanders && !isNet && history.length >= settings.enoughFrames;
  const first: Reference = { name: "baseline", frames: history.baselineFrames };
  const reference: Reference = follows ? { name: "smooth", frames: history.slowFrames } : first;
  const asJudged = (values: Float32Array, by: Reference) => {
    const from = settledAfter(history, settings.startMargin * slowest, values);
    return excusingStarts(history, hasOffset ? lessOffsets(history, values, from, by) : values, starts);
  };
  // A net must be quiet under the very equation that will run, and a level that moves cannot be held out.
  const holdsOut = !isNet && level === "steady" && (!differ || history.lifeCount >= MANY);
  const heldOut = asJudged(holdsOut ? heldOutOf(design, fitted) : errors, reference);
  const readings = design.included(settledAfter(history, slowest, target.values));
  const { deviation } = readings === target.values ? target.moments : momentsOf(readings);
  const explained = Math.sqrt(Math.max(deviation ** 2 - momentsOf(settled).deviation ** 2, 0));
  const doubt = design.doubtOf(target);
  const limits = limitsOf(history, heldOut, target, { explained, doubt, differ, wanders: wanders && !follows });
  if (!limits) return scarce;
  const roaming = level === "steady" ? 0 : roamingOf(history, smoothed(history, settled));
  const ofSister = slowest === 0 && maySister(history, target, limits) ? { ...first, most: limits.bound } : undefined;
  const searched = isNet ? [] : [asJudged(errors, first), ...(isLed(equation) ? [] : [readings])];
  return {
    equation,
    waits: waitsOf(history, equation, starts),
    offset: hasOffset ? offsetOf(history, settled, reference, limits, roaming) : ofSister,
    deviation,
    allowance: doubt * settings.widening * deviation,
    limits,
    envelopes: hasOffset ? [] : envelopesOf(design, equation, limits.headroom),
    suspects: searched.flatMap((values) => suspectsIn(history, target, values)),
  };
}

/** Few runs do not show how a sister machine differs. Where a baseline costs little, it may by about a sudden fault. */
function maySister({ runCount, settings, vouched }: History, { isCounter }: Sensor, { isWhite }: Limits): boolean {
  return runCount < settings.blocks && isWhite && !isCounter && !vouched.includes(1);
}

function waitsOf({ settings, lagFrames, longLagFrames }: History, { terms }: Equation, starts: Sides): Sides {
  const least = terms.some((term) => (term.lagFrames ?? 0) > lagFrames) ? LAGS_TO_FORGET * longLagFrames : 0;
  const [low, high] = [starts.low, starts.high].map((frames) => Math.max(settings.startMargin * frames, least));
  return { low, high };
}

/**
 * A fault that moves many signals far can bend the equations until it fits them, so readings are searched for faults
 * too. But not those that a set point or a mode leads, which may rightly be anywhere.
 */
function isLed({ grouping, terms }: Equation): boolean {
  return grouping !== undefined || terms.some(({ sensors }) => sensors.some(({ isJudged }) => !isJudged));
}

/** Either of its values is then normal, for however long. */
function isFreeFlag({ signal: { range }, resolution }: Sensor, errors: Float32Array): boolean {
  return range?.[0] === 0 && range[1] === 1 && resolution === 1 && momentsOf(errors).deviation > FLAG_ERROR;
}

function levelOf(history: History, errors: Float32Array): Level {
  const { length, isNet, lifeCount, runCount, settings } = history;
  // Neither a few frames nor a few lives that wore out show a level that the next life will keep to.
  if (length < 10 * settings.blocks || (isNet && lifeCount < MANY)) return "wanders";
  const lag = Math.ceil(length / settings.blocks / 2);
  if (autocorrelation(errors, lag) > settings.wandering) return "wanders";
  return runCount < MANY && autocorrelation(smoothed(history, errors), lag) > settings.drifting ? "drifts" : "steady";
}
