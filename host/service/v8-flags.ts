import { setFlagsFromString } from "node:v8";

/**
 * V8 lets its young generation grow to 32 MB, and never gives that back. A service that allocates little is better
 * off with the first size. This is set here, rather than as a flag, so that it holds however the host is started.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1 --optimize-for-size");
}

/**
 * Node 20 optimises a function after a few hundred calls. Each time, its compiler's thread may take the core for some
 * milliseconds, while an alarm is on its way or a learner needs it. Only code that is really hot is worth that. Later
 * Nodes lack the flag.
 */
export function optimiseOnlyHotCode(): void {
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=1000000");
}

/** Each page leaves garbage in the old generation, of which V8 would let 6 MB pile up. */
export function collectOldGarbageEarly(): void {
  setFlagsFromString("--incremental-marking-hard-trigger=10");
}
