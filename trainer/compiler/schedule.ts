/**
 * Orders a graph's nodes into batches that can share vectors: nodes of one kind whose inputs are all computed.
 * The kind on the longest remaining path goes first, which lets the other kinds gather and fill their lanes.
 */
import { Op } from "../../assembly/layout.ts";
import { type Graph, inputsOf, type Node, type NodeId, runsInLanes } from "./graph.ts";

/** Delays up to this share a ring, however unlike they are. A longer one shares only with those of about its length. */
const SHORT_DELAY_FRAMES = 127;

/** Channels that run four to a record, and delays, must agree in more than their op. */
function kindOf(node: Node): string {
  if (node.op === Op.Delays) return `${node.op} ${Math.clz32(node.numbers[0] | SHORT_DELAY_FRAMES)}`;
  if (!runsInLanes(node.op)) return `${node.op}`;
  return `${node.op} ${node.count} ${node.op === Op.Normalise ? node.values[1] : ""}`;
}

/** For each node that `wanted` rests on, the longest path from it to one of them; -1 for the rest. */
function heightsAbove({ nodes }: Graph, wanted: readonly NodeId[]): Int32Array {
  const heights = new Int32Array(nodes.length).fill(-1);
  for (const id of wanted) heights[id] = 0;
  for (let id = nodes.length - 1; id > 0; id--) {
    if (heights[id] < 0) continue;
    for (const input of inputsOf(nodes[id])) heights[input] = Math.max(heights[input], heights[id] + 1);
  }
  return heights;
}

/** One life's share of the batches that compute `wanted`, in order. All else is taken to be there from the start. */
export function schedule(graph: Graph, wanted: readonly NodeId[], component?: string): NodeId[][] {
  const { nodes } = graph;
  const heights = heightsAbove(graph, wanted);
  const isComputed = (id: NodeId) => nodes[id].op !== Op.Readings && nodes[id].component === component;
  const users = nodes.map((): NodeId[] => []);
  const inputsLeft = new Int32Array(nodes.length);
  const ready = new Map<string, { ids: NodeId[]; height: number }>();
  const makeReady = (id: NodeId) => {
    const kind = kindOf(nodes[id]);
    const batch = ready.get(kind) ?? { ids: [], height: 0 };
    batch.ids.push(id);
    batch.height = Math.max(batch.height, heights[id]);
    ready.set(kind, batch);
  };
  for (const [id, node] of nodes.entries()) {
    if (heights[id] < 0 || !isComputed(id)) continue;
    for (const input of inputsOf(node).filter(isComputed)) {
      users[input].push(id);
      inputsLeft[id]++;
    }
    if (inputsLeft[id] === 0) makeReady(id);
  }
  const batches: NodeId[][] = [];
  while (ready.size > 0) {
    const [kind, { ids }] = [...ready].reduce((best, next) => (next[1].height > best[1].height ? next : best));
    ready.delete(kind);
    batches.push(ids.sort((a, b) => a - b));
    for (const user of ids.flatMap((id) => users[id])) if (--inputsLeft[user] === 0) makeReady(user);
  }
  return batches;
}
