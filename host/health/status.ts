/** What `status`, the metrics, the health check and the page all report. It is plain JSON. */
import type { Shelf } from "../runtime/alarms.ts";
import type { Concern } from "../runtime/concerns.ts";
import type { Account, Event } from "../runtime/events.ts";
import type { Health } from "../runtime/health.ts";

/** In frames, and then in words and the user's unit of time: "29 h (24 to 35)", or "over 60 h". */
export interface RemainingLife {
  readonly rul?: number;
  readonly interval?: number[];
  readonly remaining?: string;
}

export interface PartStatus extends RemainingLife {
  readonly name: string;
  /** In frames, and in words. Absent until the part has been replaced, or its age stated. */
  readonly age?: number;
  readonly inService?: string;
  /** The rules of its latched alarms. */
  readonly alarms: string[];
}

export interface AlarmStatus extends Account {
  readonly rule: string;
  readonly frame: number;
  readonly firing: boolean;
  readonly acknowledged: boolean;
}

export interface EngineStatus extends RemainingLife {
  readonly unit: string;
  readonly source: string;
  /** `waiting`: known from before the restart, and not heard since. `down`: between two lives. */
  readonly state: "running" | "stopped" | "silent" | "waiting" | "down";
  readonly health: Health;
  readonly frame: number;
  readonly alarms: AlarmStatus[];
  readonly shelved: (Shelf & { rule: string })[];
  /** `ageSeconds` is the time since the last good reading; null if there has been none since the host started. */
  readonly signals: { name: string; ageSeconds: number | null; stale: boolean; outOfRange: boolean }[];
  /** Why its health is not ok, and which alarms are held back. */
  readonly concerns: (Concern | { kind: "silent"; reason: string })[];
  readonly components: PartStatus[];
}

export interface SourceStatus {
  readonly name: string;
  readonly up: boolean;
  readonly trouble?: string;
  /** Of its monitor. */
  readonly checksum?: string;
  readonly recordsOnly?: boolean;
  readonly periodMs?: number;
  readonly bytes: number;
  readonly frames: number;
  readonly dropped: Readonly<Record<string, number>>;
}

export interface OutputStatus {
  readonly name: string;
  readonly open: boolean;
  /** Events that it has yet to deliver. */
  readonly waiting: number;
  /** Events that were gone by the time it could deliver them. */
  readonly missed: number;
  readonly trouble?: string;
}

export interface Status {
  /** An alarm is no problem of the gateway's. Being unable to raise or to tell one is. */
  readonly healthy: boolean;
  readonly problems: string[];
  readonly uptimeSeconds: number;
  readonly sources: SourceStatus[];
  readonly engines: EngineStatus[];
  readonly outputs: OutputStatus[];
  readonly lastEventId: number;
  readonly recorderBytes: number;
  /** The newest last. */
  readonly recentEvents: (Event & { readonly time?: string })[];
}

/** The recent values of one sensor, or of a remaining life, oldest first. */
export interface Series {
  readonly name: string;
  readonly unit?: string;
  /** NaN where there was none. */
  readonly values: readonly number[];
  /** The last value, and how far back the first lies, in words. */
  readonly now: string;
  readonly span: string;
  /** What a healthy machine would have read when the alarm came. */
  readonly expected?: number;
}

/** What an output that is asked, and not told, may know. */
export interface StatusSource {
  status(): Status;
  /** Of an engine's remaining lives, and of the sensors that its alarms blame. */
  trends(unit: string): Series[];
}
