/** `forewarn/host`: run a compiled monitor from your own program. */
export { InputError } from "../firmware-bridge/input-error.ts";
export type { Columns, Description, Signal } from "./description.ts";
export type { Engine, Results, Trace, Verdict } from "./engine.ts";
export type { EngineEvent } from "./events.ts";
export type { Reason } from "./explain.ts";
export { Monitor } from "./monitor.ts";
export { Watch } from "./watch.ts";
