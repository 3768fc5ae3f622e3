/** What an operator can say of an engine's life and of its parts. Each gives lines for that person to read. */
import { InputError } from "../../core/input-error.ts";
import { nameFinder } from "../../core/names.ts";
import { list } from "../../core/wording.ts";
import type { Span } from "../config/config.ts";
import type { Ending } from "../runtime/events.ts";
import type { Pipeline, Services } from "../service/pipeline/pipeline.ts";
import type { TrackedEngine } from "../service/pipeline/tracked-engine.ts";

export function endLife(pipeline: Pipeline, tracked: TrackedEngine, ending: Ending, part?: string): string[] {
  const component = part === undefined ? undefined : findPart(pipeline, part);
  pipeline.closePeriod(tracked, component);
  const { watch, lifeEnds, unit } = tracked;
  const { frame } = watch.engine;
  if (component !== undefined) {
    watch.end(ending, component);
    return [`Engine ${unit}, ${component}: ${ending} at frame ${frame}.`];
  }
  if (frame === 0 && ending !== "retired")
    throw new InputError(`engine ${unit} has had no frame since its last life ended`);
  watch.end(ending);
  // If the data's own failed column goes on to say the same, that is not a second ending.
  lifeEnds.state = "down";
  if (ending === "retired") pipeline.roster.forget(tracked);
  return [`Engine ${unit}: ${ending} at frame ${frame}.`];
}

/** At commissioning the engine may not have been heard yet. */
export function stateAge(pipeline: Pipeline, unit: string, part: string, age: Span): string[] {
  const component = findPart(pipeline, part);
  const { periodMs, spacingMs } = pipeline.timeScale;
  const frames = typeof age === "number" ? age : Math.round(age.ms / Number(periodMs ?? spacingMs));
  if (Number.isNaN(frames)) throw new InputError("there is no period, so give --age as a number of frames");
  const isNew = !pipeline.roster.engines.has(unit);
  const tracked = pipeline.roster.engines.get(unit) ?? pipeline.roster.track(unit);
  tracked.watch.setAge(component, frames);
  if (isNew) pipeline.expectEngines();
  return [
    `Engine ${unit}, ${component}: ${frames} frame(s) old.`,
    ...(isNew ? [`Engine ${unit} has not been heard yet. If its name is wrong, retire it.`] : []),
  ];
}

/** Marks the last alarm of the rule; else the latched ones; else the last of all. */
export function markFalseAlarms(
  services: Services,
  { watch, unit, lastAlarms }: TrackedEngine,
  rule?: string,
): string[] {
  const latched = [...watch.alarms.latches.keys()];
  const rules = rule !== undefined ? [rule] : latched.length > 0 ? latched : [...lastAlarms.keys()].slice(-1);
  const stretches = [...lastAlarms].filter(([name]) => rules.includes(name));
  if (stretches.length === 0) throw new InputError(`engine ${unit} has had no such alarm in this life`);
  return stretches.map(([name, { from, to = watch.engine.frame }]) => {
    services.publish({ event: "false-alarm", unit, frame: to, rule: name, from });
    return `Marked frames ${from} to ${to} of engine ${unit} as a false alarm of ${name}, for export and train --from.`;
  });
}

/** A monitor with parts knows their names, and another is most likely misspelt. One with none takes any, for later. */
function findPart({ loaded }: Pipeline, part: string): string {
  const { components, description } = loaded.monitor;
  const known = [...new Set([...components, ...description.signals.flatMap(({ ageOf }) => ageOf ?? [])])];
  const found = known.length === 0 ? part : known[nameFinder(known)(part)];
  if (found) return found;
  throw new InputError(`there is no component ${part}. There are: ${list(known) || "none"}`);
}
