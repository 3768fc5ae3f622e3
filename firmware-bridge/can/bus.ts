/** One CAN bus: from its frames to messages, and from those to the readings of its engines. */

import { formatHex } from "../../core/hex.ts";
import type { EngineTrack } from "../frames/engine-track.ts";
import type { Framer } from "../frames/framer.ts";
import { type Catalogue, frameKey } from "./catalogue.ts";
import { DM1_PGN, type Fault, MIN_DM1_BYTES, readFaults } from "./faults.ts";
import type { CanFrame } from "./frame.ts";
import { ENGINE_DYNAMIC_PGN, hasEngineInstance, pgnOf } from "./j1939.ts";
import type { CanSource } from "./options.ts";
import type { MessagePlan, Plan } from "./plan.ts";
import type { Message } from "./signal.ts";
import { Reassembler, TRANSPORT_CONTROL_PGN, TRANSPORT_DATA_PGN } from "./transport.ts";

/** Noise invents ids; a real bus has a few hundred. */
const MAX_IDS = 4096;
/** Keys of engines that no source address names. */
const WHOLE_BUS = -1;
const FIRST_INSTANCE = 256;

/** What the buses of one source share. */
export interface BusContext {
  readonly framer: Framer;
  readonly source: CanSource;
  readonly catalogue: Catalogue;
  readonly current: Plan;
  sawFaults(faults: readonly Fault[]): void;
}

/** What is known of one id. */
interface Slot {
  readonly id: number;
  readonly extended: boolean;
  readonly message: Message | undefined;
  /** -1 unless the frame may be J1939 or NMEA 2000. */
  readonly pgn: number;
  count: number;
  /** The message's part of `whole`, which was current when the id last came. */
  plan: MessagePlan | undefined;
  whole: Plan | undefined;
}

export class Bus {
  private readonly slots = new Map<number, Slot>();
  private readonly engines = new Map<number, EngineTrack>();
  /** Most messages come from the same engine as the one before. */
  private lastKey = WHOLE_BUS;
  private lastEngine: EngineTrack | undefined;
  private readonly reassembler: Reassembler;
  private readonly framer: Framer;
  private readonly address: number | undefined;

  /** `engineName` replaces the name of the engine that has the bus to itself, or is pinned. */
  constructor(
    readonly name: string,
    private readonly context: BusContext,
    private readonly engineName: string | undefined,
  ) {
    this.framer = context.framer;
    this.address = context.source.address;
    this.reassembler = new Reassembler((reason) => this.framer.drop(reason));
  }

  frame(frame: CanFrame): void {
    const slot = this.slots.get(frameKey(frame.id, frame.extended)) ?? this.addSlot(frame);
    const { message, pgn } = slot;
    const source = frame.id & 0xff;
    slot.count++;
    if (pgn >= 0 && this.address !== undefined && source !== this.address) this.framer.drop("other-address");
    else if (pgn === TRANSPORT_CONTROL_PGN || pgn === TRANSPORT_DATA_PGN) this.transport(frame, pgn);
    else if (pgn === ENGINE_DYNAMIC_PGN && message && message.length > 8 && frame.length <= 8)
      this.fastPacket(frame, slot);
    else this.receive(this.planFor(slot), pgn, source, frame.data, frame.length);
  }

  /** The ids that were seen, and how often. */
  seen(): { text: string; count: number }[] {
    return [...this.slots.values()].map(({ id, extended, count }) => {
      const text = extended ? `${formatHex(id, 8)} (PGN ${pgnOf(id)} from ${id & 0xff})` : formatHex(id, 3);
      return { text: this.name ? `${this.name} ${text}` : text, count };
    });
  }

  private addSlot({ id, extended }: CanFrame): Slot {
    if (this.slots.size >= MAX_IDS) this.slots.clear();
    const message = this.context.catalogue.find(id, extended);
    const pgn = extended && message?.family !== "plain" ? pgnOf(id) : -1;
    const slot = { id, extended, message, pgn, count: 0, plan: undefined, whole: undefined };
    this.slots.set(frameKey(id, extended), slot);
    return slot;
  }

  private planFor(slot: Slot): MessagePlan | undefined {
    const { current } = this.context;
    if (slot.whole !== current) {
      slot.whole = current;
      slot.plan = slot.message && current.messages.get(slot.message);
    }
    return slot.plan;
  }

  private transport({ id, data, length }: CanFrame, pgn: number): void {
    const { catalogue, current } = this.context;
    const [route, source] = [id & 0xffff, id & 0xff];
    const planOf = (carried: number) => current.messages.get(catalogue.findByPgn(carried, source) as Message);
    const isWanted = (carried: number) =>
      (carried === DM1_PGN && current.faults.length > 0) || planOf(carried) !== undefined;
    if (length < 8) this.framer.drop("short");
    else if (pgn === TRANSPORT_CONTROL_PGN) this.reassembler.control(route, data, this.framer.timeMs(), isWanted);
    else {
      const whole = this.reassembler.packet(route, data, this.framer.timeMs());
      if (whole) this.receive(planOf(whole.pgn), whole.pgn, source, whole.data, whole.data.length);
    }
  }

  private fastPacket({ id, data, length }: CanFrame, slot: Slot): void {
    // The last frame of a message need not be padded.
    data.fill(0xff, length, 8);
    const whole = this.reassembler.fastPacket(ENGINE_DYNAMIC_PGN, id & 0xff, data, this.framer.timeMs());
    if (whole) this.receive(this.planFor(slot), whole.pgn, id & 0xff, whole.data, whole.data.length);
  }

  private receive(plan: MessagePlan | undefined, pgn: number, source: number, data: Uint8Array, length: number): void {
    const listsFaults = pgn === DM1_PGN && this.context.current.faults.length > 0;
    const key = pgn < 0 ? (this.address ?? WHOLE_BUS) : hasEngineInstance(pgn) ? FIRST_INSTANCE + data[0] : source;
    if (plan) this.readSignals(plan, key, data, length);
    if (listsFaults) this.readFaults(key, data, length);
    if (!plan && !listsFaults) this.framer.drop("not-wanted");
  }

  private readSignals(plan: MessagePlan, key: number, data: Uint8Array, length: number): void {
    const { framer, context } = this;
    const engine = this.engine(key) ?? this.addEngine(key, plan.makesEngine && this.isInformative(plan, data, length));
    if (!engine) return;
    const before = context.current;
    engine.advance(framer.timeMs());
    const reads = context.current === before ? plan.reads : (context.current.messages.get(plan.message)?.reads ?? []);
    let short = false;
    for (let index = 0; index < reads.length; index++) {
      const { reader, route } = reads[index];
      if (!reader.isSelected(data, length)) continue;
      if (reader.field.lastByte >= length) short = true;
      else {
        const raw = reader.field.read(data);
        framer.deliver(engine, route, reader.scaled(raw), reader.quality(raw));
      }
    }
    if (short) framer.drop("short");
  }

  /** Other controllers send the engine's messages too, with its signals not available. Only frames need an engine. */
  private isInformative({ reads }: MessagePlan, data: Uint8Array, length: number): boolean {
    return (
      this.framer.periodMs === undefined ||
      reads.some(({ reader }) => reader.field.lastByte < length && reader.quality(reader.field.read(data)) !== "na")
    );
  }

  private readFaults(key: number, data: Uint8Array, length: number): void {
    const { framer, context } = this;
    const engine =
      this.engine(key) ?? this.addEngine(key, context.current.faultsMakeEngine || framer.periodMs === undefined);
    if (engine && length < MIN_DM1_BYTES) framer.drop("short");
    if (!engine || length < MIN_DM1_BYTES) return;
    const faults = readFaults(data, length);
    context.sawFaults(faults);
    engine.advance(framer.timeMs());
    for (const { read, route } of context.current.faults) {
      const value = read(data[0], faults);
      framer.deliver(engine, route, value, Number.isNaN(value) ? "na" : "ok");
    }
  }

  private engine(key: number): EngineTrack | undefined {
    if (key !== this.lastKey || !this.lastEngine) this.lastEngine = this.engines.get(key);
    this.lastKey = key;
    return this.lastEngine;
  }

  private addEngine(key: number, isEngine: boolean): EngineTrack | undefined {
    if (!isEngine) {
      this.framer.drop("not-wanted");
      return undefined;
    }
    const own = key === WHOLE_BUS ? "" : key < FIRST_INSTANCE ? String(key) : `engine${key - FIRST_INSTANCE}`;
    const given = key === (this.address ?? WHOLE_BUS) ? this.engineName : undefined;
    if (this.engineName !== given && this.address === undefined) {
      this.framer.say(`engines go by their addresses, and not by the name ${this.engineName}, unless address pins one`);
    }
    const engine = this.framer.engine(given ?? ([this.name, own].filter(Boolean).join(":") || undefined));
    if (engine) this.engines.set(key, engine);
    return engine;
  }
}
