/** Writes the records of windows and requires. */
import { DfaField, Op, RequireState, VECTOR_BYTES, WindowState } from "../../assembly/layout.ts";
import type { Dfa } from "../logic/automata/dfa.ts";
import type { Graph, Node, NodeId } from "./graph.ts";
import { writeOperand } from "./operand.ts";
import type { TableWriter } from "./table-writer.ts";

function automatonStateBytes({ op, count: frames }: Node, { stateCount }: Dfa): number {
  if (op === Op.Require) return RequireState.Possible + stateCount;
  const mapBytes = op === Op.StaggeredWindow ? 0 : 2 * stateCount;
  return WindowState.Body + (op === Op.SmallWindow ? VECTOR_BYTES + frames : 2 * frames + mapBytes);
}

export function writeAutomaton(table: TableWriter, graph: Graph, id: NodeId): void {
  const node = graph.nodes[id];
  const dfa = node.dfa as Dfa;
  const out = table.rail.take(1);
  table.places.set(id, 8 * out);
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
