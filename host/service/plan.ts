/** Settles what each source will run, and refuses what does not fit together. Nothing is opened or written. */
import { InputError } from "../../core/input-error.ts";
import type { Source } from "../../firmware-bridge/source/source.ts";
import type { Config } from "../config/config.ts";
import type { Delays } from "../runtime/alarms.ts";
import type { Installed } from "../store/installed.ts";
import { type Admit, type Release, readMonitorFile } from "./release.ts";
import { delaysOf, periodOf } from "./timing.ts";

/** A file may hold a whole fleet's history. */
const MAX_ENGINES = { port: 10_000, input: 100_000 };

export interface Plan {
  readonly name: string;
  readonly link: Source;
  /** The monitor that the config names, and the one to start with, which may have been installed since. */
  readonly configured: Release;
  readonly release: Release;
  readonly delaysOf: (rule: string) => Delays;
  readonly recording: boolean;
  readonly record: readonly string[];
  readonly maxEngines: number;
  /** With several sources, the names that the data gives become SOURCE/NAME, so that they cannot clash. */
  unitOf(engineName: string): string;
  owns(unit: string): boolean;
}

export function planSources(config: Config, admit: Admit, installed?: Installed): Plan[] {
  const several = config.sources.length > 1;
  return config.sources.map(({ name, monitor, link, record }) => {
    const configured = admit(readMonitorFile(monitor));
    const release = installed?.choose(name, configured, admit) ?? configured;
    const periodMs = periodOf(release, link.periodMs ?? configured.monitor.description.periodMs);
    const engine = link.engine ?? (several ? name : undefined);
    const prefix = several ? `${name}/` : "";
    return {
      name,
      link: { ...link, periodMs, engine },
      configured,
      release,
      delaysOf: delaysOf(config.alarms, periodMs),
      recording: config.state !== undefined,
      record,
      maxEngines: config.maxEngines ?? MAX_ENGINES[link.input === undefined ? "port" : "input"],
      unitOf: (engineName) => (engineName === engine ? engineName : prefix + engineName),
      owns: (unit) => unit === engine || unit.startsWith(prefix),
    };
  });
}

/** A setting for a rule that does not exist would be ignored, and is most likely misspelt. */
export function checkRuleNames(config: Config, plans: readonly Plan[]): void {
  const rules = plans.flatMap(({ configured, release }) => [...configured.monitor.rules, ...release.monitor.rules]);
  const stranger = Object.keys(config.alarms.rules ?? {}).find((rule) => !rules.includes(rule));
  if (stranger === undefined) return;
  throw new InputError(`alarms.rules.${stranger}: there is no such rule. There are: ${[...new Set(rules)].join(", ")}`);
}
