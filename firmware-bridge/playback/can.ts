/** Says rows as CAN frames. On J1939 and NMEA 2000, each engine has its own address, in the order of first rows. */

import { InputError } from "../../core/input-error.ts";
import { Catalogue } from "../can/catalogue.ts";
import { DM1_PGN, parseFaultName, writeFaults } from "../can/faults.ts";
import { FD_LENGTHS, type OutgoingFrame } from "../can/frame.ts";
import { identifier, isProprietary, PLACEHOLDER_ADDRESS, pgnOf } from "../can/j1939.ts";
import { hasEngineInstance, isFastPacket } from "../can/nmea2000.ts";
import { type CanSignal, type Message, specialCodes, writeField } from "../can/signal.ts";
import { broadcastFrames, fastPacketFrames } from "../can/transport.ts";
import { formatCandump } from "../can-logs/candump.ts";
import { formatSlcan } from "../slcan/records.ts";
import { castParts, type Part, type PlayedRow, type PlayedSignal, type Speaker } from "./script.ts";

export interface CanStyle {
  readonly dbc?: string;
  readonly j1939?: boolean;
  /** With no DBC, use NMEA 2000's engine messages and not J1939's. */
  readonly nmea2000?: boolean;
}

/** The signals that can share a message: those under the same selector values. */
interface Page {
  readonly message: Message;
  readonly fields: { readonly signal: CanSignal; readonly part: Part }[];
}

function selections(signal: CanSignal): [CanSignal, number][] {
  const { selector } = signal;
  return selector ? [...selections(selector.signal), [selector.signal, selector.ranges[0][0]]] : [];
}

/** A value that does not fit becomes the error code, or else the nearest that does. NaN if no reading cannot be said. */
function rawValue(signal: CanSignal, message: Message, value: number): number {
  const exact = (value - signal.offset) / signal.scale;
  if (signal.kind === "float") return exact;
  const { errorFrom, absentFrom } = specialCodes(signal, message.family);
  const count = 2 ** (signal.kind === "signed" ? signal.length - 1 : signal.length);
  const [least, most] = [signal.kind === "signed" ? -count : 0, count - Math.max(1, count * Number.EPSILON)];
  if (Number.isNaN(exact)) return Number.isFinite(absentFrom) ? most : Number.NaN;
  const raw = Math.round(exact);
  if (Number.isFinite(errorFrom) && (raw < least || raw >= errorFrom)) return absentFrom - 1;
  return Math.min(Math.max(raw, least), most);
}

function fill({ message, fields }: Page, row: PlayedRow): Uint8Array | undefined {
  const data = new Uint8Array(message.length).fill(message.family === "plain" ? 0 : 0xff);
  for (const signal of message.family === "nmea2000" ? message.signals : []) {
    if (signal.kind === "signed" && !signal.flaw) writeField(data, signal, rawValue(signal, message, Number.NaN) || 0);
  }
  for (const { signal, part } of fields) {
    const raw = rawValue(signal, message, part.value(row));
    if (Number.isNaN(raw) && signal.kind !== "float") return undefined;
    writeField(data, signal, raw);
    for (const [selector, chosen] of selections(signal)) writeField(data, selector, chosen);
  }
  return data;
}

function framesOf(message: Message, data: Uint8Array, address: number, count: number): OutgoingFrame[] {
  const { family, extended } = message;
  if (family === "plain") {
    const padded = new Uint8Array(FD_LENGTHS.find((length) => length >= data.length) ?? 0);
    padded.set(data.subarray(0, padded.length));
    return [{ id: message.id, extended, data: padded }];
  }
  const [pgn, id] = [pgnOf(message.id), (message.id & ~0xff) | address];
  if (hasEngineInstance(pgn)) data[0] = address;
  if (isFastPacket(pgn, message)) return fastPacketFrames(id, data, count);
  return data.length <= 8 ? [{ id, extended, data }] : broadcastFrames(pgn, address, data);
}

function pagesOf(signals: readonly PlayedSignal[], style: CanStyle): Page[] {
  const catalogue = new Catalogue(style);
  const pages = new Map<string, Page>();
  for (const part of castParts(signals, catalogue.offers, style.dbc ?? "the built-in list of engine messages")) {
    for (const { message, signal } of catalogue.carriers[part.offer]) {
      if (style.dbc === undefined && (message.family === "nmea2000") !== Boolean(style.nmea2000)) continue;
      if (signal.flaw) throw signal.flaw;
      const key = [message.id, ...selections(signal).map(([{ name }, chosen]) => `${name}=${chosen}`)].join();
      const page = pages.get(key) ?? { message, fields: [] };
      page.fields.push({ signal, part });
      pages.set(key, page);
    }
  }
  return [...pages.values()];
}

/** Columns named as fault codes, such as SPN100_FMI1, go out as a DM1. */
function faultFrames(signals: readonly PlayedSignal[]): (row: PlayedRow, address: number) => OutgoingFrame[] {
  const faults = signals.map(({ name }) => parseFaultName(name));
  if (!faults.some(Boolean)) return () => [];
  return ({ values }, address) => {
    const data = writeFaults(faults.flatMap((fault, slot) => (fault && values[slot] > 0 ? [fault] : [])));
    if (data.length > 8) return broadcastFrames(DM1_PGN, address, data);
    return [{ id: identifier(DM1_PGN, address), extended: true, data }];
  };
}

export function canSpeaker(signals: readonly PlayedSignal[], protocol: "slcan" | "candump", style: CanStyle): Speaker {
  const pages = pagesOf(signals, style);
  const listFaults = faultFrames(signals);
  const format = protocol === "slcan" ? formatSlcan : formatCandump;
  // A maker's own message is heard only from the address that the DBC gives it.
  const own = pages
    .map(({ message }) => message)
    .find(({ id, family }) => family !== "plain" && isProprietary(pgnOf(id)));
  const firstAddress = own && (own.id & 0xff) < PLACEHOLDER_ADDRESS ? own.id & 0xff : 0;
  const addresses = new Map<string, number>();
  let count = 0;
  return {
    say(row, timeMs) {
      const address = addresses.get(row.engine) ?? firstAddress + addresses.size;
      if (address >= PLACEHOLDER_ADDRESS)
        throw new InputError(`a CAN bus has room for ${addresses.size} engines; use --only`);
      addresses.set(row.engine, address);
      count++;
      const frames = pages.flatMap((page) => {
        const data = fill(page, row);
        return data ? framesOf(page.message, data, address, count) : [];
      });
      return [...frames, ...listFaults(row, address)].map((frame) => Buffer.from(format(frame, timeMs)));
    },
  };
}
