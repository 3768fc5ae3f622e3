/**
 * Which channels share a vector. A record reads four adjacent values, and any others must first be picked together.
 * So, from the last batch to the first, each vector asks that its inputs be computed as one vector too, lane for lane.
 * Compilers call this superword-level packing.
 */
import { VALUE_LANES } from "../../assembly/layout.ts";
import { type Graph, type NodeId, runsInLanes } from "./graph.ts";
import { chunks } from "./table-writer.ts";

/** Nodes of one kind that are computed together, in lots. Channels that run in lanes have a lot for each vector. */
export type Batch = readonly (readonly NodeId[])[];

/** Fewer do better to share a vector with others, and be picked. */
const LEAST_LANES = 3;
/** More than there are ops. */
const OP_RADIX = 64;

/** A fraction whose digits are a node's op, its first input's op, and so on. Sorting by it brings like chains together. */
function ancestriesOf({ nodes }: Graph): number[] {
  const ancestries: number[] = [];
  for (const { op, values } of nodes) ancestries.push((op + (ancestries[values[0]] ?? 0)) / OP_RADIX);
  return ancestries;
}

export function packLanes(graph: Graph, batches: readonly NodeId[][]): Batch[] {
  const { nodes } = graph;
  const ancestries = ancestriesOf(graph);
  /** The vectors that are asked for, by their first lane. */
  const asked = new Map<NodeId, NodeId[]>();
  const pack = (ids: readonly NodeId[]): Batch => {
    const left = new Set(ids);
    const vectors: NodeId[][] = [];
    for (const id of ids) {
      const lanes = asked.get(id);
      if (!lanes?.every((lane) => left.has(lane))) continue;
      for (const lane of lanes) left.delete(lane);
      vectors.push(lanes);
    }
    const rest = [...left].sort((one, other) => ancestries[one] - ancestries[other] || one - other);
    vectors.push(...chunks(rest, VALUE_LANES));
    for (const vector of vectors) {
      for (const input of nodes[vector[0]].values.keys()) {
        const lanes = vector.map((id) => nodes[id].values[input]);
        if (lanes.length >= LEAST_LANES && new Set(lanes).size === lanes.length && !asked.has(lanes[0]))
          asked.set(lanes[0], lanes);
      }
    }
    return vectors;
  };
  return batches
    .toReversed()
    .map((ids) => (runsInLanes(nodes[ids[0]].op) ? pack(ids) : [ids]))
    .reverse();
}
