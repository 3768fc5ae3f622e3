/** Picks the trends that explain an engine's alarms. */
import { spellSpan } from "../../core/spans.ts";
import type { Series, StatusSource } from "../health/status.ts";
import { remainingLife } from "../runtime/alarms.ts";
import type { Watch } from "../runtime/watch.ts";
import type { Gateway } from "./gateway.ts";
import type { TimeScale } from "./pipeline/pipeline.ts";
import type { TrackedEngine } from "./pipeline/tracked-engine.ts";
import { inWords, statusOf } from "./status.ts";

const MAX_SENSORS = 3;
const SHOWN_DIGITS = 5;

export function statusSourceOf(gateway: Gateway): StatusSource {
  return {
    status: () => statusOf(gateway),
    trends: (unit) =>
      gateway.pipelines.flatMap(({ roster, timeScale }) => {
        const tracked = roster.engines.get(unit);
        return tracked ? seriesOf(tracked, timeScale) : [];
      }),
  };
}

function seriesOf({ watch, trend }: TrackedEngine, scale: TimeScale): Series[] {
  if (!trend) return [];
  const { engine, monitor, alarms } = watch;
  const spanned = (values: number[]) => {
    return { values, span: spellSpan(Math.min((values.length - 1) * trend.stride, engine.frame), scale) };
  };
  const alarmed = new Set([...alarms.latches.values()].map(({ component }) => component));
  const components =
    monitor.components.length > 0 ? monitor.components.filter((name) => alarmed.has(name)) : [undefined];
  const lives = components.flatMap((component) => {
    const { remaining } = inWords({ rul: remainingLife(engine, component).rul }, scale);
    const name = component === undefined ? "Remaining life" : `Remaining life of ${component}`;
    return remaining ? [{ name, now: remaining, ...spanned(trend.remaining(engine, component)) }] : [];
  });
  const sensors = [...blamed(watch)].slice(0, MAX_SENSORS).map(([position, expected]) => {
    const { name, unit } = monitor.description.signals[position];
    const value = Number(engine.reading(position).toPrecision(SHOWN_DIGITS));
    const now = Number.isNaN(value) ? "no reading" : [value, unit].join(" ").trim();
    return { name, unit, now, expected, ...spanned(trend.readings(engine, position)) };
  });
  return [...lives, ...sensors];
}

/** The positions of the numeric signals that the alarms blame, or else that their rules read, with what was expected. */
function blamed({ monitor, alarms }: Watch): Map<number, number | undefined> {
  const { rules, signals } = monitor.description;
  const blames = [...alarms.latches].flatMap(([rule, { evidence = [] }]): [number, number | undefined][] => {
    if (evidence.length === 0) return rules[monitor.rules.indexOf(rule)]?.signals.map((at) => [at, undefined]) ?? [];
    return evidence.map(({ signal, expected }) => {
      return [monitor.signals.indexOf(signal), typeof expected === "number" ? expected : undefined];
    });
  });
  return new Map(blames.filter(([position]) => position >= 0 && !signals[position].categories));
}
