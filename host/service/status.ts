/** What `status`, the metrics, the health check and the page all report. It is plain JSON. */

import type { OutputStatus } from "../outputs/output.ts";
import { remainingLife, type Shelf } from "../runtime/alarms.ts";
import type { Health } from "../runtime/sight.ts";
import type { Gateway } from "./gateway.ts";
import type { Station, Tracked } from "./station.ts";

export interface EngineStatus {
  readonly unit: string;
  readonly source: string;
  readonly state: Tracked["state"] | "down";
  readonly health: Health;
  readonly frame: number;
  readonly rul?: number;
  readonly interval?: number[];
  readonly alarms: { rule: string; frame: number; firing: boolean; acknowledged: boolean }[];
  readonly shelved: (Shelf & { rule: string })[];
  /** `ageSeconds` is the time since the last good reading; null if there has been none since the host started. */
  readonly signals: { name: string; ageSeconds: number | null; stale: boolean; outOfRange: boolean }[];
}

export interface SourceStatus {
  readonly name: string;
  readonly up: boolean;
  readonly trouble?: string;
  readonly checksum: string;
  readonly periodMs?: number;
  readonly bytes: number;
  readonly frames: number;
  readonly dropped: Readonly<Record<string, number>>;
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
}

export function statusOf(gateway: Gateway): Status {
  const stations = gateway.stations.map(stationStatus);
  const sources = stations.map(({ source }) => source);
  const engines = stations.flatMap((station) => station.engines);
  const outputs = gateway.outputs.map((output) => output.status());
  const blind = engines.filter(({ health }) => health === "blind").length;
  const problems = [
    ...sources.flatMap(sourceProblems),
    ...(blind > 0 ? [`${blind} of ${engines.length} engine(s) blind`] : []),
    ...outputs.filter(({ open }) => !open).map(({ name }) => `${name} takes no events`),
    ...gateway.faults.reasons,
  ];
  return {
    healthy: problems.length === 0,
    problems,
    uptimeSeconds: Math.round(process.uptime()),
    sources,
    engines,
    outputs,
    lastEventId: gateway.outbox.lastId,
    recorderBytes: gateway.recorder?.bytes ?? 0,
  };
}

function sourceProblems({ name, trouble, dropped }: SourceStatus): string[] {
  if (trouble !== undefined) return [`${name}: ${trouble}`];
  return dropped["too-many-engines"] ? [`${name}: it has more engines than maxEngines`] : [];
}

function stationStatus(station: Station): { source: SourceStatus; engines: EngineStatus[] } {
  const { plan, trouble, release, refused } = station;
  const { bytes, frames, dropped, engines } = station.feed.status();
  const ages = new Map(engines.map(({ name, ageMs }) => [plan.unitOf(name), ageMs]));
  return {
    source: {
      name: plan.name,
      up: trouble === undefined,
      trouble,
      checksum: release.checksum,
      periodMs: plan.link.periodMs,
      bytes,
      frames,
      dropped: { ...dropped, ...refused },
    },
    engines: [...station.engines].map(([unit, tracked]) => engineStatus(station, tracked, ages.get(unit))),
  };
}

function engineStatus(station: Station, tracked: Tracked, agesMs: readonly number[] = []): EngineStatus {
  const { unit, engine, alarms, sight, monitor } = tracked.watch;
  const state = tracked.lifeEnds.state === "down" ? "down" : tracked.state;
  const stale = new Set(engine.stale);
  return {
    unit,
    source: station.plan.name,
    state,
    health: station.trouble !== undefined || state === "waiting" ? "blind" : sight.health,
    frame: engine.frame,
    ...remainingLife(engine),
    alarms: [...alarms.latches].map(([rule, { frame, acknowledged }]) => {
      return { rule, frame, firing: alarms.isFiring(rule), acknowledged };
    }),
    shelved: [...alarms.shelves].map(([rule, shelf]) => ({ rule, ...shelf })),
    signals: monitor.signals.map((name, position) => ({
      name,
      ageSeconds: Number.isFinite(agesMs[position]) ? Math.round(agesMs[position]) / 1000 : null,
      stale: stale.has(position),
      outOfRange: sight.outOfRange.has(name),
    })),
  };
}
