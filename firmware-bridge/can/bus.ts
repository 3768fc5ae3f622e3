/** One CAN bus: from its frames to messages, and from those to the readings of its engines. */

import { formatHex } from "../../core/hex.ts";
import type { EngineTrack } from "../frames/engine-track.ts";
import type { Framer } from "../frames/framer.ts";
import { type Catalogue, frameKey } from "./catalogue.ts";
import { ADDRESS_CLAIM_PGN, type Controller, Controllers } from "./controllers.ts";
import { type ActiveFault, DM1_PGN, MIN_DM1_BYTES, readFaults } from "./faults.ts";
import type { CanFrame } from "./frame.ts";
import { Instances } from "./instances.ts";
import { pgnOf } from "./j1939.ts";
import { isFastPacket } from "./nmea2000.ts";
import type { CanSource } from "./options.ts";
import type { MessagePlan, Plan } from "./plan.ts";
import type { Message } from "./signal.ts";
import { Reassembler, TRANSPORT_CONTROL_PGN, TRANSPORT_DATA_PGN } from "./transport.ts";

/** Noise invents ids; a real bus has a few hundred. */
const MAX_IDS = 4096;

/** What the buses of one source share. */
export interface BusContext {
  readonly framer: Framer;
  readonly source: CanSource;
  readonly catalogue: Catalogue;
  readonly current: Plan;
  sawFaults(faults: readonly ActiveFault[]): void;
}

/** What is known of one id. */
interface Slot {
  readonly id: number;
  readonly extended: boolean;
  readonly message: Message | undefined;
  readonly isFastPacket: boolean;
  /** -1 unless the frame may be J1939 or NMEA 2000. */
  readonly pgn: number;
  count: number;
  /** The message's part of `whole`, which was current when the id last came. */
  plan: MessagePlan | undefined;
  whole: Plan | undefined;
}

export class Bus {
  private readonly slots = new Map<number, Slot>();
  /** By the part of their names that follows the bus's. */
  private readonly engines = new Map<string, EngineTrack>();
  /** Most messages come from the same engine as the one before. */
  private lastKey = "";
  private lastEngine: EngineTrack | undefined;
  private readonly reassembler: Reassembler;
  private readonly controllers: Controllers;
  private readonly instances: Instances;
  private readonly framer: Framer;
  /** The key of the engine that has the bus to itself, or is pinned. */
  private readonly soleKey: string;

  /** `engineName` replaces the name of that engine. */
  constructor(
    readonly name: string,
    private readonly context: BusContext,
    private readonly engineName: string | undefined,
  ) {
    const { framer, source } = context;
    this.framer = framer;
    this.soleKey = String(source.address ?? "");
    this.reassembler = new Reassembler((reason) => framer.drop(reason));
    this.controllers = new Controllers(source.address);
    this.instances = new Instances(
      (problem) => framer.say(problem),
      (key) => framer.listener.knows?.(this.nameOf(key)) ?? false,
    );
  }

  frame(frame: CanFrame): void {
    const { id, data, length } = frame;
    const slot = this.slots.get(frameKey(id, frame.extended)) ?? this.addSlot(frame);
    const { pgn } = slot;
    slot.count++;
    if (pgn === ADDRESS_CLAIM_PGN && length === 8) this.claim(frame, slot);
    else if (pgn < 0) this.receive(this.planFor(slot), pgn, this.soleKey, data, length);
    else {
      const sender = this.controllers.at(id & 0xff);
      if (!sender) this.framer.drop("other-address");
      else if (pgn === TRANSPORT_CONTROL_PGN || pgn === TRANSPORT_DATA_PGN) this.transport(frame, pgn, sender);
      else if (slot.isFastPacket && length <= 8) this.fastPacket(frame, slot, sender);
      else this.receive(this.planFor(slot), pgn, sender.label as string, data, length);
    }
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
    const { catalogue } = this.context;
    const exact = catalogue.findExact(id, extended);
    const pgn = extended && !exact ? pgnOf(id) : -1;
    const home = this.controllers.homeOf(id & 0xff);
    const message = pgn < 0 ? exact : catalogue.findByPgn(pgn, home);
    const isFast = message !== undefined && isFastPacket(pgn, message);
    const slot = { id, extended, message, isFastPacket: isFast, pgn, count: 0, plan: undefined, whole: undefined };
    this.slots.set(frameKey(id, extended), slot);
    return slot;
  }

  private claim({ id, data }: CanFrame, slot: Slot): void {
    const address = id & 0xff;
    const homeBefore = this.controllers.homeOf(address);
    this.controllers.claim(address, data);
    // A maker's own messages follow their sender to its new address.
    if (this.controllers.homeOf(address) !== homeBefore) this.slots.clear();
    // Unless its own signals are wanted, a claim gives no label: the controller may yet lose this address.
    const plan = this.planFor(slot);
    const sender = plan && this.controllers.at(address);
    this.receive(sender && plan, slot.pgn, sender?.label ?? "", data, 8);
  }

  private planFor(slot: Slot): MessagePlan | undefined {
    const { current } = this.context;
    if (slot.whole !== current) {
      slot.whole = current;
      slot.plan = slot.message && current.messages.get(slot.message);
    }
    return slot.plan;
  }

  private transport({ id, data, length }: CanFrame, pgn: number, { home, label }: Controller): void {
    const { catalogue, current } = this.context;
    const route = id & 0xffff;
    const planOf = (carried: number) => current.messages.get(catalogue.findByPgn(carried, home as number) as Message);
    const isWanted = (carried: number) =>
      (carried === DM1_PGN && current.faults.length > 0) || planOf(carried) !== undefined;
    if (length < 8) this.framer.drop("short");
    else if (pgn === TRANSPORT_CONTROL_PGN) this.reassembler.control(route, data, this.framer.timeMs(), isWanted);
    else {
      const whole = this.reassembler.packet(route, data, this.framer.timeMs());
      if (whole) this.receive(planOf(whole.pgn), whole.pgn, label as string, whole.data, whole.data.length);
    }
  }

  private fastPacket({ id, data, length }: CanFrame, slot: Slot, { label }: Controller): void {
    const plan = this.planFor(slot);
    // The last frame of a message need not be padded.
    data.fill(0xff, length, 8);
    const whole = plan && this.reassembler.fastPacket(slot.pgn, id & 0xff, data, this.framer.timeMs());
    if (whole) this.receive(plan, whole.pgn, label as string, whole.data, whole.data.length);
    if (!plan) this.framer.drop("not-wanted");
  }

  private receive(plan: MessagePlan | undefined, pgn: number, sender: string, data: Uint8Array, length: number): void {
    const listsFaults = pgn === DM1_PGN && this.context.current.faults.length > 0;
    if (plan) this.readSignals(plan, sender, data, length);
    if (listsFaults) this.readFaults(sender, data, length);
    if (!plan && !listsFaults) this.framer.drop("not-wanted");
  }

  /** Which engine a message is about: its sender, unless it names an engine, or one of several things. */
  private keyOf(plan: MessagePlan, sender: string, data: Uint8Array, length: number): string {
    if (plan.namesEngine) {
      const given = plan.reads.filter(({ reader }) => reader.field.lastByte > 0 && reader.isAvailable(data, length));
      return this.instances.engineOf(
        data[0],
        sender,
        given.map(({ route }) => route.offer),
      );
    }
    if (plan.subject.length === 0) return sender;
    const subject = plan.subject.map((field) => field.read(data));
    return subject.some(Boolean) ? `${sender}:${subject.join(".")}` : sender;
  }

  private readSignals(plan: MessagePlan, sender: string, data: Uint8Array, length: number): void {
    const { framer, context } = this;
    const key = this.keyOf(plan, sender, data, length);
    const engine = this.engine(key) ?? this.addEngine(key, plan.makesEngine && this.isInformative(plan, data, length));
    if (!engine) return;
    const before = context.current;
    engine.advance(framer.timeMs());
    const reads = context.current === before ? plan.reads : (context.current.messages.get(plan.message)?.reads ?? []);
    let short = false;
    for (let index = 0; index < reads.length; index++) {
      const { reader, route } = reads[index];
      if (!reader.isSelected(data, length)) continue;
      if (plan.namesEngine && this.instances.isAnothers(data[0], sender, route.offer)) continue;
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
    return this.framer.periodMs === undefined || reads.some(({ reader }) => reader.isAvailable(data, length));
  }

  private readFaults(key: string, data: Uint8Array, length: number): void {
    const { framer, context } = this;
    const engine =
      this.engine(key) ?? this.addEngine(key, context.current.faultsMakeEngine || framer.periodMs === undefined);
    if (engine && length < MIN_DM1_BYTES) framer.drop("short");
    if (!engine || length < MIN_DM1_BYTES) return;
    const faults = readFaults(data, length, context.source.spnMethod);
    context.sawFaults(faults);
    engine.advance(framer.timeMs());
    for (const { read, route } of context.current.faults) {
      const value = read(data[0], faults);
      framer.deliver(engine, route, value, Number.isNaN(value) ? "na" : "ok");
    }
  }

  private engine(key: string): EngineTrack | undefined {
    if (key !== this.lastKey || !this.lastEngine) this.lastEngine = this.engines.get(key);
    this.lastKey = key;
    return this.lastEngine;
  }

  private nameOf(key: string): string {
    return [this.name, key].filter(Boolean).join(":");
  }

  private addEngine(key: string, isEngine: boolean): EngineTrack | undefined {
    if (!isEngine) {
      this.framer.drop("not-wanted");
      return undefined;
    }
    const given = key === this.soleKey ? this.engineName : undefined;
    if (this.engineName !== given && this.soleKey === "") {
      this.framer.say(`engines go by their addresses, and not by the name ${this.engineName}, unless address pins one`);
    }
    const engine = this.framer.engine(given ?? (this.nameOf(key) || undefined));
    if (engine) this.engines.set(key, engine);
    return engine;
  }
}
