/** Lays a lowered pool out as a table, ending with the gates that put the rules' verdicts in order. */
import { MAX_RAIL_BYTES, MAX_ROW_BYTES, MAX_STATE_BYTES, Op, VECTOR_BYTES } from "../../assembly/layout.ts";
import { InputError } from "../../core/input-error.ts";
import { writeAutomaton } from "./automaton-records.ts";
import { isGate, wire } from "./gates.ts";
import { type Graph, inputsOf, isNegated, type Literal, type NodeId, nodeOf } from "./graph.ts";
import type { LoweredPool } from "./lower.ts";
import { schedule } from "./schedule.ts";
import { chunks, Table } from "./table.ts";
import { writeAtomBatch, writeCountBatch, writeDelayBatch, writeGateBatch, writeGates } from "./truth-records.ts";
import { writeLaneBatch, writeReadings, writeScore } from "./value-records.ts";

export interface Assembled {
  readonly table: Table;
  readonly verdictsAt: number;
  /** Where a literal that was asked for can be read, as the table writes it. */
  literalOf(literal: Literal): number;
}

export function refusePast(limit: number, size: number, what: string): void {
  if (size > limit) throw new InputError(`the pool needs ${size} ${what}, and the limit is ${limit}`);
}

function writeBatch(table: Table, graph: Graph, ids: readonly NodeId[]): void {
  const node = graph.nodes[ids[0]];
  if (node.op <= Op.Otherwise) writeLaneBatch(table, graph, ids);
  else if (node.op <= Op.Trees) for (const id of ids) writeScore(table, graph, id);
  else if (node.op <= Op.Equal) writeAtomBatch(table, graph, ids);
  else if (isGate(node)) writeGateBatch(table, graph, ids);
  else if (node.op === Op.Delays) writeDelayBatch(table, graph, ids);
  else if (node.op === Op.Counts) writeCountBatch(table, graph, ids);
  else for (const id of ids) writeAutomaton(table, graph, id);
  refusePast(MAX_RAIL_BYTES, table.rail.size, "bytes of truths");
}

/** `cited` are literals that explanations read, beside those that the verdicts need. */
export function assemble(lowered: LoweredPool, cited: readonly Literal[]): Assembled {
  const { graph, verdicts } = lowered;
  // A rule that ends in a gate has that gate in its own lane; any other is wired there.
  const outputs = verdicts.map((verdict) => {
    const node = graph.nodes[nodeOf(verdict)];
    return isGate(node) ? { gate: node, negated: isNegated(verdict) } : { gate: wire(verdict), negated: false };
  });
  const ruleOf = new Map(verdicts.map((verdict, rule) => [nodeOf(verdict), rule]));
  const batches = schedule(graph, [
    ...lowered.channels,
    ...outputs.flatMap(({ gate }) => inputsOf(gate)),
    ...cited.map(nodeOf).filter((id) => !ruleOf.has(id)),
  ]);

  const layOut = (railBytes: number) => {
    const table = new Table(railBytes);
    writeReadings(table, lowered.pool.signals, lowered.signals);
    for (const batch of batches) writeBatch(table, graph, batch);
    const verdictsAt = table.rail.take(4 * Math.ceil(verdicts.length / 32), 4);
    for (const [position, lanes] of chunks(outputs, VECTOR_BYTES).entries()) {
      const gates = lanes.map(({ gate }) => gate);
      const negations = lanes.map(({ negated }) => negated);
      writeGates(table, gates, verdictsAt + 2 * position, negations);
    }
    // A vector that starts at the last value reads past it.
    table.row.take(VECTOR_BYTES - 4, 4);
    return { table, verdictsAt };
  };
  // The first pass finds the rails' size, which moves every value.
  const { table, verdictsAt } = layOut(layOut(0).table.rail.size);
  refusePast(MAX_RAIL_BYTES, table.railBytes, "bytes of truths");
  refusePast(MAX_ROW_BYTES, table.row.size, "bytes of values");
  refusePast(MAX_STATE_BYTES, table.state.size, "bytes of state for each engine");

  const literalOf = (literal: Literal) => {
    const rule = ruleOf.get(nodeOf(literal));
    return rule === undefined ? table.literalOf(literal) : 2 * (8 * verdictsAt + rule) + (literal ^ verdicts[rule]);
  };
  return { table, verdictsAt, literalOf };
}
