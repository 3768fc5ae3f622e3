/** What `replay --json` and the gateway print, one JSON object a line. `frame` counts from 1 within the life. */
import type { Reason } from "./explain.ts";

interface OfEngine {
  readonly unit: string;
  readonly frame: number;
}

/** A change in one rule's alarm. `recur` takes back a `clear`: the alarm had not been acknowledged, and fires again. */
export type AlarmEvent = OfEngine & { readonly rule: string } & (
    | { readonly event: "alarm"; readonly rul?: number; readonly interval?: number[]; readonly because: Reason[] }
    | { readonly event: "clear" | "recur" | "ack" | "unshelve" }
    | { readonly event: "shelve"; readonly until: string; readonly seconds: number }
  );

/** A change in how well an engine is seen. */
export type SightEvent = OfEngine &
  (
    | { readonly event: "degraded"; readonly signals: string[] }
    | { readonly event: "blind"; readonly reason: string; readonly signals?: string[]; readonly rules?: string[] }
    | { readonly event: "restored" }
    | { readonly event: "out-of-range"; readonly signal: string; readonly value: number; readonly range: number[] }
    | { readonly event: "in-range"; readonly signal: string }
  );

/** `retired` ends the life, and the gateway forgets the engine. */
export type Ending = "failure" | "repaired" | "retired";

export type EndingEvent = OfEngine & { readonly event: Ending };

export type EngineEvent = AlarmEvent | SightEvent | EndingEvent;

/** What happens to the gateway itself, or to a whole source. */
export type GatewayEvent = { readonly unit?: undefined } & (
  | { readonly event: "restored"; readonly source: string }
  | { readonly event: "blind"; readonly source: string; readonly reason: string }
  | { readonly event: "ready" | "install"; readonly source: string; readonly checksum: string }
  | { readonly event: "fault"; readonly reason: string }
);

export type Event = EngineEvent | GatewayEvent;

/** An event as the journal holds it. Ids rise by one for as long as the state folder lasts. */
export type Journalled = Event & { readonly id: number; readonly time: string };

export type Emit = (event: EngineEvent) => void;

export function isEnding(event: Event): event is EndingEvent {
  return event.event === "failure" || event.event === "repaired" || event.event === "retired";
}
