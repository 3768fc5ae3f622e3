/** A signal's equation: a few terms and a level, chosen stepwise and fitted by least squares. */
import { gram, solver } from "../../../../core/least-squares.ts";
import { roundedFor } from "../../pool/writing.ts";
import type { Grouping } from "../history/groupings.ts";
import type { Sensor } from "../history/sensors.ts";
import type { Design, Term } from "./design.ts";
import { selectStepwise } from "./stepwise.ts";

/** Levels by group are many numbers to read, so they must halve the error's variance. */
const GROUPING_COST = Math.LN2;

export interface Form {
  readonly target: Sensor;
  readonly terms: readonly Term[];
  readonly grouping?: Grouping;
  /** Each life has a level of its own, which must not bend the weights. */
  readonly byLife: boolean;
}

export interface Equation extends Form {
  readonly weights: readonly number[];
  /** One for each group, or just one. NaN for a group that was not seen. */
  readonly levels: readonly number[];
}

/** The best part of `widest` on these rows. `differ` says that the lives are known to differ in this signal. */
export function chooseForm(design: Design, widest: Form, given: Int32Array, differ: boolean): Form {
  const { target, terms: candidates, byLife } = widest;
  const columns = columnsOf(design, target, candidates);
  const rows = complete(columns, given);
  const costs = [...candidates.map((term) => design.costOf(target, term, differ)), Number.POSITIVE_INFINITY];
  const { mostTerms, blocks } = design.history.settings;
  let best = { form: { target, terms: [], byLife } as Form, loss: Number.POSITIVE_INFINITY };
  if (rows.length < blocks) return best.form;
  for (const grouping of [undefined, ...design.groupings]) {
    const matrix = gram(centred(design, columns, rows, { grouping, byLife }));
    const { chosen, loss } = selectStepwise(matrix, candidates.length, costs, mostTerms - (grouping ? 1 : 0));
    const known = groupsOf(design, rows, grouping).filter((group) => group >= 0).length;
    const charged = loss - Math.log(known) + (grouping ? GROUPING_COST : 0);
    const terms = chosen.map((at) => candidates[at]);
    if (known > rows.length / 4 && charged < best.loss)
      best = { form: { target, terms, grouping, byLife }, loss: charged };
  }
  return best.form;
}

/** Its numbers have only the digits that matter beside its error, and the weightiest term comes first. */
export function fitEquation(design: Design, form: Form, given: Int32Array): Equation {
  const columns = columnsOf(design, form.target, form.terms);
  const rows = complete(columns, given);
  const matrix = gram(centred(design, columns, rows, form));
  const count = form.terms.length;
  const exact = solver(matrix.slice(0, count))(matrix[count]);
  const squares = exact.reduce((left, weight, at) => left - weight * matrix[count][at], matrix[count][count]);
  const error = Math.max(Math.sqrt(Math.max(squares, 0) / rows.length) || 0, form.target.resolution / 4);
  const spreads = form.terms.map((_, at) => Math.sqrt(matrix[at][at] / rows.length));
  const weights = spreads.map((spread, at) => (spread > 0 ? roundedFor(error / spread / 2, exact[at], 2) : 0));
  const rest = remainderOf(columns, weights, rows);
  const levels = meansBy(rest, groupsOf(design, rows, form.grouping), form.grouping?.count ?? 1);
  const order = [...weights.keys()].sort(
    (a, b) => Math.abs(weights[b]) * spreads[b] - Math.abs(weights[a]) * spreads[a],
  );
  return {
    ...form,
    terms: order.map((at) => form.terms[at]),
    weights: order.map((at) => weights[at]),
    levels: Array.from(levels, (level) => roundedFor(error / 2, level, 2)),
  };
}

/** The reading less what the equation expects, at the frames from `from` up to `to`. */
export function errorsOf(design: Design, equation: Equation, from = 0, to = design.history.length): Float32Array {
  const { target, terms, weights, levels, grouping } = equation;
  const errors = new Float64Array(target.values.subarray(from, to));
  for (let at = from; at < to; at++)
    errors[at - from] -= grouping ? (levels[grouping.groups[at]] ?? Number.NaN) : levels[0];
  for (const [position, term] of terms.entries()) {
    const [first, second] = design.factorsOf(term);
    const weight = weights[position];
    for (let at = from; at < to; at++) errors[at - from] -= weight * (second ? first[at] * second[at] : first[at]);
  }
  return new Float32Array(errors);
}

/**
 * Each stretch of time's errors under a fit to the others, since errors on the fitted rows are too small. Lives that
 * `differ` are held out whole, as the next unit will be.
 */
export function heldOutErrors(design: Design, form: Form, rows: Int32Array, differ: boolean): Float32Array {
  const { length, settings, pieces } = design.history;
  const folds = settings.blocks / 4;
  const edge = (fold: number) => {
    if (fold >= folds) return length;
    const row = rows[Math.floor((fold * rows.length) / folds)];
    return differ ? pieces[design.pieces[row]].at : design.frames[row];
  };
  const errors = new Float32Array(length);
  for (let fold = 0, from = 0; fold < folds; from = edge(++fold)) {
    const to = edge(fold + 1);
    const others = rows.filter((row) => design.frames[row] < from || design.frames[row] >= to);
    errors.set(errorsOf(design, fitEquation(design, form, others), from, to), from);
  }
  return errors;
}

/** The last column less the others, weighted. */
function remainderOf(columns: readonly Float32Array[], weights: readonly number[], rows: Int32Array): Float64Array {
  const rest = picked(columns[weights.length], rows);
  for (const [at, weight] of weights.entries()) {
    const column = columns[at];
    for (let row = 0; row < rows.length; row++) rest[row] -= weight * column[rows[row]];
  }
  return rest;
}

function picked(column: Float32Array, rows: Int32Array): Float64Array {
  const values = new Float64Array(rows.length);
  for (let row = 0; row < rows.length; row++) values[row] = column[rows[row]];
  return values;
}

/** The terms, then the target. */
function columnsOf(design: Design, target: Sensor, terms: readonly Term[]): Float32Array[] {
  return [...terms, { sensors: [target] }].map((term) => design.rowsOf(term));
}

function complete(columns: readonly Float32Array[], rows: Int32Array): Int32Array {
  return columns.reduce(
    (kept, column) => (column.includes(Number.NaN) ? kept.filter((row) => !Number.isNaN(column[row])) : kept),
    rows,
  );
}

/** With the means of groups and lives taken out, a plain regression gives the weights (Frisch and Waugh). */
function centred(
  design: Design,
  columns: readonly Float32Array[],
  rows: Int32Array,
  { grouping, byLife }: Pick<Form, "grouping" | "byLife">,
): Float64Array[] {
  const byGroup = [groupsOf(design, rows, grouping), grouping?.count ?? 1] as const;
  const lives = byLife && ([rows.map((row) => design.pieces[row]), design.history.pieces.length] as const);
  return columns.map((column) => {
    const values = picked(column, rows);
    for (const [groups, count] of lives ? [byGroup, lives, byGroup] : [byGroup]) centre(values, groups, count);
    return values;
  });
}

function centre(values: Float64Array, groups: Int32Array, count: number): void {
  const means = meansBy(values, groups, count);
  for (let row = 0; row < values.length; row++) values[row] = groups[row] < 0 ? 0 : values[row] - means[groups[row]];
}

/** -1 where a row's group is not known, or changes within the row. */
function groupsOf({ frames, rowFrames }: Design, rows: Int32Array, grouping?: Grouping): Int32Array {
  if (!grouping) return new Int32Array(rows.length);
  const { groups } = grouping;
  return rows.map((row) => {
    for (let at = frames[row] - rowFrames + 1; at <= frames[row]; at++)
      if (groups[at] !== groups[frames[row]]) return -1;
    return groups[frames[row]];
  });
}

function meansBy(values: Float64Array, groups: Int32Array, count: number): Float64Array {
  const [totals, sizes] = [new Float64Array(count), new Int32Array(count)];
  for (let row = 0; row < values.length; row++) {
    if (groups[row] < 0) continue;
    totals[groups[row]] += values[row];
    sizes[groups[row]]++;
  }
  return totals.map((total, group) => total / sizes[group]);
}
