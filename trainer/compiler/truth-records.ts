/** Writes the records that compute sixteen truths. */
import {
  AtomField,
  COUNTS_BYTES,
  CountField,
  DelayField,
  DelayState,
  GateField,
  Op,
  PLANE_BYTES,
  TapField,
  VALUE_LANES,
  VECTOR_BYTES,
  WIDE_PLANES,
} from "../../assembly/layout.ts";
import { type Graph, isVariable, type Literal, type Node, type NodeId } from "./graph.ts";
import { windowOf, writeOperand } from "./operand.ts";
import { chunks, roundUp, type TableWriter } from "./table-writer.ts";

/** Thresholds on one value share a vector, since the value is then loaded once. */
export function writeAtomBatch(table: TableWriter, graph: Graph, ids: readonly NodeId[]): void {
  const byValue = new Map<NodeId, NodeId[]>();
  for (const id of ids) {
    const [value] = graph.nodes[id].values;
    byValue.get(value)?.push(id) ?? byValue.set(value, [id]);
  }
  const vectors = [...byValue.values()].flatMap((atoms) => chunks(atoms, VALUE_LANES));
  for (const group of chunks(vectors, 4)) {
    const out = table.rail.take(2);
    const record = table.record(graph.nodes[ids[0]].op, AtomField.Size, out);
    for (let position = 0; position < 4; position++) {
      const [value] = graph.nodes[(group[position] ?? group[0])[0]].values;
      record.words(AtomField.Values + 4 * position, table.placeOf(value));
      for (const [lane, id] of (group[position] ?? []).entries()) {
        record.floats(AtomField.Thresholds + position * VECTOR_BYTES + 4 * lane, graph.nodes[id].numbers);
        table.places.set(id, 8 * out + VALUE_LANES * position + lane);
      }
    }
  }
}

function inputsAt(nodes: readonly Node[], position: number): Literal[] {
  return nodes.map(({ literals }) => literals[position]);
}

/** Up to sixteen gates, whose bits go to the two bytes at `out`. */
export function writeGates(
  table: TableWriter,
  gates: readonly Node[],
  out: number,
  negated: readonly boolean[] = [],
): void {
  const operands = [GateField.Keep, GateField.First, GateField.Second].map((at, input) => {
    return { at, literals: inputsAt(gates, input) };
  });
  const wide = gates.some((gate) => gate.op === Op.WideGates);
  const windowed = operands.every(({ literals }) => windowOf(table, literals) >= 0);
  const op = wide ? Op.WideGates : windowed ? Op.Gates : Op.ScatteredGates;
  const planes = wide ? WIDE_PLANES : 1;
  const record = table.record(op, GateField.Initial + planes * PLANE_BYTES, out, planes * PLANE_BYTES);
  for (const { at, literals } of operands) writeOperand(table, record, at, literals);
  const negatedBits = negated.reduce((bits, isSet, lane) => bits | (Number(isSet) << lane), 0);
  record.words(GateField.Plain, negatedBits ^ 0xffff);
  for (const [lane, { numbers }] of gates.entries()) {
    const [reload, decay, primed] = numbers;
    record.bytes[GateField.Decay + lane] = decay;
    for (let plane = 0; plane < planes; plane++) {
      record.bytes[GateField.Reload + plane * PLANE_BYTES + lane] = reload >> (8 * plane);
      record.bytes[GateField.Initial + plane * PLANE_BYTES + lane] = (primed * reload) >> (8 * plane);
    }
  }
}

/** Sixteen at a time, those of one `rank` together. Each lot's bits go to two bytes of the rail. */
function writeLots(
  table: TableWriter,
  graph: Graph,
  ids: readonly NodeId[],
  write: (table: TableWriter, lanes: readonly Node[], out: number) => void,
  rank: (node: Node) => number,
): void {
  const sorted = ids.toSorted((a, b) => rank(graph.nodes[a]) - rank(graph.nodes[b]));
  for (const lot of chunks(sorted, VECTOR_BYTES)) {
    const out = table.rail.take(2);
    const lanes = lot.map((id) => graph.nodes[id]);
    write(table, lanes, out);
    for (const [lane, id] of lot.entries()) table.places.set(id, 8 * out + lane);
  }
}

/** Nodes with constants in the same places go together, since an operand of constants is never scattered. */
function shapeOf({ literals }: Node): number {
  return literals.reduce((bits, input) => 2 * bits + Number(isVariable(input)), 0);
}

/** A record with a scattered operand takes as long as this many that have none. */
const SCATTER_COST = 3;
/** Only this many lots are open at a time, which keeps the search linear. */
const OPEN_LOTS = 128;

/** First fit into lots whose operands all have a window. Undefined if so many are needed that they would be slower. */
function windowedLots(table: TableWriter, { nodes }: Graph, ids: readonly NodeId[]): NodeId[][] | undefined {
  const lots: NodeId[][] = [];
  let open: NodeId[][] = [];
  for (const id of ids) {
    const fits = (lot: readonly NodeId[]) => {
      const gates = [...lot, id].map((each) => nodes[each]);
      return nodes[id].literals.every((_, input) => windowOf(table, inputsAt(gates, input)) >= 0);
    };
    const near = open.find(fits);
    if (near) near.push(id);
    else if (lots.push([id]) > SCATTER_COST * Math.ceil(ids.length / VECTOR_BYTES)) return undefined;
    else open.push(lots[lots.length - 1]);
    open = open.filter(({ length }) => length < VECTOR_BYTES).slice(-OPEN_LOTS);
  }
  return lots;
}

export function writeGateBatch(table: TableWriter, graph: Graph, ids: readonly NodeId[]): void {
  const lots = graph.nodes[ids[0]].op === Op.Gates ? windowedLots(table, graph, ids) : undefined;
  for (const lot of lots ?? [ids]) writeLots(table, graph, lot, writeGates, shapeOf);
}

function writeDelays(table: TableWriter, delays: readonly Node[], out: number): void {
  const lanes = 2 ** Math.ceil(Math.log2(delays.length));
  const masks = new Map<number, number>();
  for (const [lane, { numbers }] of delays.entries()) {
    masks.set(numbers[0], (masks.get(numbers[0]) ?? 0) | (1 << lane) | (1 << (lanes + lane)));
  }
  const longest = Math.max(...masks.keys());
  const stateBytes = DelayState.Ring + roundUp(2 * lanes * longest, 32) / 8;
  const record = table.record(Op.Delays, DelayField.Taps + masks.size * TapField.Size, out, stateBytes);
  writeOperand(table, record, DelayField.Inputs, inputsAt(delays, 0));
  record.words(DelayField.Lanes, lanes, longest, masks.size);
  record.words(DelayField.Taps, ...[...masks].flatMap(([frames, mask]) => [2 * lanes * frames, mask]));
}

export function writeDelayBatch(table: TableWriter, graph: Graph, ids: readonly NodeId[]): void {
  writeLots(table, graph, ids, writeDelays, ({ numbers }) => numbers[0]);
}

function writeCounts(table: TableWriter, counts: readonly Node[], out: number): void {
  const record = table.record(Op.Counts, CountField.Size, out, 2 * COUNTS_BYTES);
  writeOperand(table, record, CountField.Entering, inputsAt(counts, 0));
  writeOperand(table, record, CountField.Leaving, inputsAt(counts, 1));
  record.words(CountField.Least, ...counts.map(({ numbers: [least] }) => least));
  record.words(CountField.Most, ...counts.map(({ numbers: [, most] }) => most));
}

export function writeCountBatch(table: TableWriter, graph: Graph, ids: readonly NodeId[]): void {
  writeLots(table, graph, ids, writeCounts, shapeOf);
}
