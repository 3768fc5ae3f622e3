/** The kinds of value in a config file. No message repeats a value that could be a secret. */
import { createRequire } from "node:module";
import * as v from "valibot";
import { InputError } from "../../core/input-error.ts";
import { parseDuration } from "../../core/units.ts";
import { type Broker, checkBroker } from "../../firmware-bridge/source/options.ts";

/** Makes a path in the file absolute. */
export type PathSchema = v.GenericSchema<string>;

export const text = v.pipe(v.string("must be text in double quotes"), v.nonEmpty("must not be empty"));
export const flag = v.boolean("must be true or false");

export function whole(least: number, most: number) {
  const message = `must be a whole number from ${least} to ${most}, with no quotes`;
  return v.pipe(v.number(message), v.integer(message), v.minValue(least, message), v.maxValue(most, message));
}

export function oneOf<const Options extends readonly (string | number)[]>(options: Options) {
  return v.picklist(options, `must be one of ${options.join(", ")}`);
}

/** Lets a function that throws `InputError` take part in validation. */
export function through<Input, Output>(convert: (input: Input) => Output) {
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
export function section<const Entries extends v.ObjectEntries>(entries: Entries) {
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

export const duration = v.pipe(
  v.string('must be a length of time in double quotes, such as "10s"'),
  through((input: string) => parseDuration(input, "it")),
);

/** How to reach an MQTT broker. `topic` is what may be given as its topic. */
export function broker(path: PathSchema, topic: v.GenericSchema<string>): v.GenericSchema<unknown, Broker> {
  const keys = section({
    url: text,
    version: v.optional(oneOf(["5", "3.1.1"])),
    clientId: v.optional(text),
    username: v.optional(text),
    password: v.optional(text),
    passwordFile: v.optional(path),
    caFile: v.optional(path),
    certFile: v.optional(path),
    keyFile: v.optional(path),
    topic: v.optional(topic),
  });
  return v.pipe(keys, through<v.InferOutput<typeof keys>, Broker>(checkBroker));
}
