/**
 * CAN frames as a table, read by its header:
 *
 *     Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,...                          SavvyCAN
 *     TimestampEpoch;BusChannel;ID;IDE;DLC;DataLength;...;DataBytes         CANedge
 *     timestamp,arbitration_id,extended,remote,error,dlc,data               python-can
 */
import { parseFlag, parseNumber, provenMark } from "../../core/cells.ts";
import { nameKey } from "../../core/names.ts";
import { Cutter, SEPARATORS, SPACE } from "../../table/cells/cutter.ts";
import { type CanFrame, FD_LENGTHS, MAX_STANDARD_ID, type Outcome } from "../can/frame.ts";
import { LineScanner, parseLogTime } from "./scanner.ts";

const [POINT, ZERO, LETTER_X] = Buffer.from(".0x");
const LOWER_CASE = 0x20;

/** The name keys of each column; where there are several, the first is preferred. */
const COLUMNS = {
  time: [/^(frame)?time(stamps?)?(epoch)?(s|ms|us|μs)?$/],
  id: [/^(can|arbitration|message|frame)?id(entifier)?(hex)?$/],
  extended: [/^(ide|(is)?ext(ended)?(id)?|canflagsxtd)$/],
  remote: [/^(rtr|(is)?remote(frame)?)$/],
  error: [/^(is)?error(frame)?$/],
  bus: [/^(bus|channel|buschannel|interface)$/],
  length: [/^(len|(data)?length)$/, /^dlc$/],
  data: [/^(data(bytes|hex|data)?|payload)$/],
};

interface Layout extends Record<keyof typeof COLUMNS, number> {
  readonly separator: number;
  /** SavvyCAN has a column for each byte. */
  readonly byteColumns: readonly number[];
  readonly tickMs: number;
  /** python-can writes its data in base 64, and Wireshark its ids in decimal. */
  readonly isBase64: boolean;
  readonly idRadix: 10 | 16;
}

function layoutOf(headings: readonly string[], separator: number): Layout | undefined {
  const keys = headings.map(nameKey);
  const find = (patterns: RegExp[]) =>
    patterns.map((pattern) => keys.findIndex((key) => pattern.test(key))).find((at) => at >= 0) ?? -1;
  const entries = Object.entries(COLUMNS).map(([column, patterns]) => [column, find(patterns)]);
  const columns: Record<keyof typeof COLUMNS, number> = Object.fromEntries(entries);
  const timeKey = keys[columns.time] ?? "";
  const isSavvyCan = timeKey === "timestamp" && keys.includes("len") && keys.includes("d1");
  // Others who write a column a byte may count from 0, or in decimal.
  if (columns.id < 0 || (columns.data < 0 && !isSavvyCan)) return undefined;
  return {
    ...columns,
    separator,
    byteColumns: keys.map((_, byte) => keys.indexOf(`d${byte + 1}`)).filter((column) => column >= 0),
    tickMs: timeKey.endsWith("ms") ? 1 : isSavvyCan || /[uμ]s$/.test(timeKey) ? 0.001 : 1000,
    isBase64: keys.join() === "timestamp,arbitrationid,extended,remote,error,dlc,data",
    idRadix: keys.includes("datadata") ? 10 : 16,
  };
}

export class CsvLines {
  private readonly cells = new Cutter();
  private readonly cell = new LineScanner();
  private layout: Layout | undefined;

  constructor(
    private readonly line: LineScanner,
    private readonly frame: CanFrame,
  ) {}

  /** Undefined if the line is of another kind. */
  read(): Outcome | undefined {
    const { line, cells, layout } = this;
    const cut = (separator: number) => cells.cut(line.bytes, line.at, line.end, separator, POINT);
    const outcome = layout && cut(layout.separator) > layout.id ? this.readRow(layout) : undefined;
    if ((outcome !== undefined && outcome !== "garbled") || !/id/i.test(line.rest())) return outcome;
    for (const separator of SEPARATORS) {
      const header = separator !== SPACE && cut(separator) > 1 && layoutOf(cells.texts(), separator);
      if (!header) continue;
      this.layout = header;
      return false;
    }
    return outcome;
  }

  private readRow(layout: Layout): Outcome {
    const { frame, cells } = this;
    if (cells.filledCount() === 0) return false;
    if (this.isSet(layout.error)) return "bus-error";
    if (this.isSet(layout.remote)) return "remote-frame";
    frame.id = this.whole(layout.id, layout.idRadix);
    frame.extended =
      layout.extended < 0 ? this.cell.digits > 4 || frame.id > MAX_STANDARD_ID : this.isSet(layout.extended);
    frame.bus = this.text(layout.bus);
    frame.timeMs = this.timeMs(layout);
    const stated = this.number(layout.length);
    frame.length = layout.data < 0 ? this.readByteColumns(layout, stated) : this.readData(layout);
    const fits = layout.length < 0 ? frame.length >= 0 : frame.length === stated || frame.length === FD_LENGTHS[stated];
    return (fits && frame.hasValidId() && (layout.time < 0 || !Number.isNaN(frame.timeMs))) || "garbled";
  }

  /** Returns how many bytes there are, or NaN. */
  private readData({ data: column, isBase64 }: Layout): number {
    const { data } = this.frame;
    if (isBase64) return data.write(this.text(column), "base64");
    const cell = this.scan(column);
    const length = cell.restOfBytes(data);
    return cell.isDone ? length : Number.NaN;
  }

  private readByteColumns({ byteColumns }: Layout, length: number): number {
    for (let index = 0; index < length; index++) {
      // The header names eight, though a frame of CAN FD runs on.
      const byte = this.whole(byteColumns[index] ?? byteColumns[0] + index, 16);
      if (!(byte <= 0xff)) return Number.NaN;
      this.frame.data[index] = byte;
    }
    return length;
  }

  private timeMs({ time, tickMs }: Layout): number {
    const ticks = this.number(time);
    return Number.isNaN(ticks) ? parseLogTime(this.text(time)) : ticks * tickMs;
  }

  private has(column: number): boolean {
    return column >= 0 && column < this.cells.count;
  }

  private text(column: number): string {
    return this.has(column) ? this.cells.text(column) : "";
  }

  private isSet(column: number): boolean {
    const text = this.text(column);
    return text === "1" || text === "true" || (text !== "false" && parseFlag(text) === true);
  }

  private number(column: number): number {
    if (!this.has(column)) return Number.NaN;
    const plain = this.cells.numbers[column];
    if (!Number.isNaN(plain)) return plain;
    const text = this.text(column);
    return parseNumber(text, provenMark(text) ?? ",") ?? Number.NaN;
  }

  private whole(column: number, radix: 10 | 16): number {
    const cell = this.scan(column);
    const value = cell.number(radix);
    return cell.isDone ? value : Number.NaN;
  }

  /** A cell to walk along, past any 0x. */
  private scan(column: number): LineScanner {
    const { cell, cells } = this;
    if (this.has(column)) cell.begin(cells.bytes, cells.starts[column], cells.ends[column]);
    else cell.begin(cells.bytes, 0, 0);
    if (cell.peek() === ZERO && (cell.peek(1) | LOWER_CASE) === LETTER_X) cell.at += 2;
    return cell;
  }
}
