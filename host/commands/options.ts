/** The flags that the host's commands share. */
import type { InferredOptionTypes } from "yargs";
import type { Config } from "../config/config.ts";
import { sourceFromArguments, sourceOptions, text } from "./source-options.ts";

/** Where the shipped systemd unit keeps its state. */
const DEFAULT_STATE = "/var/lib/forewarn";

export const runOptions = {
  monitor: { ...text, describe: "The monitor (.fwm) to run; with none, it only records" },
  config: { ...text, describe: "Config file; flags win over it" },
  state: { ...text, describe: "Folder for the journal, the recorder and the control socket" },
  "public-key": { ...text, describe: "Refuse a monitor that is not signed with this key's pair" },
  ...sourceOptions,
} as const;

export type RunArguments = InferredOptionTypes<typeof runOptions>;

export async function configFrom(argv: RunArguments): Promise<Config> {
  const { loadConfig } = await import("../config/config.ts");
  const { config, monitor, state, "public-key": publicKey } = argv;
  return loadConfig({ config, monitor, state, publicKey, link: sourceFromArguments(argv) });
}

/** How a command finds the host. */
export const hostOptions = {
  state: { ...text, describe: `The host's state folder; ${DEFAULT_STATE} by default` },
  config: { ...text, describe: "The host's config file, which names that folder" },
} as const;

/** Makes `-A1` the name of an engine, and not a flag. */
export const NAMES_MAY_HAVE_DASHES = { "unknown-options-as-args": true } as const;

export type HostArguments = InferredOptionTypes<typeof hostOptions>;

export async function stateFolderFrom({ state, config }: HostArguments): Promise<string> {
  const { readConfigFile } = await import("../config/config.ts");
  return state ?? (await readConfigFile(config)).state ?? DEFAULT_STATE;
}
