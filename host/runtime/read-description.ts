/** Reads a monitor's description, and proves its shape and indices as the module does the table's. */
import { Header } from "../../assembly/layout.ts";
import { InputError } from "../../core/input-error.ts";
import { NO_CLUES } from "./account/clues.ts";
import type { Description } from "./description.ts";
import type { Machine } from "./wasm.ts";

type Check = (value: unknown) => boolean;

const text: Check = (value) => typeof value === "string";
const number: Check = (value) => typeof value === "number";
const positive: Check = (value) => typeof value === "number" && value > 0;
const below =
  (limit: number): Check =>
  (value) =>
    Number.isInteger(value) && Number(value) >= 0 && Number(value) < limit;
const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value);
const list =
  (check: Check, length?: number): Check =>
  (value) =>
    Array.isArray(value) && value.every(check) && value.length === (length ?? value.length);
const record = (fields: Record<string, Check>): Check => {
  const keys = Object.keys(fields);
  return (value) => value instanceof Object && keys.every((key) => fields[key](Reflect.get(value, key)));
};

const nameIn = (known: readonly { name: string }[]): Check => {
  const names = new Set<unknown>(known.map(({ name }) => name));
  return (value) => names.has(value);
};

function isSound(description: Description, machine: Machine): boolean {
  const { channels, conditions, clues = NO_CLUES } = description;
  const gauge = below(clues.gauges.length);
  const signals = list(below(machine.signalCount));
  const condition = below(conditions.length);
  const channelName = nameIn(channels);
  const component = nameIn(description.components ?? []);
  const place = below(machine.rowBytes);
  const literal = below(16 * machine.header(Header.RailBytes));
  const estimate = optional(record({ channel: channelName, interval: optional(list(channelName, 2)) }));
  const stateBytes = machine.header(Header.StateBytes);
  const history: Check = (value) => {
    const { at, bytes } = value as { at: number; bytes: number };
    return below(stateBytes)(at) && below(stateBytes - at + 1)(bytes);
  };
  const grounds: Check = (value) => condition(value) || (Array.isArray(value) && value.slice(1).every(grounds));
  const role = optional(text);
  return record({
    text,
    columns: optional(
      record({
        names: list(text),
        unit: role,
        time: role,
        failed: role,
        repaired: role,
        component: role,
        tagPattern: role,
      }),
    ),
    periodMs: optional(positive),
    spacingMs: optional(positive),
    frameUnit: optional(text),
    running: optional(text),
    lead: optional(number),
    horizon: optional(number),
    signals: list(
      record({ name: text, unit: optional(text), range: optional(list(number, 2)), categories: optional(list(text)) }),
      machine.signalCount,
    ),
    channels: list(record({ name: text, at: place, copies: optional(list(record({ component, at: place }))) })),
    rules: list(
      record({ name: text, component: optional(component), signals, grounds }),
      machine.header(Header.RuleCount),
    ),
    conditions: list(
      record({
        text,
        literal,
        signals,
        channels: list(below(channels.length)),
        terms: list(record({ channel: below(channels.length), weight: number })),
        implies: optional(condition),
      }),
    ),
    estimate,
    components: optional(list(record({ name: text, estimate }))),
    histories: description.components ? list(history, description.components.length) : optional(list(history)),
    expectations: optional(list(record({ signal: nameIn(description.signals), channel: channelName }))),
    cautions: optional(list(record({ name: text, reason: text, literal }))),
    anyCaution: optional(literal),
    clues: optional(
      record({
        gauges: list(
          record({ signal: below(machine.signalCount), at: optional(place), normals: optional(list(number)) }),
        ),
        cues: list(record({ literal, subject: optional(text), suspects: list(record({ gauge, slope: number })) })),
        lookbacks: list(list(record({ cue: below(clues.cues.length), nearest: number, furthest: number }))),
        judged: list(list(gauge)),
        complaints: list(
          (complaint) => complaint === null || record({ words: text, average: optional(channelName) })(complaint),
        ),
      }),
    ),
  })(description);
}

export function readDescription(file: Uint8Array, machine: Machine): Description {
  try {
    const description = JSON.parse(new TextDecoder().decode(file.subarray(machine.header(Header.TableBytes))));
    if (isSound(description, machine)) return description;
  } catch {
    // Text that is not JSON, or lacks a whole part, is refused like any other that does not fit.
  }
  throw new InputError("the monitor is malformed: its description does not fit its table; compile it again");
}
