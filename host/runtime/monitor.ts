import { Header, VECTOR_BYTES } from "../../assembly/layout.ts";
import { categoryCode } from "../../core/signal.ts";
import type { Description } from "./description.ts";
import { Engine } from "./engine.ts";
import { readDescription } from "./read-description.ts";
import { seal } from "./seal.ts";
import { Machine } from "./wasm.ts";

/** A compiled pool, checked and ready to watch any number of engines. */
export class Monitor {
  readonly description: Description;
  /** The order of a frame's values. */
  readonly signals: readonly string[];
  /** The order of the verdict bits. */
  readonly rules: readonly string[];
  /** The parts that have lives of their own. */
  readonly components: readonly string[];
  /** The table's size without its description, and the size of one engine. */
  readonly tableBytes: number;
  readonly stateBytes: number;
  /** CRC-32 of the file. A saved engine belongs to the monitor with this checksum. */
  readonly checksum: number;
  private readonly machine: Machine;
  private readonly channelsByName: ReadonlyMap<string, Description["channels"][number]>;

  private constructor(file: Uint8Array) {
    this.machine = new Machine(file);
    this.description = readDescription(file, this.machine);
    this.signals = this.description.signals.map(({ name }) => name);
    this.rules = this.description.rules.map(({ name }) => name);
    this.components = (this.description.components ?? []).map(({ name }) => name);
    this.channelsByName = new Map(this.description.channels.map((channel) => [channel.name, channel]));
    this.tableBytes = this.machine.header(Header.TableBytes);
    this.stateBytes = this.machine.engineBytes;
    this.checksum = this.machine.header(Header.Checksum);
  }

  /** Copies the bytes. A damaged, truncated or foreign file is refused with an `InputError` that gives the reason. */
  static async load(file: Uint8Array | ArrayBuffer): Promise<Monitor> {
    return Monitor.loadSync(file);
  }

  static loadSync(file: Uint8Array | ArrayBuffer): Monitor {
    return new Monitor(ArrayBuffer.isView(file) ? file : new Uint8Array(file));
  }

  /** One with no signals and no rules, whose engines only count frames: what a gateway runs while it just records. */
  static blank(): Monitor {
    const table = { records: [], railBytes: VECTOR_BYTES, rowBytes: 2 * VECTOR_BYTES, stateBytes: 0, verdictsAt: 0 };
    return new Monitor(seal(table, { text: "", signals: [], channels: [], rules: [], conditions: [] }));
  }

  /** A new engine, at the start of a life. */
  engine(): Engine {
    return new Engine(this.machine, this.description, this.channelsByName);
  }

  /** What to put in a frame for a category's value. */
  code(signal: string, value: string): number {
    const found = this.description.signals.find(({ name }) => name === signal);
    if (!found?.categories) throw new RangeError(`the monitor has no category called ${signal}`);
    return categoryCode(found, value);
  }
}
