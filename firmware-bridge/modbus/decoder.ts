/** The `modbus` protocol: polls the wanted registers of a map. It only ever reads. */
import { list } from "../../core/wording.ts";
import type { Decoder } from "../driver/over-link.ts";
import type { Framer } from "../frames/framer.ts";
import type { Route } from "../frames/routes.ts";
import { type Connection, DEFAULT_BAUD, pause } from "../links/link.ts";
import { gatheredAsOffered, type Offer, type Wanted } from "../source/source.ts";
import { type Block, Blocks } from "./blocks.ts";
import type { Master } from "./master.ts";
import { isModbusTcp, type ModbusSource } from "./options.ts";
import { qualityOf, type Register, readStored, valueIn } from "./register.ts";
import { RtuMaster } from "./rtu-master.ts";
import { TcpMaster } from "./tcp-master.ts";

const DEFAULT_TIMEOUT_MS = 500;
const MAX_DEFAULT_POLL_MS = 1000;
/** The exceptions that are not about what was asked. */
const EXCUSES: Readonly<Record<number, string>> = {
  5: "is busy",
  6: "is busy",
  10: "cannot be reached by its gateway",
  11: "does not answer its gateway",
};

function spellBlock({ registers, address }: Block): string {
  return `${list(registers.map(({ name }) => name))} (address ${address})`;
}

export class ModbusDecoder implements Decoder {
  private readonly offers: readonly Offer[];
  private readonly master: Master;
  private readonly pollMs: number;
  private readonly blocks = new Blocks();
  private routesByName = new Map<string, Route[]>();
  private polling = Promise.resolve();

  constructor(
    private readonly framer: Framer,
    private readonly registers: readonly Register[],
  ) {
    const source: ModbusSource = framer.source;
    const { baud = DEFAULT_BAUD, timeoutMs = DEFAULT_TIMEOUT_MS, periodMs, pollMs } = source;
    const offers = registers.map(({ name, unit, labels, gather }) => ({ name, unit, labels, gather }));
    this.offers = [...new Map(offers.map((offer) => [offer.name, offer])).values()];
    const drop = (reason: string) => framer.drop(reason);
    this.master = isModbusTcp(source) ? new TcpMaster(timeoutMs, drop) : new RtuMaster(timeoutMs, drop, baud);
    this.pollMs = pollMs ?? Math.min(periodMs ?? MAX_DEFAULT_POLL_MS, MAX_DEFAULT_POLL_MS);
  }

  plan({ signals }: Wanted): void {
    const { framer, offers } = this;
    framer.want(gatheredAsOffered(signals, offers, framer.check(signals, offers)));
    framer.route(offers);
    this.routesByName = new Map(offers.map(({ name }) => [name, []]));
    for (const route of framer.routes) this.routesByName.get(offers[route.offer].name)?.push(route);
    this.blocks.want(this.registers.filter(({ name }) => this.routesByName.get(name)?.length));
  }

  /** A request of the last connection may still be waiting, and a line has room for one. */
  connect(connection: Connection): Promise<void> {
    this.polling = this.polling.then(() => this.keepPolling(connection));
    return this.polling;
  }

  push(chunk: Buffer): void {
    this.master.push(chunk);
  }

  private async keepPolling(connection: Connection): Promise<void> {
    for (let dueAt = performance.now(); !connection.signal.aborted; ) {
      const stored = new Map<Register, number>();
      for (const block of this.blocks.due()) await this.read(block, connection, stored);
      if (!connection.signal.aborted) this.deliver(stored);
      await this.master.idle(connection, (device) => this.blocks.probes(device));
      dueAt = Math.max(dueAt + this.pollMs, performance.now());
      await pause(dueAt - performance.now(), connection.signal);
    }
  }

  private async read(block: Block, connection: Connection, stored: Map<Register, number>): Promise<void> {
    const { framer, blocks } = this;
    const answer = await this.master.ask(block, connection);
    const complain = (complaint: string) => {
      const problem = `Modbus device ${block.device} ${complaint}`;
      connection.suspect(problem);
      framer.say(problem);
    };
    if (answer === "unsure") return;
    if (answer === "missed") {
      const answersOthers = [...stored.keys()].some(({ device }) => device === block.device);
      complain(blocks.noteMiss(block, answersOthers) ? `ignores requests for ${spellBlock(block)}` : "does not answer");
    } else if (typeof answer === "number") {
      const halves = answer in EXCUSES ? [] : blocks.split(block);
      for (const half of halves) await this.read(half, connection, stored);
      if (halves.length > 0) return;
      framer.drop("exception");
      complain(`${EXCUSES[answer] ?? `refuses to give ${spellBlock(block)}`}: exception ${answer}`);
    } else {
      connection.suspect(undefined);
      blocks.noteAnswer(block);
      for (const register of block.registers) {
        stored.set(register, readStored(register, answer, register.address - block.address));
      }
    }
  }

  private deliver(stored: ReadonlyMap<Register, number>): void {
    const { framer } = this;
    framer.nowMs = performance.now();
    const byEngine = new Map<string | undefined, Register[]>();
    for (const register of stored.keys()) {
      if (!byEngine.get(register.engine)?.push(register)) byEngine.set(register.engine, [register]);
    }
    for (const [name, registers] of byEngine) {
      const engine = framer.engine(name);
      if (!engine) continue;
      engine.advance(framer.nowMs);
      const row = new Float64Array(framer.signals.length).fill(Number.NaN);
      for (const register of registers) {
        const whole = stored.get(register) as number;
        for (const route of this.routesByName.get(register.name) ?? []) {
          row[route.slot] = framer.deliver(engine, route, valueIn(register, whole), qualityOf(register, whole));
        }
      }
      if (framer.periodMs === undefined) engine.row(row);
    }
  }
}
