/** `forewarn/firmware-bridge`: bytes to signals to frames, and back. */
export { parseDbc, readDbc } from "./can/dbc.ts";
export type { CanSignal, Message } from "./can/signal.ts";
export { openFeed } from "./feed.ts";
export { InputError } from "./input-error.ts";
export { withChecksum } from "./lines/checksum.ts";
export { type Playback, playedBytes, playOnPort } from "./playback/play.ts";
export type { PlayedRow, PlayedSignal } from "./playback/script.ts";
export { type Gather, type SampledSignal, Sampler } from "./sampler.ts";
export type * from "./source.ts";
export { type Choice, openSurvey, type Sighting } from "./survey.ts";
export { conversion, parseDuration } from "./units.ts";
