/**
 * Orders a graph's nodes into batches that can share vectors: nodes of one kind whose inputs are all computed.
 * Batches are chosen from the last to the first. Chains that end alike, as each sensor's channels do, then keep in step
 * however they began. The kind on the longest path goes next, which lets the other kinds gather and fill their lanes.
 */
import { Op } from "../../assembly/layout.ts";
import { type Graph, inputsOf, type Node, type NodeId, runsInLanes } from "./graph.ts";

/** Delays up to this share a ring, however unlike they are. A longer one shares only with those of about its length. */
const SHORT_DELAY_FRAMES = 127;

/** Nodes that share a record must agree in more than their op. Windows of one length tend to be read together. */
function kindOf(node: Node): string {
  if (node.op === Op.Delays) return `${node.op} ${Math.clz32(node.numbers[0] | SHORT_DELAY_FRAMES)}`;
  return `${node.op} ${node.count} ${node.op === Op.Normalise ? node.values[1] : ""}`;
}

/** Logic is put last and comparisons just before it, so that the bits that a gate reads lie near each other. */
function stageOf({ op }: Node): number {
  if (op <= Op.Trees || runsInLanes(op)) return 0;
  return op <= Op.Equal ? 1 : 2;
}

/** The longest path to each node. */
function depthsOf(nodes: readonly Node[]): number[] {
  const depths: number[] = [];
  for (const node of nodes) depths.push(inputsOf(node).reduce((most, input) => Math.max(most, depths[input] + 1), 0));
  return depths;
}

/**
 * One life's share of the batches that compute `wanted`, in order. All else is taken to be there from the start.
 * Within a batch, nodes come in the order in which they are first used.
 */
export function schedule({ nodes }: Graph, wanted: readonly NodeId[], component?: string): NodeId[][] {
  const depths = depthsOf(nodes);
  const isComputed = (id: NodeId) => nodes[id].op !== Op.Readings && nodes[id].component === component;
  const needed = new Set(wanted.toReversed());
  const usersLeft = new Int32Array(nodes.length);
  const ready = new Map<string, { ids: NodeId[]; lateness: number }>();
  const makeReady = (id: NodeId) => {
    const kind = kindOf(nodes[id]);
    const batch = ready.get(kind) ?? { ids: [], lateness: 0 };
    batch.ids.push(id);
    batch.lateness = Math.max(batch.lateness, stageOf(nodes[id]) * nodes.length + depths[id]);
    ready.set(kind, batch);
  };
  for (const id of needed) {
    for (const input of inputsOf(nodes[id])) {
      needed.add(input);
      if (isComputed(id)) usersLeft[input]++;
    }
  }
  for (const id of needed) if (usersLeft[id] === 0 && isComputed(id)) makeReady(id);
  const batches: NodeId[][] = [];
  while (ready.size > 0) {
    const [kind, { ids }] = [...ready].reduce((best, next) => (next[1].lateness > best[1].lateness ? next : best));
    ready.delete(kind);
    batches.push(ids.toReversed());
    for (const input of ids.flatMap((id) => inputsOf(nodes[id]))) {
      if (--usersLeft[input] === 0 && isComputed(input)) makeReady(input);
    }
  }
  return batches.reverse();
}
