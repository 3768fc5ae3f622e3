/** A signal's equation: a few terms and a level, chosen stepwise and fitted by least squares. */
import { gram } from "../../../../core/columns.ts";
import { solver } from "../../../../core/least-squares.ts";
import { roundedFor } from "../../pool/writing.ts";
import type { Grouping } from "../history/groupings.ts";
import type { Sensor } from "../history/sensors.ts";
import type { Design, Groups, Term } from "./design.ts";
import { Covariances, selectStepwise } from "./stepwise.ts";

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
  const costs = new Float64Array(candidates.map((term) => design.costOf(target, term, differ)));
  const { mostTerms, blocks } = design.history.settings;
  let best = { form: { target, terms: [], byLife } as Form, loss: Number.POSITIVE_INFINITY };
  if (rows.length < blocks) return best.form;
  for (const grouping of [undefined, ...design.groupings]) {
    const known = countKnown(design.groupsOf(grouping), rows);
    if (known <= rows.length / 4) continue;
    const covariances = new Covariances(gram(centred(design, columns, rows, { grouping, byLife })));
    const { chosen, loss } = selectStepwise(covariances, candidates.length, costs, mostTerms - (grouping ? 1 : 0));
    const charged = loss - Math.log(known) + (grouping ? GROUPING_COST : 0);
    const terms = chosen.map((at) => candidates[at]);
    if (charged < best.loss) best = { form: { target, terms, grouping, byLife }, loss: charged };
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
  const levels = meansBy(design.groupsOf(form.grouping), rows, rest);
  const order = [...weights.keys()].sort(
    (a, b) => Math.abs(weights[b]) * spreads[b] - Math.abs(weights[a]) * spreads[a],
  );
  return {
    ...form,
    terms: order.map((at) => form.terms[at]),
    weights: order.map((at) => weights[at]),
    levels: levels.map((level) => roundedFor(error / 2, level, 2)),
  };
}

/** The reading less what the equation expects, at the frames from `from` up to `to`. */
export function errorsOf(design: Design, equation: Equation, from = 0, to = design.history.length): Float32Array {
  const { target, terms, weights, levels, grouping } = equation;
  const errors = new Float64Array(target.values.subarray(from, to));
  if (grouping) takeOffLevels(errors, levels, grouping.groups.subarray(from, to));
  for (const [position, term] of terms.entries()) {
    const [first, second] = design.factorsOf(term);
    takeOffTerm(errors, weights[position], first.subarray(from, to), second?.subarray(from, to));
  }
  return lessLevel(errors, grouping ? 0 : levels[0]);
}

function takeOffLevels(errors: Float64Array, levels: readonly number[], groups: Float32Array): void {
  for (let at = 0; at < errors.length; at++) errors[at] -= groups[at] >= 0 ? levels[groups[at] | 0] : Number.NaN;
}

function takeOffTerm(errors: Float64Array, weight: number, first: Float32Array, second?: Float32Array): void {
  for (let at = 0; at < errors.length; at++) errors[at] -= weight * (second ? first[at] * second[at] : first[at]);
}

function lessLevel(errors: Float64Array, level: number): Float32Array {
  const rest = new Float32Array(errors.length);
  for (let at = 0; at < errors.length; at++) rest[at] = errors[at] - level;
  return rest;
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
    return differ ? pieces[design.lives.ofRow[row]].at : design.frames[row];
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

/** The rows at which no column is missing. */
export function complete(columns: readonly Float32Array[], rows: Int32Array): Int32Array {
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
  const byGroup = design.groupsOf(grouping);
  const turns = byLife ? (grouping ? [byGroup, design.lives, byGroup] : [design.lives]) : [byGroup];
  return columns.map((column) => {
    const values = picked(column, rows);
    for (const groups of turns) centre(groups, rows, values);
    return values;
  });
}

/** `values` are those at the `rows`. */
function centre(groups: Groups, rows: Int32Array, values: Float64Array): void {
  const means = meansBy(groups, rows, values);
  const { ofRow } = groups;
  for (let at = 0; at < rows.length; at++) {
    const group = ofRow[rows[at]];
    values[at] = group < 0 ? 0 : values[at] - means[group];
  }
}

function meansBy({ count, ofRow }: Groups, rows: Int32Array, values: Float64Array): number[] {
  const totals = new Array<number>(count).fill(0);
  const sizes = new Array<number>(count).fill(0);
  for (let at = 0; at < rows.length; at++) {
    const group = ofRow[rows[at]];
    if (group < 0) continue;
    totals[group] += values[at];
    sizes[group]++;
  }
  return totals.map((total, group) => total / sizes[group]);
}

function countKnown({ ofRow }: Groups, rows: Int32Array): number {
  let known = 0;
  for (let at = 0; at < rows.length; at++) if (ofRow[rows[at]] >= 0) known++;
  return known;
}
