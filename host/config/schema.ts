/** The keys of a config file. */
import { resolve } from "node:path";
import * as v from "valibot";
import type { ConfigFile } from "./config.ts";
import { linkKeys, linkOf } from "./sources.ts";
import { broker, duration, type PathSchema, section, text, through, whole } from "./values.ts";

const MEGABYTE = 1e6;

const timeSpan = v.pipe(
  duration,
  v.transform((ms) => ({ ms })),
);
const span = v.lazy((input) => (typeof input === "string" ? timeSpan : whole(0, 1e9)));
const delays = { onDelay: v.optional(span), offDelay: v.optional(span) };
const megabytes = v.pipe(
  whole(1, 1e6),
  v.transform((count) => count * MEGABYTE),
);

const OBJECT = "must be an object in braces";
const fixedValue = v.union([v.number(), text], "must be a number, or text in double quotes");
const registerValues = v.record(text, v.record(text, fixedValue, OBJECT), `${OBJECT}, or the path of a table`);
const topic = v.pipe(text, v.regex(/^[^+#$\p{Cc}]+$/u, "must not hold +, # or $"));

function sourceSchema(path: PathSchema) {
  const keys = section({
    name: v.optional(v.pipe(text, v.regex(/^[^/]{1,32}$/, "must have at most 32 characters, and no slash"))),
    monitor: v.optional(path),
    eventsFor: v.optional(text),
    record: v.optional(v.array(text, "must be a list of signal names")),
    ...linkKeys(path),
  });
  return v.pipe(
    keys,
    through(({ name, monitor, eventsFor, record, ...rest }: v.InferOutput<typeof keys>) => ({
      name,
      monitor,
      eventsFor,
      record,
      link: linkOf(rest),
    })),
  );
}

/** Paths in the file are relative to `folder`. */
export function configSchema(folder: string): v.GenericSchema<unknown, ConfigFile> {
  const path = v.pipe(
    text,
    v.transform((relative) => resolve(folder, relative)),
  );
  const sources = v.pipe(
    v.array(sourceSchema(path), "must be a list in square brackets"),
    v.nonEmpty("must not be empty"),
    v.checkItems(({ name }, _, all) => all.length === 1 || name !== undefined, 'needs a "name", as there are several'),
    v.checkItems(
      ({ name, link, eventsFor }, index, all) =>
        all
          .slice(0, index)
          .every(
            (other) =>
              other.name !== name &&
              (eventsFor || other.eventsFor || (other.link.engine ?? other.name) !== (link.engine ?? name)),
          ),
      "has the name of another source or of its engine",
    ),
    v.checkItems(
      ({ eventsFor }, _, all) => !eventsFor || all.some((other) => other.name === eventsFor && !other.eventsFor),
      'must name a source of readings in "eventsFor"',
    ),
  );
  return v.pipe(
    section({
      monitor: v.optional(path),
      state: v.optional(path),
      publicKey: v.optional(path),
      sources: v.optional(sources),
      alarms: v.optional(section({ ...delays, rules: v.optional(v.record(text, section(delays), OBJECT)) })),
      register: v.optional(v.lazy((input) => (typeof input === "string" ? path : registerValues))),
      maxEngines: v.optional(whole(1, 100_000)),
      journalMegabytes: v.optional(megabytes),
      recorderMegabytes: v.optional(megabytes),
      mqtt: v.optional(broker(path, topic)),
      http: v.optional(section({ port: whole(0, 65_535), host: v.optional(text, "127.0.0.1") })),
    }),
    v.transform(({ journalMegabytes, recorderMegabytes, ...rest }) => ({
      ...rest,
      journalBytes: journalMegabytes,
      recorderBytes: recorderMegabytes,
    })),
  );
}
