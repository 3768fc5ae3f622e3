/** Puts together the messages that span several frames: J1939 transport and NMEA 2000 fast-packet. It only listens. */
import { MAX_FRAME_BYTES, type OutgoingFrame } from "./frame.ts";
import { identifier } from "./j1939.ts";

export const TRANSPORT_CONTROL_PGN = 0xec00;
export const TRANSPORT_DATA_PGN = 0xeb00;
const REQUEST_TO_SEND = 0x10;
const BROADCAST = 0x20;
const ABORT = 0xff;
const PACKET_BYTES = 7;
const FIRST_FAST_PACKET_BYTES = 6;
const MAX_PACKET_GAP_MS = 750;
/** A sender in a connection also waits for the receiver. */
const MAX_CONNECTED_GAP_MS = 1250;
const MAX_SESSIONS = 256;

/** A message under way. */
export interface Session {
  readonly pgn: number;
  readonly data: Uint8Array;
  /** In a connection, the receiver may ask for packets again. */
  readonly connected: boolean;
  next: number;
  heardAt: number;
}

/** The sessions of one bus. */
export class Reassembler {
  private readonly sessions = new Map<number, Session>();

  constructor(private readonly drop: (reason: string) => void) {}

  /** `route` is an id's destination and source. Only a PGN that `isWanted` starts a session. */
  control(route: number, data: Uint8Array, timeMs: number, isWanted: (pgn: number) => boolean): void {
    const [kind, sizeLow, sizeHigh, packets] = data;
    const size = sizeLow | (sizeHigh << 8);
    const pgn = data[5] | (data[6] << 8) | (data[7] << 16);
    if (kind === ABORT) {
      const reversed = (route >> 8) | ((route & 0xff) << 8);
      for (const key of [route, reversed]) if (this.sessions.get(key)?.pgn === pgn) this.abandon(key);
    }
    if (kind !== BROADCAST && kind !== REQUEST_TO_SEND) return;
    this.abandon(route);
    if (size <= 8 || packets !== Math.ceil(size / PACKET_BYTES)) this.drop("broken-transfer");
    else if (isWanted(pgn)) this.begin(route, pgn, size, kind === REQUEST_TO_SEND, timeMs);
  }

  /** The session that this packet completes, if it does. */
  packet(route: number, data: Uint8Array, timeMs: number): Session | undefined {
    if (!this.sessions.has(route)) this.drop("not-wanted");
    return this.append(route, data[0], (data[0] - 1) * PACKET_BYTES, data, timeMs);
  }

  /** As `packet`. A frame's first byte is a 3-bit count of messages and a 5-bit count of frames. */
  fastPacket(pgn: number, source: number, data: Uint8Array, timeMs: number): Session | undefined {
    const key = ~((pgn << 8) | source);
    const index = data[0] & 0x1f;
    if (index > 0) {
      if (!this.sessions.has(key)) this.drop("broken-transfer");
      return this.append(key, data[0], FIRST_FAST_PACKET_BYTES + (index - 1) * PACKET_BYTES, data, timeMs);
    }
    this.abandon(key);
    const session = this.begin(key, pgn, Math.min(data[1], MAX_FRAME_BYTES), false, timeMs);
    session.data.set(data.subarray(2, 2 + Math.min(session.data.length, FIRST_FAST_PACKET_BYTES)));
    session.next = data[0] + 1;
    if (session.data.length > FIRST_FAST_PACKET_BYTES) return undefined;
    this.sessions.delete(key);
    return session;
  }

  private begin(key: number, pgn: number, size: number, connected: boolean, heardAt: number): Session {
    if (this.sessions.size >= MAX_SESSIONS) this.abandon(this.sessions.keys().next().value as number);
    const session = { pgn, data: new Uint8Array(size), connected, next: 1, heardAt };
    this.sessions.set(key, session);
    return session;
  }

  private append(key: number, sequence: number, at: number, data: Uint8Array, timeMs: number): Session | undefined {
    const session = this.sessions.get(key);
    if (!session) return undefined;
    const inOrder = sequence === session.next || (session.connected && sequence >= 1 && sequence < session.next);
    const late = timeMs - session.heardAt > (session.connected ? MAX_CONNECTED_GAP_MS : MAX_PACKET_GAP_MS);
    if (!inOrder || late || at >= session.data.length) {
      this.abandon(key);
      return undefined;
    }
    session.data.set(data.subarray(1, 1 + Math.min(PACKET_BYTES, session.data.length - at)), at);
    session.next = sequence + 1;
    session.heardAt = timeMs;
    if (at + PACKET_BYTES < session.data.length) return undefined;
    this.sessions.delete(key);
    return session;
  }

  private abandon(key: number): void {
    if (this.sessions.delete(key)) this.drop("broken-transfer");
  }
}

function packets(id: number, payload: readonly number[], firstSequence: number): OutgoingFrame[] {
  return Array.from({ length: Math.ceil(payload.length / PACKET_BYTES) }, (_, index) => {
    const data = new Uint8Array(8).fill(0xff);
    data.set([firstSequence + index, ...payload.slice(index * PACKET_BYTES, (index + 1) * PACKET_BYTES)]);
    return { id, extended: true, data };
  });
}

export function broadcastFrames(pgn: number, source: number, message: Uint8Array): OutgoingFrame[] {
  const body = packets(identifier(TRANSPORT_DATA_PGN, source), [...message], 1);
  const data = Uint8Array.of(
    BROADCAST,
    message.length,
    message.length >> 8,
    body.length,
    0xff,
    pgn,
    pgn >> 8,
    pgn >> 16,
  );
  return [{ id: identifier(TRANSPORT_CONTROL_PGN, source), extended: true, data }, ...body];
}

export function fastPacketFrames(id: number, message: Uint8Array, messageCount: number): OutgoingFrame[] {
  return packets(id, [message.length, ...message], (messageCount & 7) << 5);
}
