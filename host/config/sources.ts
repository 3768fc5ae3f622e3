/** The keys of a source that say how it is reached and read. */
import * as v from "valibot";
import { type AnySource, linksOf, protocolOf, SOURCE_OPTIONS } from "../../firmware-bridge/feed/protocols.ts";
import { parseBitField } from "../../firmware-bridge/source/bit-field.ts";
import type { Option } from "../../firmware-bridge/source/options.ts";
import { broker, duration, flag, oneOf, type PathSchema, section, text, whole } from "./values.ts";

const BIT_FORMS = 'must be a bit from 0 to 52, or a field such as "4-7"';
const bitField = v.pipe(
  v.union([v.number(), v.string()], BIT_FORMS),
  v.transform((bits) => parseBitField(String(bits), 53)),
  v.check((field) => field !== undefined, BIT_FORMS),
);

const mapping = v.pipe(
  section({
    from: v.optional(text),
    unit: v.optional(text),
    bit: v.optional(bitField),
    stale: v.optional(duration),
    invalid: v.optional(v.array(v.number("must be a number"), "must be a list of numbers")),
  }),
  v.transform(({ stale, bit, ...rest }) => ({ ...rest, staleMs: stale, field: bit })),
);

/** A duration is written with its unit, so its key has none. */
const configKey = (key: string) => key.replace(/Ms$/, "");

function schemaOf({ type, choices = [], range = [0, 2 ** 32] }: Option, path: PathSchema): v.GenericSchema {
  const schemas = {
    text,
    flag,
    duration,
    path: v.lazy((input) => (input === "-" ? text : path)),
    names: v.array(text, "must be a list of names"),
    whole: whole(...range),
    choice: oneOf(choices),
    broker: broker(path, text),
  };
  return schemas[type];
}

export function linkKeys(path: PathSchema) {
  const keys = Object.entries(SOURCE_OPTIONS).map(([key, option]) => [
    configKey(key),
    v.optional(schemaOf(option, path)),
  ]);
  return {
    ...(Object.fromEntries(keys) as object),
    signals: v.optional(v.record(text, mapping, "must be an object in braces")),
  };
}

/** Throws `InputError` if the keys do not go together. */
export function linkOf(keys: Readonly<Record<string, unknown>>): AnySource {
  const settings = [...Object.keys(SOURCE_OPTIONS), "signals"].map((key) => [key, keys[configKey(key)]]);
  const link: AnySource = Object.fromEntries(settings.filter(([, value]) => value !== undefined));
  // The port or file may be left to a flag.
  if (linksOf(link).length > 0) protocolOf(link);
  return link;
}
