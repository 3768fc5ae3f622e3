/** `forewarn/firmware-bridge`: bytes to signals to frames, and back. */

export { InputError } from "../core/input-error.ts";
export type { Gather } from "../core/signal.ts";
export { conversion, parseDuration } from "../core/units.ts";
export { parseDbc, readDbc } from "./can/dbc.ts";
export type { CanSignal, Message } from "./can/signal.ts";
export { type Feed, type FeedStatus, openFeed } from "./feed/feed.ts";
export type { AnySource as Source } from "./feed/protocols.ts";
export { type Choice, openSurvey, type Sighting } from "./feed/survey.ts";
export type { SampledSignal } from "./frames/gatherer.ts";
export { Sampler } from "./frames/sampler.ts";
export { withChecksum } from "./lines/checksum.ts";
export { type Playback, playedBytes, playOnPort } from "./playback/play.ts";
export type { PlayedRow, PlayedSignal } from "./playback/script.ts";
export type * from "./source/source.ts";
