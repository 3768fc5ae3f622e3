/** The flags that describe a source, for every command that reads one. */
import type { Options as Flag } from "yargs";
import { InputError } from "../../core/input-error.ts";
import { parseDuration } from "../../core/units.ts";
import { type AnySource, ownersOf, SOURCE_OPTIONS } from "../../firmware-bridge/feed/protocols.ts";
import { type Broker, FRAME_OPTIONS, type Option, STREAM_OPTIONS } from "../../firmware-bridge/source/options.ts";
import type { Mapping } from "../../firmware-bridge/source/source.ts";

export const text = { type: "string", requiresArg: true } as const;
const number = { type: "number", requiresArg: true } as const;
const FRAMES = "Frames:";

/** A broker's settings beside its URL. A password is not among them, as all can read a command line. */
const BROKER_FLAGS: Readonly<Record<string, { key: keyof Broker; describe: string }>> = {
  topic: { key: "topic", describe: "Topics to read, such as plant/{unit}/{signal}" },
  username: { key: "username", describe: "User name at the broker" },
  "password-file": { key: "passwordFile", describe: "File that holds its password" },
  "ca-file": { key: "caFile", describe: "Certificate of the broker's authority (PEM)" },
};

const flagName = (key: string) => key.replace(/Ms$/, "").replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

function groupOf(key: string): string {
  if (key in FRAME_OPTIONS) return FRAMES;
  const isGeneral = key in STREAM_OPTIONS || key === "protocol";
  return isGeneral ? "Source:" : `For ${ownersOf(key).join(" and ")}:`;
}

function shapeOf({ type, choices }: Option): Flag {
  if (type === "flag") return { type: "boolean" };
  if (type === "names") return { ...text, array: true };
  return { ...(type === "whole" || typeof choices?.[0] === "number" ? number : text), choices };
}

/** The flags of these settings of a source. */
export function flagsFor(...keys: readonly string[]): Record<string, Flag> {
  const flags: Record<string, Flag> = {};
  for (const key of keys) {
    const option = SOURCE_OPTIONS[key];
    const group = groupOf(key);
    flags[flagName(key)] = { ...shapeOf(option), group, describe: option.describe };
    if (option.type !== "broker") continue;
    for (const [name, { describe }] of Object.entries(BROKER_FLAGS)) flags[name] = { ...text, group, describe };
  }
  return flags;
}

export const sourceOptions = {
  ...(flagsFor(...Object.keys(SOURCE_OPTIONS)) as { input: typeof text }),
  map: { ...text, array: true, nargs: 1, group: FRAMES, describe: "SIGNAL=NAME takes a signal from another name" },
} as const;

function mappings(pairs: readonly string[]): Record<string, Mapping> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, signal, from] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
      if (!signal) throw new InputError(`--map takes SIGNAL=NAME, not "${pair}"`);
      return [signal.trim(), { from: from.trim() }];
    }),
  );
}

function brokerFrom(flags: Readonly<Record<string, unknown>>, urlFlag: string): object | undefined {
  const given = Object.keys(BROKER_FLAGS).filter((name) => flags[name] !== undefined);
  if (flags[urlFlag] === undefined && given.length > 0) throw new InputError(`--${given[0]} needs --${urlFlag}`);
  const settings = Object.fromEntries(given.map((name) => [BROKER_FLAGS[name].key, flags[name]]));
  return flags[urlFlag] === undefined ? undefined : { url: flags[urlFlag], ...settings };
}

/** Holds only the settings that were given, so it can be laid over those of a config file. */
export function sourceFromArguments(argv: object, keys: readonly string[] = Object.keys(SOURCE_OPTIONS)): AnySource {
  const flags = argv as Readonly<Record<string, unknown>>;
  const settings = keys.map((key) => {
    const { type } = SOURCE_OPTIONS[key];
    const name = flagName(key);
    if (type === "broker") return [key, brokerFrom(flags, name)];
    const isDuration = type === "duration" && flags[name] !== undefined;
    return [key, isDuration ? parseDuration(String(flags[name]), `--${name}`) : flags[name]];
  });
  if (flags.map) settings.push(["signals", mappings(flags.map as string[])]);
  return Object.fromEntries(settings.filter(([, value]) => value !== undefined));
}
