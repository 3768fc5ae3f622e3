/** What `replay --json` and the gateway print, one JSON object a line. `frame` counts from 1 within the life. */
import type { Evidence } from "./account/account.ts";
import type { Reason } from "./explain.ts";

interface OfEngine {
  readonly unit: string;
  readonly frame: number;
}

/** A frame's time in the data's own terms: ISO 8601 in UTC for a date, else the number. */
export type FrameTime = string | number;

/** What an alarm tells a mechanic. Alarms in journals of format 1 have none of it. */
export interface Account {
  readonly at?: FrameTime;
  readonly component?: string;
  readonly summary?: string;
  /** The most to blame first. */
  readonly evidence?: Evidence[];
}

interface Raised extends Account {
  readonly event: "alarm";
  readonly rul?: number;
  readonly interval?: number[];
  readonly because: Reason[];
}

/** A change in one rule's alarm. `recur` takes back a `clear`: the alarm had not been acknowledged, and fires again. */
export type AlarmEvent = OfEngine & { readonly rule: string } & (
    | Raised
    | { readonly event: "clear" | "recur" | "ack" | "unshelve" }
    | { readonly event: "shelve"; readonly until: string; readonly seconds: number }
    | { readonly event: "false-alarm"; readonly from: number }
  );

/** A change in how well an engine is seen. */
export type HealthEvent = OfEngine &
  (
    | { readonly event: "degraded"; readonly signals: string[]; readonly reason?: string }
    | { readonly event: "blind"; readonly reason: string; readonly signals?: string[]; readonly rules?: string[] }
    | { readonly event: "restored" }
    | { readonly event: "out-of-range"; readonly signal: string; readonly value: number; readonly range: number[] }
    | { readonly event: "in-range"; readonly signal: string }
  );

/** `retired` ends the life, and the gateway forgets the engine. */
export type Ending = "failure" | "repaired" | "retired";

/** The end of the whole machine's life, and so of every part's. */
export type EndingEvent = OfEngine & { readonly event: Ending; readonly component?: undefined };

/** One part's life has ended, or its age has been stated in frames. `frame` goes on counting the machine's life. */
export type PartEvent = OfEngine & { readonly component: string } & (
    | { readonly event: Ending }
    | { readonly event: "age"; readonly age: number }
  );

export type EngineEvent = AlarmEvent | HealthEvent | EndingEvent | PartEvent;

/** What happens to the gateway itself, or to a whole source. */
export type GatewayEvent = { readonly unit?: undefined } & (
  | { readonly event: "restored"; readonly source: string }
  | { readonly event: "blind"; readonly source: string; readonly reason: string }
  | { readonly event: "ready" | "install"; readonly source: string; readonly checksum?: string }
  | { readonly event: "fault"; readonly reason: string }
);

export type Event = EngineEvent | GatewayEvent;

/** An event as the journal holds it. Ids rise by one for as long as the state folder lasts. */
export type Journalled = Event & { readonly id: number; readonly time: string };

export type Emit = (event: EngineEvent) => void;

function endsALife({ event }: Event): boolean {
  return event === "failure" || event === "repaired" || event === "retired";
}

export function isEnding(event: Event): event is EndingEvent {
  return endsALife(event) && !isOfPart(event);
}

export function isOfPart(event: Event): event is PartEvent {
  return event.event === "age" || (endsALife(event) && "component" in event && event.component !== undefined);
}
