/** The protocols, which of them a source speaks, and whether its settings make sense together. */
import { InputError } from "../../core/input-error.ts";
import { timeUnitMs } from "../../core/units.ts";
import { candump } from "../can-logs/protocol.ts";
import type { Protocol } from "../driver/driver.ts";
import { lines } from "../lines/protocol.ts";
import { modbus } from "../modbus/protocol.ts";
import { mqtt } from "../mqtt/protocol.ts";
import { slcan } from "../slcan/protocol.ts";
import { FRAME_OPTIONS, type Options, type Settings } from "../source/options.ts";
import type { Source } from "../source/source.ts";

/** Where settings suit several, the first is taken. */
const REGISTERED = { lines, slcan, candump, modbus, mqtt };

export type ProtocolName = keyof typeof REGISTERED;
export const PROTOCOLS: Readonly<Record<ProtocolName, Protocol>> = REGISTERED;
const NAMES = Object.keys(PROTOCOLS) as ProtocolName[];

/** Of a union of types, the type that has the members of them all. */
type Merged<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** A source with the settings of any protocol. */
export type AnySource = Source & { readonly protocol?: ProtocolName } & Merged<
    { [Name in ProtocolName]: Settings<(typeof REGISTERED)[Name]["options"]> }[ProtocolName]
  >;

export const SOURCE_OPTIONS: Options = Object.assign(
  { protocol: { type: "choice", choices: NAMES, describe: "lines, unless another setting belongs to one protocol" } },
  ...NAMES.map((name) => PROTOCOLS[name].options),
  FRAME_OPTIONS,
);

/** The settings that say where readings come from. */
export const LINKS = Object.keys(SOURCE_OPTIONS).filter((key) => SOURCE_OPTIONS[key].link);

const settingOf = (source: AnySource, key: string): unknown => source[key as keyof AnySource];

export function linksOf(source: AnySource): string[] {
  return LINKS.filter((key) => settingOf(source, key) !== undefined);
}

/** The port, file or address that it reads. */
export function describeLink(source: AnySource): string {
  const link = settingOf(source, linksOf(source)[0]) as string | { url: string };
  return typeof link === "string" ? link : link.url;
}

export function ownersOf(key: string): ProtocolName[] {
  return NAMES.filter((name) => key in PROTOCOLS[name].options);
}

/** Throws if the settings do not go together. One that is for another protocol would be ignored, so it is refused. */
export function protocolOf(source: AnySource): ProtocolName {
  const [link, another] = linksOf(source);
  if (!link || another) throw new InputError(`give exactly one of ${LINKS.join(", ")}`);
  const given = Object.keys(SOURCE_OPTIONS).filter((key) => settingOf(source, key) !== undefined);
  for (const key of given) checkValue(key, settingOf(source, key));
  const strangers = (name: ProtocolName) =>
    given.filter((key) => ownersOf(key).length > 0 && !ownersOf(key).includes(name));
  const fewest = Math.min(...NAMES.map((name) => strangers(name).length));
  const suited = NAMES.filter((name) => strangers(name).length === fewest);
  const protocol =
    source.protocol ??
    suited.find((name) => PROTOCOLS[name].files?.test(source.input ?? "")) ??
    suited.find((name) => PROTOCOLS[name].usualOn.includes(link)) ??
    suited[0];
  const [stranger] = strangers(protocol);
  if (stranger) throw new InputError(`${stranger} is for ${ownersOf(stranger).join(" and ")}, not for ${protocol}`);
  return protocol;
}

function checkValue(key: string, value: unknown): void {
  const { range, choices } = SOURCE_OPTIONS[key];
  const refuse = (what: string) => new InputError(`${key} must be ${what}, not ${JSON.stringify(value)}`);
  if (range && !(Number(value) >= range[0] && Number(value) <= range[1])) throw refuse(`from ${range.join(" to ")}`);
  if (choices && !choices.includes(value as string)) throw refuse(`one of ${choices.join(", ")}`);
  if (key === "timeUnit" && timeUnitMs(String(value)) === undefined) throw refuse("a unit of time, such as s or ms");
}
