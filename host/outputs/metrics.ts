import { Counter, Gauge, Registry } from "prom-client";
import { printable } from "../../core/cells.ts";
import type { Status } from "../health/status.ts";

type Sample = readonly [labels: Record<string, string>, value: number | boolean | null | undefined];

function inert(labels: Sample[0]): Sample[0] {
  return Object.fromEntries(Object.entries(labels).map(([name, text]) => [name, printable(text)]));
}

/** Prometheus's text format. It is made afresh for each scrape, so that no retired engine lingers. */
export function metricsText(status: Status): Promise<string> {
  const { sources, engines, outputs } = status;
  const registry = new Registry();
  const add = (name: string, help: string, samples: readonly Sample[]) => {
    if (samples.length === 0) return;
    const settings = { name: `forewarn_${name}`, help, labelNames: Object.keys(samples[0][0]), registers: [registry] };
    const metric = name.endsWith("_total") ? new Counter(settings) : new Gauge(settings);
    for (const [labels, value] of samples)
      if (value !== null && value !== undefined) metric.inc(inert(labels), Number(value));
  };
  const each = <Item>(items: readonly Item[], label: (item: Item) => Sample[0]) => {
    return (name: string, help: string, value: (item: Item) => Sample[1]) =>
      add(
        name,
        help,
        items.map((item) => [label(item), value(item)]),
      );
  };

  add("healthy", "1 if the gateway can raise and tell every alarm", [[{}, status.healthy]]);
  add("events_total", "The id of the last event", [[{}, status.lastEventId]]);
  add("recorder_bytes", "The size of the recorded frames", [[{}, status.recorderBytes]]);
  add("resident_memory_bytes", "The host's resident memory", [[{}, process.memoryUsage.rss()]]);

  const perSource = each(sources, ({ name }) => ({ source: name }));
  perSource("source_up", "1 while the source gives readings", ({ up }) => up);
  perSource("bytes_total", "Bytes read", ({ bytes }) => bytes);
  perSource("frames_total", "Frames made", ({ frames }) => frames);
  const drops = sources.flatMap(({ name, dropped }) =>
    Object.entries(dropped).map(([reason, count]): Sample => [{ source: name, reason }, count]),
  );
  add("dropped_total", "Lines, CAN frames and replies that were not used", drops);

  const perEngine = each(engines, ({ unit }) => ({ unit }));
  perEngine("engine_age_frames", "Frames in this life", ({ frame }) => frame);
  perEngine("engine_remaining_frames", "Estimated remaining life", ({ rul }) => rul);
  perEngine("engine_blind", "1 while some rule has no verdict", ({ health }) => health === "blind");
  perEngine(
    "engine_degraded",
    "1 while a signal is lost, or the engine is outside what was learned",
    ({ health }) => health === "degraded",
  );
  perEngine(
    "engine_stale_signals",
    "Signals that are stale",
    ({ signals }) => signals.filter(({ stale }) => stale).length,
  );
  perEngine("engine_alarms", "Latched alarms", ({ alarms }) => alarms.length);
  perEngine("engine_shelved_rules", "Shelved rules", ({ shelved }) => shelved.length);

  const parts = engines.flatMap(({ unit, components }) => components.map((part) => ({ unit, ...part })));
  const perPart = each(parts, ({ unit, name }) => ({ unit, component: name }));
  perPart("component_age_frames", "Frames since the part was replaced", ({ age }) => age);
  perPart("component_remaining_frames", "Estimated remaining life of the part", ({ rul }) => rul);
  perPart("component_alarms", "Latched alarms of the part", ({ alarms }) => alarms.length);

  const alarms = engines.flatMap(({ unit, alarms }) => alarms.map((alarm) => ({ unit, ...alarm })));
  const perAlarm = each(alarms, ({ unit, rule }) => ({ unit, rule }));
  perAlarm("alarm_firing", "For each latched alarm, 1 while its rule fires", ({ firing }) => firing);
  perAlarm("alarm_acknowledged", "For each latched alarm, 1 once acknowledged", ({ acknowledged }) => acknowledged);

  const perOutput = each(outputs, ({ name }) => ({ output: name }));
  perOutput("output_up", "1 while the output takes events", ({ open }) => open);
  perOutput("output_waiting_events", "Events not yet delivered", ({ waiting }) => waiting);
  perOutput("output_missed_total", "Events that were gone before they could be delivered", ({ missed }) => missed);
  return registry.metrics();
}
