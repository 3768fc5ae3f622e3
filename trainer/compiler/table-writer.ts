/** The table being written: its records, and where each node's result lies in a row. */
import { Field, type Op, VECTOR_BYTES } from "../../assembly/layout.ts";
import { type Literal, type NodeId, nodeOf } from "./graph.ts";

export function roundUp(size: number, multiple: number): number {
  return Math.ceil(size / multiple) * multiple;
}

export function chunks<Item>(items: readonly Item[], size: number): Item[][] {
  const found: Item[][] = [];
  for (let at = 0; at < items.length; at += size) found.push(items.slice(at, at + size));
  return found;
}

export function padded<Item>(items: readonly Item[], length: number, filler: Item): Item[] {
  return items.concat(Array(length - items.length).fill(filler));
}

/** Hands out consecutive parts of a region. */
class Region {
  constructor(public end: number) {}

  take(bytes: number, alignment = bytes): number {
    const at = roundUp(this.end, alignment);
    this.end = at + bytes;
    return at;
  }

  get size(): number {
    return roundUp(this.end, VECTOR_BYTES);
  }
}

export class RecordWriter {
  readonly bytes: Buffer;

  constructor(size: number) {
    // From Node's pool, as a buffer of its own costs more than the rest of a record.
    this.bytes = Buffer.allocUnsafe(roundUp(size, VECTOR_BYTES)).fill(0);
  }

  words(at: number, ...values: number[]): this {
    for (let word = 0; word < values.length; word++) this.bytes.writeInt32LE(values[word] | 0, at + 4 * word);
    return this;
  }

  floats(at: number, values: readonly number[]): this {
    // A NaN's bits depend on the processor that made it, and a table's bytes must not.
    for (let word = 0; word < values.length; word++)
      this.bytes.writeFloatLE(Number.isNaN(values[word]) ? Number.NaN : values[word], at + 4 * word);
    return this;
  }
}

export class TableWriter {
  readonly records: Buffer[] = [];
  /**
   * A vector in, so that an operand's window can end at the last byte that it needs. One that took in later bytes
   * would wait for their stores, which costs a single frame a fifth of its time.
   */
  readonly rail = new Region(VECTOR_BYTES);
  readonly row: Region;
  readonly state = new Region(0);
  /** A value's byte in a row, or a truth's bit in a rail. */
  readonly places = new Map<NodeId, number>([[0, 0]]);
  /** Where values have been picked together, by the places that they came from. */
  readonly picks = new Map<string, number>();

  /** Where the state of the component being written begins, if one is. */
  partAt: number | undefined;

  /** Values lie after the two rails, so their size must be known first. */
  constructor(readonly railBytes: number) {
    this.row = new Region(2 * railBytes);
  }

  record(op: Op, size: number, out: number, stateBytes = 0): RecordWriter {
    const writer = new RecordWriter(size);
    const state = stateBytes > 0 ? this.state.take(stateBytes, VECTOR_BYTES) : 0;
    this.records.push(writer.words(Field.Op, op, writer.bytes.length, out, state).bytes);
    return writer;
  }

  placeOf(id: NodeId): number {
    const place = this.places.get(id);
    if (place === undefined) throw new Error(`node ${id} is read before it is computed`);
    return place;
  }

  /** A graph's literal as the table writes it. */
  literalOf(literal: Literal): number {
    return 2 * this.placeOf(nodeOf(literal)) + (literal & 1);
  }
}
