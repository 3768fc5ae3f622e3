import { InputError } from "../../core/input-error.ts";
import type { Source } from "../../firmware-bridge/source/source.ts";

/** A flag that names a port or a file replaces the file's, so that a config can be tried on a saved log. */
export function overlay(link: Source, flags: Source): Source {
  const { serial, input, socketcan, ...rest } = link;
  const replaced = (flags.serial ?? flags.input ?? flags.socketcan) !== undefined;
  if (!replaced && (serial ?? input ?? socketcan) === undefined) {
    throw new InputError("name a source, with --serial PATH, --input FILE or --socketcan INTERFACE");
  }
  return { ...(replaced ? rest : link), ...flags, signals: { ...link.signals, ...flags.signals } };
}
