/** What the gateway is told to do, from its config file and its flags together. */
import { statSync } from "node:fs";
import { InputError } from "../../core/input-error.ts";
import type { Broker } from "../../firmware-bridge/source/options.ts";
import type { Source } from "../../firmware-bridge/source/source.ts";
import { overlay } from "./overlay.ts";

/** A number of frames, or a length of time. */
export type Span = number | { readonly ms: number };

export interface DelaySettings {
  readonly onDelay?: Span;
  readonly offDelay?: Span;
}

export interface AlarmSettings extends DelaySettings {
  readonly rules?: Readonly<Record<string, DelaySettings>>;
}

export interface SourceSettings {
  readonly name: string;
  /** With none, it only records. */
  readonly monitor?: string;
  readonly link: Source;
  /** It is a log of events for the engines of the source with this name. */
  readonly eventsFor?: string;
  /** Signals to record beside those that the monitor knows. */
  readonly record: readonly string[];
}

/** Only a monitor knows whether 1.10 is a category or a number, so both readings are kept. */
export interface RegisterCell {
  readonly text: string;
  /** NaN if it is none, or if it may be either of two, as `doubt` then says. */
  readonly number: number;
  readonly doubt?: InputError;
}

/** By unit, and then by signal. */
export type Register = Readonly<Record<string, Readonly<Record<string, string | number | RegisterCell>>>>;

export interface HttpSettings {
  readonly port: number;
  readonly host: string;
}

export interface Config {
  readonly sources: readonly SourceSettings[];
  readonly state?: string;
  readonly publicKey?: string;
  readonly alarms: AlarmSettings;
  readonly register?: Register;
  /** Those that the config itself names. A table may list a whole plant, of which this gateway has a few. */
  readonly namedUnits?: readonly string[];
  /** For each source. */
  readonly maxEngines?: number;
  readonly journalBytes: number;
  readonly recorderBytes: number;
  readonly mqtt?: Broker;
  readonly http?: HttpSettings;
}

/** A config file may leave anything to the flags. */
export interface ConfigFile extends Partial<Omit<Config, "sources" | "register">> {
  readonly monitor?: string;
  /** The values, or the path of a table of them. */
  readonly register?: Register | string;
  readonly sources?: readonly (Partial<SourceSettings> & Pick<SourceSettings, "link">)[];
}

export interface Flags {
  readonly config?: string;
  readonly monitor?: string;
  readonly state?: string;
  readonly publicKey?: string;
  readonly link: Source;
}

const DEFAULT_SOURCE = "main";
const DEFAULT_JOURNAL_BYTES = 16e6;
const DEFAULT_RECORDER_BYTES = 256e6;

/** The libraries that read a config file are loaded only if there is one. */
export async function readConfigFile(path: string | undefined): Promise<ConfigFile> {
  return path === undefined ? {} : (await import("./file.ts")).parseConfigFile(path);
}

/** Flags win over the file. */
export async function loadConfig(flags: Flags): Promise<Config> {
  const file = await readConfigFile(flags.config);
  const { sources = [{ link: {} }], register } = file;
  if (sources.length > 1 && Object.keys(flags.link).length > 0) {
    throw new InputError("the config file has several sources, so give their settings there and not as flags");
  }
  const state = flags.state ?? file.state;
  if (state !== undefined && statSync(state, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new InputError("is not a folder", { file: state });
  }
  const config: Config = {
    ...file,
    sources: sources.map(({ name = DEFAULT_SOURCE, monitor: own, link, eventsFor, record = [] }) => {
      const monitor = flags.monitor ?? own ?? file.monitor;
      if ((monitor ?? eventsFor) === undefined && state === undefined) {
        throw new InputError(
          'name a monitor, with --monitor or the config key "monitor"; or a --state folder, to record',
        );
      }
      return { name, monitor, link: overlay(link, flags.link), eventsFor, record };
    }),
    state,
    publicKey: flags.publicKey ?? file.publicKey,
    alarms: file.alarms ?? {},
    register:
      typeof register === "string" ? await (await import("./register-file.ts")).readRegisterFile(register) : register,
    namedUnits: typeof register === "object" ? Object.keys(register) : [],
    journalBytes: file.journalBytes ?? DEFAULT_JOURNAL_BYTES,
    recorderBytes: file.recorderBytes ?? DEFAULT_RECORDER_BYTES,
  };
  if (config.mqtt && config.state === undefined) {
    throw new InputError('"mqtt" needs a state folder, where events wait for the broker', { file: flags.config });
  }
  return config;
}
