/** The keys of a source that say how it is reached and read. */
import * as v from "valibot";
import { protocolOf } from "../../firmware-bridge/feed/protocol.ts";
import { ADAPTERS, CLOCKS, PARITIES, PROTOCOLS, type Source } from "../../firmware-bridge/source/source.ts";
import { duration, flag, oneOf, type PathSchema, section, text, whole } from "./values.ts";

const mapping = v.pipe(
  section({
    from: v.optional(text),
    unit: v.optional(text),
    stale: v.optional(duration),
    invalid: v.optional(v.array(v.number("must be a number"), "must be a list of numbers")),
  }),
  v.transform(({ stale, ...rest }) => ({ ...rest, staleMs: stale })),
);

export function linkKeys(path: PathSchema) {
  return {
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
  };
}

type LinkKeys = v.InferOutput<v.ObjectSchema<ReturnType<typeof linkKeys>, undefined>>;

/** Throws `InputError` if the keys do not go together. */
export function linkOf({ period, silence, poll, timeout, ...rest }: LinkKeys): Source {
  const link = { ...rest, periodMs: period, silenceMs: silence, pollMs: poll, timeoutMs: timeout };
  // The port or file may be left to a flag.
  if ((link.serial ?? link.input ?? link.socketcan) !== undefined) protocolOf(link);
  return link;
}
