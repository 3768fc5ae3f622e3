/** Writes the records that compute values. */
import {
  CoordinateField,
  Field,
  LaneField,
  ListField,
  LONG_RING_BYTES,
  LOOKUP_LEAVES,
  LookupField,
  MAX_PLAIN_MEAN_FRAMES,
  Op,
  POINT_BYTES,
  RingState,
  TERM_BYTES,
  VALUE_LANES,
  VALUE_LEAF,
  VECTOR_BYTES,
} from "../../assembly/layout.ts";
import { DEFAULT_HOLD_FRAMES, type Signal } from "../../core/signal.ts";
import type { Graph, Node, NodeId } from "./graph.ts";
import type { Batch } from "./lanes.ts";
import { writeOperand } from "./operand.ts";
import { chunks, padded, type RecordWriter, roundUp, type TableWriter } from "./table-writer.ts";

export function writeReadings(table: TableWriter, signals: readonly Signal[], ids: readonly NodeId[]): void {
  const bytes = roundUp(4 * signals.length, VECTOR_BYTES);
  const out = table.row.take(bytes, VECTOR_BYTES);
  if (signals.some(({ stuckFrames }) => stuckFrames !== undefined)) {
    const tooLong = signals.map(({ stuckFrames }) => (stuckFrames === undefined ? 0 : stuckFrames + 1));
    table.record(Op.Stuck, Field.Body + bytes, out, 2 * bytes).words(Field.Body, ...tooLong);
  }
  const record = table.record(Op.Readings, Field.Body + bytes, out, 2 * bytes);
  for (const [position, { holdFrames, categories }] of signals.entries()) {
    record.words(Field.Body + 4 * position, 1 + (holdFrames ?? (categories ? 0 : DEFAULT_HOLD_FRAMES)));
    table.places.set(ids[position], out + 4 * position);
  }
}

/** Where the values lie side by side, picking them together first if they do not. */
function vectorOf(table: TableWriter, values: readonly NodeId[]): number {
  const places = values.map((id) => table.placeOf(id));
  const adjacent = places.every((place, lane) => place === places[0] + 4 * lane);
  if (adjacent) return places[0];
  const picked = table.picks.get(`${places}`);
  if (picked !== undefined) return picked;
  const out = table.row.take(VECTOR_BYTES);
  table.record(Op.Pick, Field.Body + VECTOR_BYTES, out).words(Field.Body, ...padded(places, VALUE_LANES, places[0]));
  table.picks.set(`${places}`, out);
  return out;
}

function laneStateBytes({ op, count }: Node): number {
  if (op === Op.Increase || op === Op.Average) {
    return RingState.Values + count * VECTOR_BYTES + (count > MAX_PLAIN_MEAN_FRAMES ? LONG_RING_BYTES : 0);
  }
  if (op === Op.Mean && count > 0) return 3 * VECTOR_BYTES;
  return op === Op.Mean || op === Op.Despike ? 2 * VECTOR_BYTES : 0;
}

/** Where a vector of nodes finds its X and its Y. */
function inputsFor(table: TableWriter, nodes: readonly Node[]): number[] {
  const [{ op, values }] = nodes;
  const [x, y] = [0, values.length - 1].map((input) => nodes.map((node) => node.values[input]));
  return [vectorOf(table, x), op === Op.Normalise ? table.placeOf(values[1]) : vectorOf(table, y)];
}

function writeLanes(table: TableWriter, nodes: readonly Node[], [x, y]: readonly number[]): number {
  const [{ op, count, numbers }] = nodes;
  const out = table.row.take(VECTOR_BYTES);
  const size = LaneField.A + Math.max(numbers.length, op === Op.Normalise ? 2 : 3) * VECTOR_BYTES;
  const record = table.record(op, size, out, laneStateBytes(nodes[0])).words(LaneField.X, x, y, count);
  // NaN in the spare lanes fails every test, so whatever they read never sends a record down its slow path.
  for (const parameter of numbers.keys()) {
    const lanes = nodes.map((node) => node.numbers[parameter]);
    record.floats(LaneField.A + parameter * VECTOR_BYTES, padded(lanes, VALUE_LANES, Number.NaN));
  }
  return out;
}

/** All picking comes first, as the module is quickest over records of one op. */
export function writeLaneBatch(table: TableWriter, graph: Graph, batch: Batch): void {
  const vectors = batch.map((ids) => ids.map((id) => graph.nodes[id]));
  const inputs = vectors.map((nodes) => inputsFor(table, nodes));
  for (const [position, ids] of batch.entries()) {
    const out = writeLanes(table, vectors[position], inputs[position]);
    for (const [lane, id] of ids.entries()) table.places.set(id, out + 4 * lane);
  }
}

function listRecord(table: TableWriter, op: Op, out: number, count: number, itemBytes: number): RecordWriter {
  return table.record(op, ListField.Items + count * itemBytes, out).words(ListField.Count, count);
}

function writeSum(table: TableWriter, { op, values, numbers }: Node, out: number): void {
  const [constant, ...weights] = numbers;
  const record = listRecord(table, op, out, values.length, TERM_BYTES).floats(ListField.Constant, [constant]);
  for (const [term, value] of values.entries()) {
    const at = ListField.Items + term * TERM_BYTES;
    record.words(at, table.placeOf(value)).floats(at + 4, [weights[term]]);
  }
}

function writeCurve(table: TableWriter, { values, numbers }: Node, out: number): void {
  const record = listRecord(table, Op.Curve, out, (4 * numbers.length) / POINT_BYTES, POINT_BYTES);
  record.words(ListField.Extra, table.placeOf(values[0])).floats(ListField.Items, numbers);
}

/** Spare lanes repeat the first centre, which wins the tie. */
function writeRegime(table: TableWriter, { values, numbers }: Node, out: number): void {
  const inputs = chunks(numbers, numbers.length / values.length);
  const itemCount = Math.ceil((inputs[0].length - 1) / VALUE_LANES);
  const record = listRecord(table, Op.Regime, out, itemCount, values.length * CoordinateField.Size);
  record.words(ListField.Extra, values.length);
  for (const [input, [factor, ...centres]] of inputs.entries()) {
    for (const [item, lanes] of chunks(centres, VALUE_LANES).entries()) {
      const at = ListField.Items + (item * values.length + input) * CoordinateField.Size;
      record.words(at + CoordinateField.Input, table.placeOf(values[input]));
      record.floats(at + CoordinateField.Factor, [factor, ...padded(lanes, VALUE_LANES, centres[0])]);
    }
  }
}

/** A lookup stores only the leaves that its tests can pick. Spare lookups read the zeros that end the record. */
function writeTrees(table: TableWriter, { values, literals, numbers, lookups = [] }: Node, out: number): void {
  const items = chunks(lookups, VALUE_LANES);
  const leavesAt = ListField.Items + items.length * LookupField.Size;
  const zerosAt = leavesAt + 4 * lookups.flat().length;
  const record = table.record(Op.Trees, zerosAt + 4 * LOOKUP_LEAVES, out);
  record.words(ListField.Count, items.length).floats(ListField.Constant, numbers);
  let next = leavesAt;
  for (const [item, tests] of chunks(literals, VECTOR_BYTES).entries()) {
    const at = ListField.Items + item * LookupField.Size;
    writeOperand(table, record, at + LookupField.Tests, tests);
    for (const [lane, leaves] of padded(items[item], VALUE_LANES, []).entries()) {
      record.words(at + LookupField.Leaves + 4 * lane, next);
      for (const leaf of leaves) {
        if (typeof leaf === "number") record.floats(next, [leaf]);
        else record.words(next, VALUE_LEAF + table.placeOf(values[leaf.value]));
        next += 4;
      }
    }
  }
}

function writeAge(table: TableWriter, out: number): void {
  if (table.partAt === undefined) table.record(Op.Age, Field.Body, out);
  else table.record(Op.PartAge, Field.Body, out).words(Field.State, table.partAt);
}

export function writeScore(table: TableWriter, graph: Graph, id: NodeId): void {
  const node = graph.nodes[id];
  const out = table.row.take(4);
  if (node.op === Op.Age) writeAge(table, out);
  else if (node.op === Op.Curve) writeCurve(table, node, out);
  else if (node.op === Op.Regime) writeRegime(table, node, out);
  else if (node.op === Op.Trees) writeTrees(table, node, out);
  else writeSum(table, node, out);
  table.places.set(id, out);
}
