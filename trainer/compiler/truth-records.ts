/** Writes the records that compute truths. */
import {
  AtomField,
  DfaField,
  GateField,
  HistoryField,
  HistoryState,
  Op,
  PLANE_BYTES,
  RequireState,
  VALUE_LANES,
  VECTOR_BYTES,
  WIDE_PLANES,
  WindowState,
} from "../../assembly/layout.ts";
import type { Dfa } from "../logic/dfa.ts";
import { type Graph, isVariable, type Node, type NodeId } from "./graph.ts";
import { windowOf, writeOperand } from "./operand.ts";
import { chunks, roundUp, type Table } from "./table.ts";

/** Thresholds on one value share a vector, since the value is then loaded once. */
export function writeAtomBatch(table: Table, graph: Graph, ids: readonly NodeId[]): void {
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

/** Up to sixteen gates, whose bits go to the two bytes at `out`. */
export function writeGates(table: Table, gates: readonly Node[], out: number, negated: readonly boolean[] = []): void {
  const operands = [GateField.Keep, GateField.First, GateField.Second].map((at, input) => {
    return { at, literals: gates.map((gate) => gate.literals[input]) };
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

/** Gates with constants in the same places go together, since an operand of constants is never scattered. */
export function writeGateBatch(table: Table, graph: Graph, ids: readonly NodeId[]): void {
  const shapeOf = (id: NodeId) =>
    graph.nodes[id].literals.reduce((bits, input) => 2 * bits + Number(isVariable(input)), 0);
  const sorted = ids.toSorted((a, b) => shapeOf(a) - shapeOf(b));
  for (const lanes of chunks(sorted, VECTOR_BYTES)) {
    const out = table.rail.take(2);
    const gates = lanes.map((id) => graph.nodes[id]);
    writeGates(table, gates, out);
    for (const [lane, id] of lanes.entries()) table.places.set(id, 8 * out + lane);
  }
}

function automatonStateBytes({ op, count: frames }: Node, { stateCount }: Dfa): number {
  if (op === Op.Require) return RequireState.Possible + stateCount;
  return WindowState.Copies + (op === Op.SmallWindow ? roundUp(frames, VECTOR_BYTES) : 2 * frames);
}

function writeAutomaton(table: Table, node: Node, dfa: Dfa, out: number): void {
  const { classOf, classCount, stateCount, accepting, next } = dfa;
  const small = node.op === Op.SmallWindow;
  const successorsAt = DfaField.Tables + classOf.length + stateCount;
  const size = successorsAt + classCount * (small ? VECTOR_BYTES : 2 * stateCount);
  const record = table.record(node.op, size, out, automatonStateBytes(node, dfa));
  writeOperand(table, record, DfaField.Inputs, node.literals);
  record.words(DfaField.InputCount, node.literals.length, classCount, stateCount, node.count);
  record.bytes.set(classOf, DfaField.Tables);
  record.bytes.set(accepting, DfaField.Tables + classOf.length);
  for (let cell = 0; cell < next.length; cell++) {
    if (!small) record.bytes.writeUInt16LE(next[cell], successorsAt + 2 * cell);
    else record.bytes[successorsAt + Math.floor(cell / stateCount) * VECTOR_BYTES + (cell % stateCount)] = next[cell];
  }
}

/** A history or an automaton. */
export function writeSingleTruth(table: Table, graph: Graph, id: NodeId): void {
  const node = graph.nodes[id];
  const out = table.rail.take(1);
  if (node.dfa) writeAutomaton(table, node, node.dfa, out);
  else {
    const record = table.record(Op.History, HistoryField.Size, out, HistoryState.Ring + Math.ceil(node.count / 4));
    record.words(HistoryField.Literal, table.literalOf(node.literals[0]), node.count, node.numbers[0]);
  }
  table.places.set(id, 8 * out);
}
