/** Settles what each source will run, and refuses what does not fit together. Nothing is opened or written. */
import { InputError } from "../../../core/input-error.ts";
import type { Source } from "../../../firmware-bridge/source/source.ts";
import type { Config } from "../../config/config.ts";
import type { Delays } from "../../runtime/alarms.ts";
import type { Installed } from "../../store/installed.ts";
import {
  type LoadedMonitor,
  type MonitorLoader,
  NO_MONITOR,
  noMonitor,
  readMonitorFile,
} from "../../store/monitor-file.ts";
import { checkRegister, indexRegister, type Registered } from "./register.ts";
import { checkPeriod, delaysOf, periodOf } from "./timing.ts";

/** A file may hold a whole fleet's history. */
const MAX_ENGINES = { port: 10_000, input: 100_000 };

export interface EventSourcePlan {
  readonly name: string;
  readonly link: Source;
}

export interface SourcePlan {
  readonly name: string;
  readonly link: Source;
  readonly eventSources: readonly EventSourcePlan[];
  /** Those that the config names, as the feed calls them. */
  readonly namedEngines: readonly string[];
  /** The monitor that the config names, and the one to start with, which may have been installed since. */
  readonly configured: LoadedMonitor;
  readonly loaded: LoadedMonitor;
  readonly delaysOf: (rule: string) => Delays;
  readonly recording: boolean;
  readonly record: readonly string[];
  readonly keepsTrends: boolean;
  readonly maxEngines: number;
  registerOf(unit: string): Registered | undefined;
  /** With several sources, the names that the data gives become SOURCE/NAME, so that they cannot clash. */
  unitOf(engineName: string): string;
  nameOf(unit: string): string;
  owns(unit: string): boolean;
}

export function planSources(config: Config, admit: MonitorLoader, installed?: Installed): SourcePlan[] {
  const sources = config.sources.filter(({ eventsFor }) => eventsFor === undefined);
  const several = sources.length > 1;
  const register = indexRegister(config.register ?? {});
  return sources.map(({ name, monitor, link, record }) => {
    const configured = monitor === undefined ? noMonitor() : admit(readMonitorFile(monitor));
    const loaded = installed?.choose(name, configured, admit) ?? configured;
    checkRegister(register, loaded.monitor.description.signals);
    const recorded = installed?.sampling(name, configured) ?? {};
    if (link.periodMs && recorded.periodMs) checkPeriod(recorded.periodMs, link.periodMs, loaded.file);
    const periodMs = periodOf(loaded, link.periodMs ?? recorded.periodMs ?? configured.monitor.description.periodMs);
    const engine = link.engine ?? (several ? name : undefined);
    const prefix = several ? `${name}/` : "";
    const nameOf = (unit: string) => (unit === engine ? unit : unit.slice(prefix.length));
    const owns = (unit: string) => unit === engine || unit.startsWith(prefix);
    const eventSources = config.sources.filter(({ eventsFor }) => eventsFor === name);
    return {
      name,
      eventSources: eventSources.map((events) => ({
        name: events.name,
        link: { ...events.link, engine: events.link.engine ?? engine },
      })),
      namedEngines: [
        ...(config.namedUnits ?? []).filter(owns).map(nameOf),
        ...(link.engine === undefined ? [] : [link.engine]),
      ],
      link: {
        ...link,
        periodMs,
        engine,
        running: link.running ?? recorded.running,
        eventsElsewhere: eventSources.length > 0 || undefined,
      },
      configured,
      loaded,
      delaysOf: delaysOf(config.alarms, periodMs),
      recording: config.state !== undefined,
      record,
      keepsTrends: config.http !== undefined,
      registerOf: (unit) => register.get(unit),
      maxEngines: config.maxEngines ?? MAX_ENGINES[link.input === undefined ? "port" : "input"],
      unitOf: (engineName) => (engineName === engine ? engineName : prefix + engineName),
      nameOf,
      owns,
    };
  });
}

/** A setting for a rule that does not exist would be ignored, and is most likely misspelt. */
export function checkRuleNames(config: Config, plans: readonly SourcePlan[]): void {
  const rules = plans.flatMap(({ configured, loaded }) => [...configured.monitor.rules, ...loaded.monitor.rules]);
  const stranger = Object.keys(config.alarms.rules ?? {}).find((rule) => !rules.includes(rule));
  if (stranger === undefined || plans.some(({ loaded }) => loaded.checksum === NO_MONITOR)) return;
  throw new InputError(`alarms.rules.${stranger}: there is no such rule. There are: ${[...new Set(rules)].join(", ")}`);
}
