/** Carries a pipeline's open periods over a restart. */
import type { OpenPeriods } from "../store/open-periods.ts";
import type { Pipeline } from "./pipeline/pipeline.ts";

/** A shorter period is over before a restart is. */
const MIN_KEPT_PERIOD_MS = 2000;

/** Whether a crash could cost it readings that are worth a write every second. */
export function hasLongPeriods({ timeScale: { periodMs, spacingMs }, eventSources }: Pipeline): boolean {
  return (periodMs ?? spacingMs ?? 0) >= MIN_KEPT_PERIOD_MS || eventSources.length > 0;
}

export function openPeriodsOf(pipeline: Pipeline): OpenPeriods {
  const { plan, feed, inputs } = pipeline;
  const saved = feed.framing.save();
  // Names that noise invents would pile up from run to run. Those that were heard in this one come first.
  const engines = saved.engines.slice(0, plan.maxEngines);
  const frames = engines.map(({ name }) => framesOf(pipeline, name));
  return { source: plan.name, framing: { ...saved, engines }, frames, signals: inputs.remembered };
}

/** After the engines are back. */
export function reopenPeriods(pipeline: Pipeline, { framing, frames }: OpenPeriods): void {
  const engines = framing.engines.filter(({ name }, position) => frames[position] === framesOf(pipeline, name));
  pipeline.feed.framing.restore({ ...framing, engines });
}

function framesOf({ roster, plan }: Pipeline, name: string): number {
  return roster.engines.get(plan.unitOf(name))?.watch.engine.frame ?? 0;
}
