/** A signal's equation, fitted without its start-ups and its units' offsets, and the errors that it leaves. */
import type { Sensor } from "../history/sensors.ts";
import type { Design } from "./design.ts";
import { chooseForm, complete, type Equation, errorsOf, fitEquation, heldOutErrors } from "./equation.ts";
import { aboutLives, livesDiffer } from "./offsets.ts";
import { type Sides, settlingOf } from "./start-up.ts";

export interface Fitted {
  readonly equation: Equation;
  readonly rows: Int32Array;
  readonly errors: Float32Array;
  readonly settling: Sides;
  /** Whether the lives differ by an offset. */
  readonly differ: boolean;
}

/** Start-up and offsets show in a fit's errors, and bend that fit, so it is made again until they stay the same. */
export function fitSettled(design: Design, target: Sensor): Fitted {
  const { history, frames } = design;
  // Across a few lives, any term can fit their offsets by chance.
  const hasFewLives = history.lifeCount > 1 && history.hasFewLives;
  const terms = design.candidatesFor(target);
  let [wait, differed] = [0, false];
  for (let round = 1; ; round++) {
    const rows = wait > 0 ? design.rows.filter((row) => history.sinceStart[frames[row]] > wait) : design.rows;
    const form = chooseForm(design, { target, terms, byLife: hasFewLives || differed }, rows, differed);
    const equation = fitEquation(design, form, rows);
    const errors = design.included(errorsOf(design, equation));
    const differ: boolean = (differed && !hasFewLives) || livesDiffer(history, errors);
    const settling = settlingOf(design, target, differ ? aboutLives(history, errors) : errors);
    const longest = Math.max(settling.low, settling.high);
    const isBent = differ && !differed && (!form.byLife || form.terms.some(({ sensors }) => sensors.length > 1));
    if (round === 3 || (longest <= wait && !isBent)) {
      return { equation, rows: complete([design.rowsOf({ sensors: [target] })], rows), errors, settling, differ };
    }
    [wait, differed] = [Math.max(wait, longest), differed || differ];
  }
}

/** What an operator vouched for must be quiet under the equation that will run, so there its own errors stand. */
export function heldOutOf(design: Design, { equation, rows, errors, differ }: Fitted): Float32Array {
  const heldOut = heldOutErrors(design, equation, rows, differ);
  const { vouched } = design.history;
  for (let at = 0; at < heldOut.length; at++) {
    if (vouched[at] || Number.isNaN(heldOut[at] + errors[at])) heldOut[at] = errors[at];
  }
  return heldOut;
}
