import { InputError } from "../../core/input-error.ts";
import { type AnySource, LINKS, linksOf } from "../../firmware-bridge/feed/protocols.ts";

/** A flag that names a port or a file replaces the file's, so that a config can be tried on a saved log. */
export function overlay(link: AnySource, flags: AnySource): AnySource {
  const replaced = linksOf(flags).length > 0 ? LINKS : [];
  const kept = Object.fromEntries(Object.entries(link).filter(([key]) => !replaced.includes(key)));
  const source = { ...kept, ...flags, signals: { ...link.signals, ...flags.signals } };
  if (linksOf(source).length > 0) return source;
  throw new InputError(`name a source, with one of ${LINKS.map((key) => `--${key}`).join(", ")}`);
}
