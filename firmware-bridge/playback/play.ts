/** Plays rows as a device would send them, so that a gateway can be commissioned with no engine. */
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../core/input-error.ts";
import type { ProtocolName } from "../feed/protocols.ts";
import { Port, type PortSettings } from "../links/port.ts";
import { RTU, TCP } from "../modbus/framing.ts";
import { readRegisterMap } from "../modbus/map.ts";
import { isModbusTcp } from "../modbus/options.ts";
import type { Broker } from "../source/options.ts";
import { type CanStyle, canSpeaker } from "./can.ts";
import { type Mischief, suffer } from "./faults.ts";
import { type LinesStyle, linesSpeaker } from "./lines.ts";
import { Listener } from "./listener.ts";
import { ModbusDevices } from "./modbus.ts";
import { mqttSpeaker, openPublisher } from "./mqtt.ts";
import type { Outlet, PlayedRow, PlayedSignal, Speaker } from "./script.ts";

export interface Playback extends PortSettings, LinesStyle, CanStyle {
  readonly signals: readonly PlayedSignal[];
  readonly rows: Iterable<PlayedRow>;
  readonly protocol: ProtocolName;
  readonly registers?: string;
  /** Listen here for the host, as a device server does. */
  readonly tcp?: string;
  readonly rtu?: boolean;
  readonly mqtt?: Broker;
  /** From one row to the next. Without it, lines go as fast as the port takes them, and Modbus shows a row a poll. */
  readonly intervalMs?: number;
  readonly mischief?: Mischief;
}

/** Longer than a Modbus master waits by default. */
const STALL_MS = 750;
const DEFAULT_CAN_INTERVAL_MS = 1000;
/** Closing a pty discards what the other end has not yet read. */
const LINGER_MS = 200;

function speakerFor(playback: Playback): Speaker {
  const { protocol, signals } = playback;
  if (protocol === "modbus")
    throw new InputError("Modbus devices speak only when polled, so they need --serial or --tcp");
  if (protocol === "mqtt") return mqttSpeaker(signals, playback.mqtt as Broker);
  return protocol === "lines" ? linesSpeaker(signals, playback) : canSpeaker(signals, protocol, playback);
}

async function devicesFor({ signals, registers }: Playback): Promise<ModbusDevices> {
  if (registers === undefined) throw new InputError("modbus needs --registers or --describe");
  return new ModbusDevices(signals, await readRegisterMap(registers, true), registers);
}

/** Each row's records, and when they are due from the start. */
function* timetable(playback: Playback, speaker: Speaker): Generator<{ dueMs: number; records: Buffer[] }> {
  const { protocol, rows, intervalMs = ["lines", "mqtt"].includes(protocol) ? 0 : DEFAULT_CAN_INTERVAL_MS } = playback;
  let dueMs = 0;
  for (const row of rows) {
    yield { dueMs, records: speaker.say(row, dueMs) };
    dueMs += intervalMs;
  }
}

/** What a port would be sent, without the waiting: a log, for a file. */
export function* playedBytes(playback: Playback): Generator<Buffer> {
  const { mischief } = playback;
  for (const { records } of timetable(playback, speakerFor(playback))) {
    yield Buffer.concat(mischief ? records.map((record) => suffer(record, mischief).bytes) : records);
  }
}

async function send(port: Outlet, record: Buffer, mischief: Mischief | undefined): Promise<void> {
  const { bytes, late } = mischief ? suffer(record, mischief) : { bytes: record, late: false };
  if (late) await sleep(STALL_MS);
  await port.write(bytes);
}

async function speak(port: Outlet, playback: Playback, speaker: Speaker): Promise<void> {
  await port.ready?.();
  const began = performance.now();
  for (const { dueMs, records } of timetable(playback, speaker)) {
    const waitMs = began + dueMs - performance.now();
    if (waitMs > 0) await sleep(waitMs);
    // An SLCAN host's commands need no answer, but must not fill the buffer.
    port.readNow?.();
    for (const record of records) await send(port, record, playback.mischief);
  }
}

function serve(port: Outlet, playback: Playback, devices: ModbusDevices): Promise<void> {
  const line = {
    read: () => port.read?.() as Promise<Buffer>,
    send: (frame: Buffer) => send(port, frame, playback.mischief),
  };
  return devices.serve(playback.rows, playback.intervalMs, isModbusTcp(playback) ? TCP : RTU, line);
}

function openOutlet(path: string, playback: Playback): Promise<Outlet> {
  if (playback.mqtt) return openPublisher(playback.mqtt);
  return playback.tcp ? Listener.open(playback.tcp) : Port.open(path, playback);
}

/** `path` is the serial port, unless the playback has `tcp` or `mqtt`. */
export async function playOnPort(path: string, playback: Playback, onOpen?: () => void): Promise<void> {
  const player = playback.protocol === "modbus" ? await devicesFor(playback) : speakerFor(playback);
  const port = await openOutlet(path, playback);
  try {
    onOpen?.();
    await (player instanceof ModbusDevices ? serve(port, playback, player) : speak(port, playback, player));
    await port.drain?.();
    await sleep(LINGER_MS);
  } finally {
    await port.close();
  }
}
