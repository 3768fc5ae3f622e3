import { setFlagsFromString } from "node:v8";

/**
 * V8 lets its young generation grow to 32 MB, and never gives that back. A service that allocates little is better
 * off with the first size. This is set here, rather than as a flag, so that it holds however the host is started.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1 --optimize-for-size");
}
