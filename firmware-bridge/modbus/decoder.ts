/** The `modbus` protocol: polls the wanted registers of a map. It only ever reads. */
import type { Decoder, Framer } from "../frames/framer.ts";
import type { Route } from "../frames/routes.ts";
import { type Connection, DEFAULT_BAUD, pause } from "../links/link.ts";
import type { Offer, Wanted } from "../source/source.ts";
import { readRegisterMap } from "./map.ts";
import { Master } from "./master.ts";
import type { ModbusSource } from "./options.ts";
import { type Register, readRegister, sizeOf } from "./register.ts";
import { MAX_REGISTERS, type Request } from "./rtu.ts";

const DEFAULT_TIMEOUT_MS = 500;
const MAX_DEFAULT_POLL_MS = 1000;

interface Block extends Request {
  count: number;
  readonly registers: Register[];
}

/** Neighbouring registers are read together. Gaps are not bridged, as many devices refuse to read across one. */
export function blocksOf(registers: readonly Register[]): Block[] {
  const blocks: Block[] = [];
  const inOrder = registers.toSorted(
    (a, b) => a.device - b.device || a.functionCode - b.functionCode || a.address - b.address,
  );
  for (const register of inOrder) {
    const { device, functionCode, address } = register;
    const end = address + sizeOf(register);
    const last = blocks.at(-1);
    const sameTable = last?.device === device && last.functionCode === functionCode;
    if (sameTable && address <= last.address + last.count && end - last.address <= MAX_REGISTERS) {
      last.count = Math.max(last.count, end - last.address);
      last.registers.push(register);
    } else blocks.push({ device, functionCode, address, count: end - address, registers: [register] });
  }
  return blocks;
}

export class ModbusDecoder implements Decoder {
  private readonly registers: readonly Register[];
  private readonly offers: readonly Offer[];
  private readonly master: Master;
  private readonly pollMs: number;
  private blocks: readonly Block[] = [];
  private routesByName = new Map<string, Route[]>();
  private polling = Promise.resolve();

  constructor(private readonly framer: Framer) {
    const {
      registers,
      baud = DEFAULT_BAUD,
      timeoutMs = DEFAULT_TIMEOUT_MS,
      periodMs,
      pollMs,
    }: ModbusSource = framer.source;
    this.registers = readRegisterMap(registers as string);
    this.offers = [...new Map(this.registers.map(({ name, unit, labels }) => [name, { name, unit, labels }])).values()];
    this.master = new Master(timeoutMs, baud, (reason) => framer.drop(reason));
    this.pollMs = pollMs ?? Math.min(periodMs ?? MAX_DEFAULT_POLL_MS, MAX_DEFAULT_POLL_MS);
  }

  plan({ signals }: Wanted): void {
    const { framer, offers } = this;
    framer.check(signals, offers);
    framer.want(signals);
    framer.route(offers);
    this.routesByName = new Map(
      offers.map(({ name }, offer) => [name, framer.routes.filter((route) => route.offer === offer)]),
    );
    this.blocks = blocksOf(this.registers.filter(({ name }) => this.routesByName.get(name)?.length));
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
      const raws = await this.poll(connection);
      if (!connection.signal.aborted) this.deliver(raws);
      await this.master.probe(connection);
      dueAt = Math.max(dueAt + this.pollMs, performance.now());
      await pause(dueAt - performance.now(), connection.signal);
    }
  }

  private async poll(connection: Connection): Promise<Map<Register, number>> {
    const raws = new Map<Register, number>();
    for (const block of this.blocks) {
      const answer = await this.master.ask(block, connection);
      const what = `${block.registers[0].name} (address ${block.address})`;
      if (typeof answer === "number") {
        this.framer.drop("exception");
        this.framer.say(`Modbus device ${block.device} refuses to give ${what}: exception ${answer}`);
      } else if (answer) {
        for (const register of block.registers) {
          raws.set(register, readRegister(register, answer, 2 * (register.address - block.address)));
        }
      } else if (!connection.signal.aborted) this.framer.say(`Modbus device ${block.device} does not answer`);
    }
    return raws;
  }

  private deliver(raws: ReadonlyMap<Register, number>): void {
    const { framer } = this;
    framer.nowMs = performance.now();
    const byEngine = new Map<string | undefined, Register[]>();
    for (const register of raws.keys())
      byEngine.set(register.engine, [...(byEngine.get(register.engine) ?? []), register]);
    for (const [name, registers] of byEngine) {
      const engine = framer.engine(name);
      if (!engine) continue;
      engine.advance(framer.nowMs);
      const row = new Float64Array(framer.signals.length).fill(Number.NaN);
      for (const register of registers) {
        const raw = raws.get(register) as number;
        const quality = register.faultCodes.includes(raw) ? "error" : Number.isFinite(raw) ? "ok" : "na";
        for (const route of this.routesByName.get(register.name) ?? []) {
          row[route.slot] = framer.deliver(engine, route, raw * register.scale + register.offset, quality);
        }
      }
      if (framer.periodMs === undefined) engine.row(row);
    }
  }
}
