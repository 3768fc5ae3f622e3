/** Gathers the status from the running gateway. */
import { figure, spellSpan, unitFor } from "../../core/spans.ts";
import { list } from "../../core/wording.ts";
import type { EngineStatus, RemainingLife, SourceStatus, Status } from "../health/status.ts";
import { remainingLife } from "../runtime/alarms.ts";
import { NO_MONITOR } from "../store/monitor-file.ts";
import type { Gateway } from "./gateway.ts";
import type { Pipeline, TimeScale } from "./pipeline/pipeline.ts";
import type { TrackedEngine } from "./pipeline/tracked-engine.ts";

/** The rules work round a lost sensor, or the engine is blind. These are, or were, believed and may be wrong. */
const OUTSIDE_TRAINING = new Set(["stuck", "range", "category", "caution", "doubt"]);
const MAX_NAMED_ENGINES = 10;

export function statusOf({ pipelines, outputs: channels, faults, outbox, recorder }: Gateway): Status {
  const parts = pipelines.map(pipelineStatus);
  const sources = parts.flatMap((part) => part.sources);
  const engines = parts.flatMap((part) => part.engines);
  const outputs = channels.map((output) => output.status());
  const problems = [
    ...sources.flatMap(({ name, trouble }) => (trouble === undefined ? [] : [`${name}: ${trouble}`])),
    ...engineProblems(engines),
    ...outputs
      .filter(({ open }) => !open)
      .map(({ name, trouble }) => `${name} takes no events${trouble ? `: ${trouble}` : ""}`),
    ...faults.reasons,
  ];
  return {
    healthy: problems.length === 0,
    problems,
    uptimeSeconds: Math.round(process.uptime()),
    sources,
    engines,
    outputs,
    lastEventId: outbox.lastId,
    recorderBytes: recorder?.bytes ?? 0,
    recentEvents: outbox.latest,
  };
}

function engineProblems(engines: readonly EngineStatus[]): string[] {
  const blind = engines.filter(({ health }) => health === "blind").map(({ unit }) => unit);
  const unitsByReason = new Map<string, string[]>();
  for (const { unit, concerns } of engines) {
    for (const { reason } of concerns.filter(({ kind }) => OUTSIDE_TRAINING.has(kind))) {
      const units = unitsByReason.get(reason) ?? [];
      unitsByReason.set(reason, units);
      units.push(unit);
    }
  }
  return [
    ...(blind.length > 0
      ? [`${blind.length} of ${engines.length} engine(s) blind: ${list(blind, MAX_NAMED_ENGINES)}`]
      : []),
    ...[...unitsByReason].map(([reason, units]) => `engine ${list(units, MAX_NAMED_ENGINES)}: ${reason}`),
  ];
}

function pipelineStatus(pipeline: Pipeline): { sources: SourceStatus[]; engines: EngineStatus[] } {
  const { plan, loaded, roster, link } = pipeline;
  const { bytes, frames, dropped, engines } = pipeline.feed.status();
  const ages = new Map(engines.map(({ name, ageMs }) => [plan.unitOf(name), ageMs]));
  const source = {
    ...link.status,
    checksum: loaded.checksum === NO_MONITOR ? undefined : loaded.checksum,
    recordsOnly: loaded.checksum === NO_MONITOR,
    periodMs: plan.link.periodMs,
    bytes,
    frames,
    dropped: { ...dropped, ...roster.refused },
  };
  return {
    sources: [source, ...pipeline.eventSources.map(({ status }) => status)],
    engines: [...roster.engines].map(([unit, tracked]) => engineStatus(pipeline, tracked, ages.get(unit))),
  };
}

function engineStatus(pipeline: Pipeline, tracked: TrackedEngine, agesMs: readonly number[] = []): EngineStatus {
  const { watch } = tracked;
  const { unit, engine, healthTracker, monitor } = watch;
  const { link, timeScale } = pipeline;
  const state = tracked.lifeEnds.state === "down" ? "down" : tracked.state;
  const unheard =
    link.trouble ?? { waiting: "not heard since the host started", silent: "no readings arrive" }[state as string];
  const stale = new Set(engine.stale);
  const alarms = [...watch.alarms.latches].map(([rule, { frame, acknowledged, at, component, summary, evidence }]) => {
    return { rule, frame, firing: watch.alarms.isFiring(rule), acknowledged, at, component, summary, evidence };
  });
  return {
    unit,
    source: pipeline.plan.name,
    state,
    health: unheard === undefined ? healthTracker.health : "blind",
    frame: engine.frame,
    ...inWords(remainingLife(engine), timeScale),
    alarms,
    shelved: [...watch.alarms.shelves].map(([rule, shelf]) => ({ rule, ...shelf })),
    signals: monitor.signals.map((name, position) => ({
      name,
      ageSeconds: Number.isFinite(agesMs[position]) ? Math.round(agesMs[position]) / 1000 : null,
      stale: stale.has(position),
      outOfRange: healthTracker.outOfRange.has(name),
    })),
    concerns: unheard !== undefined ? [{ kind: "silent", reason: unheard }] : state === "down" ? [] : watch.concerns,
    components: watch.parts.map(({ name, age, ...life }) => ({
      name,
      age,
      inService: age === undefined ? undefined : spellSpan(age, timeScale),
      ...inWords(life, timeScale),
      alarms: alarms.filter(({ component }) => component === name).map(({ rule }) => rule),
    })),
  };
}

export function inWords(life: RemainingLife, scale: TimeScale): RemainingLife {
  const { rul, interval } = life;
  if (rul === undefined) return {};
  const { horizon = Number.POSITIVE_INFINITY } = scale;
  // The estimate stops at the horizon, which says only that the failure is further off than can be told.
  if (Math.round(rul) >= horizon) return { ...life, remaining: `over ${spellSpan(horizon, scale)}` };
  const { scale: perFrame, one, many } = unitFor(interval?.[1] ?? rul, scale);
  const spell = (frames: number) =>
    (Math.round(frames) >= horizon ? "over " : "") + figure(Math.min(Math.round(frames), horizon) * perFrame);
  const range = interval ? ` (${interval.map(spell).join(" to ")})` : "";
  return { ...life, remaining: `${spell(rul)} ${spell(rul) === "1" ? one : many}${range}` };
}
