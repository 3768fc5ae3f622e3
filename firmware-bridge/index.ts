/** `forewarn/firmware-bridge`: bytes to signals to frames. */
export { openFeed } from "./feed.ts";
export { InputError } from "./input-error.ts";
export { type Gather, type SampledSignal, Sampler } from "./sampler.ts";
export type * from "./source.ts";
export { conversion, parseDuration } from "./units.ts";
