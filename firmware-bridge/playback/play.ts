/** Plays rows as a device would send them, so that a gateway can be commissioned with no engine. */
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../core/input-error.ts";
import type { ProtocolName } from "../feed/protocol.ts";
import { Port, type PortSettings } from "../links/port.ts";
import { FrameFinder, REQUESTS, type Request } from "../modbus/rtu.ts";
import { type CanStyle, canSpeaker } from "./can.ts";
import { type Mischief, suffer } from "./faults.ts";
import { type LinesStyle, linesSpeaker } from "./lines.ts";
import { ModbusDevices } from "./modbus.ts";
import type { PlayedRow, PlayedSignal, Speaker } from "./script.ts";

export interface Playback extends PortSettings, LinesStyle, CanStyle {
  readonly signals: readonly PlayedSignal[];
  readonly rows: Iterable<PlayedRow>;
  readonly protocol: ProtocolName;
  readonly registers?: string;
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
  if (protocol === "modbus") throw new InputError("Modbus devices speak only when polled, so they need a serial port");
  return protocol === "lines" ? linesSpeaker(signals, playback) : canSpeaker(signals, protocol, playback);
}

/** Each row's records, and when they are due from the start. */
function* timetable(playback: Playback, speaker: Speaker): Generator<{ dueMs: number; records: Buffer[] }> {
  const { protocol, rows, intervalMs = protocol === "lines" ? 0 : DEFAULT_CAN_INTERVAL_MS } = playback;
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

async function send(port: Port, record: Buffer, mischief: Mischief | undefined): Promise<void> {
  const { bytes, late } = mischief ? suffer(record, mischief) : { bytes: record, late: false };
  if (late) await sleep(STALL_MS);
  await port.write(bytes);
}

async function speak(port: Port, playback: Playback, speaker: Speaker): Promise<void> {
  const began = performance.now();
  for (const { dueMs, records } of timetable(playback, speaker)) {
    const waitMs = began + dueMs - performance.now();
    if (waitMs > 0) await sleep(waitMs);
    // An SLCAN host's commands need no answer, but must not fill the buffer.
    port.readNow();
    for (const record of records) await send(port, record, playback.mischief);
  }
}

/** Time starts at the first request, so that the master sees the first row. */
async function serve(port: Port, { rows, intervalMs, mischief }: Playback, devices: ModbusDevices): Promise<void> {
  const requests: Request[] = [];
  const finder = new FrameFinder(REQUESTS, (request) => requests.push(request));
  const nextRequest = async () => {
    while (requests.length === 0) finder.push(await port.read());
    return requests.shift() as Request;
  };
  let request = await nextRequest();
  let endsAt = performance.now();
  for (const row of rows) {
    devices.show(row);
    endsAt += intervalMs ?? 0;
    const answered = new Set<string>();
    while (intervalMs === undefined ? !answered.has(JSON.stringify(request)) : performance.now() < endsAt) {
      answered.add(JSON.stringify(request));
      const reply = devices.answer(request);
      if (reply) await send(port, reply, mischief);
      request = await nextRequest();
    }
  }
}

export async function playOnPort(path: string, playback: Playback, onOpen?: () => void): Promise<void> {
  const { protocol, signals, registers } = playback;
  if (protocol === "modbus" && registers === undefined) throw new InputError("modbus needs --registers or --describe");
  const player = protocol === "modbus" ? new ModbusDevices(signals, registers as string) : speakerFor(playback);
  const port = await Port.open(path, playback);
  try {
    onOpen?.();
    await (player instanceof ModbusDevices ? serve(port, playback, player) : speak(port, playback, player));
    await port.drain();
    await sleep(LINGER_MS);
  } finally {
    await port.close();
  }
}
