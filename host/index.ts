/** `forewarn/host`: run a compiled monitor from your own program. */
export { InputError } from "../core/input-error.ts";
export type { Signal } from "../core/signal.ts";
export type { Evidence } from "./runtime/account/account.ts";
export type { Concern } from "./runtime/concerns.ts";
export type { Columns, Description } from "./runtime/description.ts";
export type { Engine, Results, Trace, Verdict } from "./runtime/engine.ts";
export type { EngineEvent } from "./runtime/events.ts";
export type { Reason } from "./runtime/explain.ts";
export { Monitor } from "./runtime/monitor.ts";
export { Watch } from "./runtime/watch.ts";
