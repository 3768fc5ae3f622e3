/** From CAN frames to readings. Each protocol that carries them adds how its lines are read. */

import { InputError } from "../../core/input-error.ts";
import { list } from "../../core/wording.ts";
import type { Decoder } from "../driver/over-link.ts";
import type { Framer } from "../frames/framer.ts";
import { mappingFinder } from "../frames/routes.ts";
import type { LineSplitter } from "../links/splitter.ts";
import { gatheredAsOffered, type Offer, type Wanted } from "../source/source.ts";
import { Bus, type BusContext } from "./bus.ts";
import { Catalogue } from "./catalogue.ts";
import { type ActiveFault, FAULT_SUMMARY, faultName, parseFaultName } from "./faults.ts";
import type { CanFrame, FrameReceiver } from "./frame.ts";
import type { CanSource } from "./options.ts";
import { Plan } from "./plan.ts";

const MAX_BUSES = 64;
const MAX_FAULT_SIGNALS = 256;

export abstract class CanDecoder implements Decoder, FrameReceiver, BusContext {
  readonly catalogue: Catalogue;
  current: Plan;
  readonly source: CanSource;
  protected abstract readonly splitter: LineSplitter;
  /** What to say if no line was a frame. */
  protected abstract readonly noFrames: string;
  private readonly buses = new Map<string, Bus>();
  private lastBus: Bus | undefined;
  /** The fault codes that have been wanted or seen. Any other can be had by naming it. */
  private readonly faultNames = new Set<string>();

  constructor(readonly framer: Framer) {
    if (framer.periodMs === undefined && framer.listener.frame) {
      throw new InputError("CAN signals come at their own rates, so frames need a period, such as 1s");
    }
    this.source = framer.source;
    this.catalogue = new Catalogue(this.source);
    this.current = new Plan(this.catalogue, [], []);
  }

  plan({ signals }: Wanted): void {
    const { framer } = this;
    const mappingOf = mappingFinder(framer.source);
    const taken = new Set(this.catalogue.offers.map(({ name }) => name));
    for (const { name } of signals) {
      const { from = name } = mappingOf(name);
      const fault = taken.has(from) ? undefined : parseFaultName(from);
      if (fault) this.faultNames.add(faultName(fault));
    }
    const offers = this.offers();
    const routes = framer.check(signals, offers);
    this.current = new Plan(this.catalogue, offers, routes);
    framer.want(gatheredAsOffered(signals, offers, routes));
    framer.route(offers);
    for (const warning of this.current.warnings) framer.say(warning);
  }

  push(chunk: Buffer): void {
    this.splitter.push(chunk);
  }

  interrupt(): void {
    this.splitter.interrupt();
  }

  end(): void {
    this.splitter.end();
  }

  explain(): string {
    const seen = [...this.buses.values()].flatMap((bus) => bus.seen()).sort((a, b) => b.count - a.count);
    if (seen.length === 0) return this.noFrames;
    const { dbc = "the built-in engine messages", j1939 } = this.source;
    const exact = j1939 === undefined && !this.catalogue.hasJ1939 && seen.some(({ text }) => text.includes("PGN"));
    const hint = exact ? " (ids are matched exactly: if the bus is J1939, set j1939)" : "";
    const heard = list(seen.map(({ text, count }) => `${text} x${count}`));
    return `no frame matches a wanted signal of ${dbc}${hint}; seen: ${heard}`;
  }

  drop(reason: string, count?: number): void {
    this.framer.drop(reason, count);
  }

  frame(frame: CanFrame): void {
    const { framer } = this;
    framer.position.line = this.splitter.lineNumber;
    framer.position.timeMs = frame.timeMs;
    if (Number.isNaN(frame.timeMs) && framer.periodMs !== undefined && !framer.timedByArrival) {
      // Among timed lines, one without a time has lost its start.
      if (this.lastBus) return void this.drop("bad-time");
      framer.untimed();
    }
    const bus = frame.bus === this.lastBus?.name ? this.lastBus : this.findBus(frame.bus);
    bus?.frame(frame);
  }

  sawFaults(faults: readonly ActiveFault[]): void {
    const known = this.faultNames.size;
    for (const { spns, fmi } of faults) {
      if (spns.length > 1)
        this.framer.say("a fault code is in an old layout, so its SPN is unknown; give --spn-method");
      else if (this.faultNames.size < MAX_FAULT_SIGNALS) this.faultNames.add(faultName({ spn: spns[0], fmi }));
    }
    if (this.faultNames.size === known) return;
    this.framer.offers = this.offers();
    this.framer.listener.offered?.(this.framer.offers);
  }

  private offers(): Offer[] {
    const { offers, hasJ1939 } = this.catalogue;
    const faults = [...FAULT_SUMMARY, ...[...this.faultNames].map((name) => ({ name, diagnostic: true }))];
    const taken = new Set(offers.map(({ name }) => name));
    return hasJ1939 ? [...offers, ...faults.filter(({ name }) => !taken.has(name))] : offers;
  }

  private findBus(name: string): Bus | undefined {
    const { source } = this;
    let bus = this.buses.get(name);
    if (!bus && (source.interface ?? name) === name && this.buses.size < MAX_BUSES) {
      bus = new Bus(name, this, this.buses.size === 0 ? source.engine : undefined);
      this.buses.set(name, bus);
    }
    if (bus) this.lastBus = bus;
    else this.drop("other-interface");
    return bus;
  }
}
