/** What `replay --json` and the gateway print, one JSON object a line. `frame` counts from 1 within the life. */

interface OfEngine {
  readonly unit: string;
  readonly frame: number;
}

/** A condition that held, with the readings that it rests on. */
export interface Reason {
  readonly condition: string;
  readonly readings: Readonly<Record<string, number | string | null>>;
}

/** A change in one rule's alarm. `recur` takes back a `clear`: the alarm had not been acknowledged, and fires again. */
export type AlarmEvent = OfEngine & { readonly rule: string } & (
    | { readonly event: "alarm"; readonly rul?: number; readonly interval?: number[]; readonly because: Reason[] }
    | { readonly event: "clear" | "recur" | "ack" | "unshelve" }
    | { readonly event: "shelve"; readonly until: string }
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
  | { readonly event: "ready" | "restored"; readonly source: string }
  | { readonly event: "blind"; readonly source: string; readonly reason: string }
  | { readonly event: "install"; readonly monitor: string; readonly checksum: string }
  | { readonly event: "fault"; readonly reason: string }
);

export type Event = EngineEvent | GatewayEvent;

/** An event as the gateway publishes it. With a state folder, ids rise by one for as long as that folder lasts. */
export type Published = Event & { readonly id: number; readonly time: string };

export type Emit = (event: EngineEvent) => void;
