/** The keys of a config file. No message repeats a value that could be a secret. */
import { createRequire } from "node:module";
import { resolve } from "node:path";
import * as v from "valibot";
import { InputError } from "../../core/input-error.ts";
import { parseDuration } from "../../core/units.ts";
import { protocolOf } from "../../firmware-bridge/feed/protocol.ts";
import { ADAPTERS, CLOCKS, PARITIES, PROTOCOLS } from "../../firmware-bridge/source/source.ts";
import type { ConfigFile } from "./config.ts";

const MEGABYTE = 1e6;
const BROKER_URL = /^(mqtts?|wss?):\/\/[^@]+$/;

const text = v.pipe(v.string("must be text in double quotes"), v.nonEmpty("must not be empty"));
const flag = v.boolean("must be true or false");

function whole(least: number, most: number) {
  const message = `must be a whole number from ${least} to ${most}, with no quotes`;
  return v.pipe(v.number(message), v.integer(message), v.minValue(least, message), v.maxValue(most, message));
}

function oneOf<const Options extends readonly (string | number)[]>(options: Options) {
  return v.picklist(options, `must be one of ${options.join(", ")}`);
}

/** Lets a function that throws `InputError` take part in validation. */
function through<Input, Output>(convert: (input: Input) => Output) {
  return v.rawTransform<Input, Output>(({ dataset, addIssue, NEVER }) => {
    try {
      return convert(dataset.value);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      addIssue({ message: error.reason });
      return NEVER;
    }
  });
}

/** An object whose keys may be left out, but not misspelt. */
function section<const Entries extends v.ObjectEntries>(entries: Entries) {
  const known = Object.keys(entries);
  const isObject = (input: unknown) => typeof input === "object" && input !== null && !Array.isArray(input);
  return v.pipe(
    v.custom<Record<string, unknown>>(isObject, "must be an object in braces"),
    v.strictObject(entries, ({ input, expected }) => {
      if (expected !== "never") return "is missing";
      const { closest, distance }: typeof import("fastest-levenshtein") = createRequire(import.meta.url)(
        "fastest-levenshtein",
      );
      const [key, nearest] = [String(input), closest(String(input), known)];
      const near = distance(key.toLowerCase(), nearest.toLowerCase()) <= 2;
      return `is not a known key. ${near ? `Did you mean "${nearest}"?` : `The keys here are ${known.join(", ")}`}`;
    }),
  );
}

const duration = v.pipe(
  v.string('must be a length of time in double quotes, such as "10s"'),
  through((input: string) => parseDuration(input, "it")),
);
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

const mapping = v.pipe(
  section({
    from: v.optional(text),
    unit: v.optional(text),
    stale: v.optional(duration),
    invalid: v.optional(v.array(v.number("must be a number"), "must be a list of numbers")),
  }),
  v.transform(({ stale, ...rest }) => ({ ...rest, staleMs: stale })),
);

function sourceSchema(path: v.GenericSchema<string>) {
  const keys = section({
    name: v.optional(v.pipe(text, v.regex(/^[^/]{1,32}$/, "must have at most 32 characters, and no slash"))),
    monitor: v.optional(path),
    record: v.optional(v.array(text, "must be a list of signal names")),
    serial: v.optional(text),
    input: v.optional(v.lazy((input) => (input === "-" ? text : path))),
    socketcan: v.optional(text),
    protocol: v.optional(oneOf(PROTOCOLS)),
    baud: v.optional(whole(50, 12e6)),
    parity: v.optional(oneOf(PARITIES)),
    stopBits: v.optional(oneOf([1, 2])),
    engine: v.optional(text),
    period: v.optional(duration),
    clock: v.optional(oneOf(CLOCKS)),
    running: v.optional(text),
    silence: v.optional(duration),
    signals: v.optional(v.record(text, mapping, "must be an object in braces")),
    checksum: v.optional(flag),
    timeUnit: v.optional(text),
    dateOrder: v.optional(oneOf(["dmy", "mdy"])),
    dbc: v.optional(path),
    j1939: v.optional(flag),
    address: v.optional(whole(0, 253)),
    interface: v.optional(text),
    bitrate: v.optional(whole(1, 12e6)),
    adapter: v.optional(oneOf(ADAPTERS)),
    registers: v.optional(path),
    poll: v.optional(duration),
    timeout: v.optional(duration),
  });
  return v.pipe(
    keys,
    through(({ name, monitor, record, period, silence, poll, timeout, ...rest }: v.InferOutput<typeof keys>) => {
      const link = { ...rest, periodMs: period, silenceMs: silence, pollMs: poll, timeoutMs: timeout };
      // The port or file may be left to a flag.
      if ((link.serial ?? link.input ?? link.socketcan) !== undefined) protocolOf(link);
      return { name, monitor, record, link };
    }),
  );
}

function mqttSchema(path: v.GenericSchema<string>) {
  const url = 'must be like "mqtts://broker:8883". Give credentials as "username" and "passwordFile"';
  return v.pipe(
    section({
      url: v.pipe(
        text,
        v.check((input) => BROKER_URL.test(input) && URL.canParse(input), url),
      ),
      topic: v.optional(v.pipe(text, v.regex(/^[^+#$\p{Cc}]+$/u, "must not hold +, # or $"))),
      clientId: v.optional(text),
      username: v.optional(text),
      password: v.optional(text),
      passwordFile: v.optional(path),
      caFile: v.optional(path),
      certFile: v.optional(path),
      keyFile: v.optional(path),
    }),
    v.check(({ certFile, keyFile }) => !certFile === !keyFile, 'needs "certFile" and "keyFile" together'),
    v.check((mqtt) => !(mqtt.password ?? mqtt.passwordFile) || !!mqtt.username, 'needs a "username" with a password'),
    v.check(
      ({ url, caFile, certFile }) => !(caFile ?? certFile) || /^(mqtts|wss):/.test(url),
      'has certificates, so its "url" must begin with mqtts:// or wss://',
    ),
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
      ({ name, link }, index, all) =>
        all
          .slice(0, index)
          .every((other) => other.name !== name && (other.link.engine ?? other.name) !== (link.engine ?? name)),
      "has the name of another source or of its engine",
    ),
  );
  return v.pipe(
    section({
      monitor: v.optional(path),
      state: v.optional(path),
      publicKey: v.optional(path),
      sources: v.optional(sources),
      alarms: v.optional(
        section({ ...delays, rules: v.optional(v.record(text, section(delays), "must be an object in braces")) }),
      ),
      maxEngines: v.optional(whole(1, 100_000)),
      journalMegabytes: v.optional(megabytes),
      recorderMegabytes: v.optional(megabytes),
      mqtt: v.optional(mqttSchema(path)),
      http: v.optional(section({ port: whole(0, 65_535), host: v.optional(text, "127.0.0.1") })),
    }),
    v.transform(({ journalMegabytes, recorderMegabytes, ...rest }) => ({
      ...rest,
      journalBytes: journalMegabytes,
      recorderBytes: recorderMegabytes,
    })),
  );
}
