/** Lays a lowered pool out as a table, ending with the gates that put the rules' verdicts in order. */
import { MAX_RAIL_BYTES, MAX_ROW_BYTES, MAX_STATE_BYTES, Op, VECTOR_BYTES } from "../../assembly/layout.ts";
import { InputError } from "../../core/input-error.ts";
import { writeAutomaton } from "./automaton-records.ts";
import { isGate, wire } from "./gates.ts";
import { type Graph, inputsOf, isNegated, type Literal, nodeOf, runsInLanes } from "./graph.ts";
import { type Batch, packLanes } from "./lanes.ts";
import type { LoweredPool } from "./lower.ts";
import { schedule } from "./schedule.ts";
import { chunks, TableWriter } from "./table-writer.ts";
import { writeAtomBatch, writeCountBatch, writeDelayBatch, writeGateBatch, writeGates } from "./truth-records.ts";
import { writeLaneBatch, writeReadings, writeScore } from "./value-records.ts";

export interface Assembled {
  readonly table: TableWriter;
  readonly verdictsAt: number;
  /** Where each component's history lies in the records' state. */
  readonly histories: readonly { at: number; bytes: number }[];
  /** Where a literal that was asked for can be read, as the table writes it. */
  literalOf(literal: Literal): number;
}

export function refusePast(limit: number, size: number, what: string): void {
  if (size > limit) throw new InputError(`the pool needs ${size} ${what}, and the limit is ${limit}`);
}

function writeBatch(table: TableWriter, graph: Graph, batch: Batch): void {
  const [ids] = batch;
  const node = graph.nodes[ids[0]];
  if (runsInLanes(node.op)) writeLaneBatch(table, graph, batch);
  else if (node.op <= Op.Trees) for (const id of ids) writeScore(table, graph, id);
  else if (node.op <= Op.Equal) writeAtomBatch(table, graph, ids);
  else if (isGate(node)) writeGateBatch(table, graph, ids);
  else if (node.op === Op.Delays) writeDelayBatch(table, graph, ids);
  else if (node.op === Op.Counts) writeCountBatch(table, graph, ids);
  else for (const id of ids) writeAutomaton(table, graph, id);
  refusePast(MAX_RAIL_BYTES, table.rail.size, "bytes of truths");
}

/** A component's records keep their state together, so that one stretch of zeros makes the part new. */
function writePart(table: TableWriter, graph: Graph, batches: readonly Batch[]): Assembled["histories"][number] {
  const at = table.state.take(VECTOR_BYTES);
  table.partAt = at;
  for (const batch of batches) writeBatch(table, graph, batch);
  table.partAt = undefined;
  return { at, bytes: table.state.size - at };
}

/** `cited` are literals that the host reads, beside those that the verdicts need. */
export function assemble(lowered: LoweredPool, cited: readonly Literal[]): Assembled {
  const { graph, verdicts } = lowered;
  // A rule that ends in a gate has that gate in its own lane, unless its history is a part's. Any other is wired there.
  const outputs = verdicts.map((verdict) => {
    const node = graph.nodes[nodeOf(verdict)];
    const isOwn = isGate(node) && node.component === undefined;
    return isOwn ? { gate: node, negated: isNegated(verdict) } : { gate: wire(verdict), negated: false };
  });
  const ruleOf = new Map(verdicts.map((verdict, rule) => [nodeOf(verdict), rule]));
  const wanted = [
    ...[...lowered.lives.values()].flatMap(({ values }) => [...values.values()]),
    ...outputs.flatMap(({ gate }) => inputsOf(gate)),
    ...cited.map(nodeOf).filter((id) => !ruleOf.has(id)),
  ];
  const batchesOfParts = (lowered.pool.components ?? []).map(({ name }) =>
    packLanes(graph, schedule(graph, wanted, name)),
  );
  const batches = packLanes(graph, schedule(graph, wanted));

  const layOut = (railBytes: number) => {
    const table = new TableWriter(railBytes);
    writeReadings(table, lowered.pool.signals, lowered.signals);
    const histories = batchesOfParts.map((own) => writePart(table, graph, own));
    for (const batch of batches) writeBatch(table, graph, batch);
    const verdictsAt = table.rail.take(4 * Math.ceil(verdicts.length / 32), 4);
    for (const [position, lanes] of chunks(outputs, VECTOR_BYTES).entries()) {
      const gates = lanes.map(({ gate }) => gate);
      const negations = lanes.map(({ negated }) => negated);
      writeGates(table, gates, verdictsAt + 2 * position, negations);
    }
    // A vector that starts at the last value reads past it.
    table.row.take(VECTOR_BYTES - 4, 4);
    return { table, verdictsAt, histories };
  };
  // Longer rails move every value, so a pool with truths takes a second pass.
  const first = layOut(VECTOR_BYTES);
  const { table, verdictsAt, histories } = first.table.rail.size > VECTOR_BYTES ? layOut(first.table.rail.size) : first;
  refusePast(MAX_RAIL_BYTES, table.railBytes, "bytes of truths");
  refusePast(MAX_ROW_BYTES, table.row.size, "bytes of values");
  refusePast(MAX_STATE_BYTES, table.state.size, "bytes of state for each engine");

  const literalOf = (literal: Literal) => {
    const rule = ruleOf.get(nodeOf(literal));
    return rule === undefined ? table.literalOf(literal) : 2 * (8 * verdictsAt + rule) + (literal ^ verdicts[rule]);
  };
  return { table, verdictsAt, histories, literalOf };
}
