/**
 * CAN frames as a table, read by its header:
 *
 *     Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,...                          SavvyCAN
 *     TimestampEpoch;BusChannel;ID;IDE;DLC;DataLength;...;DataBytes         CANedge
 *     timestamp,arbitration_id,extended,remote,error,dlc,data               python-can
 */
import { parseFlag } from "../../core/cells.ts";
import { nameKey } from "../../core/names.ts";
import { Cutter } from "../../table/cutter.ts";
import { type CanFrame, FD_LENGTHS, MAX_STANDARD_ID, type Outcome } from "../can/frame.ts";
import { parseLogTime } from "./candump.ts";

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
  firstByte: [/^d1$/],
};

interface Layout extends Record<keyof typeof COLUMNS, number> {
  readonly separator: string;
  readonly tickMs: number;
  /** python-can writes its data in base 64, and Wireshark its ids in decimal. */
  readonly writer: "python-can" | "wireshark" | undefined;
}

const cutter = new Cutter();

function cut(text: string, separator: string): string[] {
  const bytes = Buffer.from(text);
  cutter.cut(bytes, 0, bytes.length, separator.charCodeAt(0));
  return cutter.texts();
}

function readHeader(text: string, separator: string): Layout | undefined {
  const keys = cut(text, separator).map((cell) => nameKey(cell));
  const find = (patterns: RegExp[]) =>
    patterns.map((pattern) => keys.findIndex((key) => pattern.test(key))).find((at) => at >= 0) ?? -1;
  const entries = Object.entries(COLUMNS).map(([column, patterns]) => [column, find(patterns)]);
  const columns: Record<keyof typeof COLUMNS, number> = Object.fromEntries(entries);
  const timeKey = keys[columns.time] ?? "";
  const isSavvyCan = timeKey === "timestamp" && keys.includes("len") && keys.includes("d1");
  // Others who write a column a byte may count from 0, or in decimal.
  if (columns.id < 0 || (columns.data < 0 && !isSavvyCan)) return undefined;
  const tickMs = timeKey.endsWith("ms") ? 1 : isSavvyCan || /[uμ]s$/.test(timeKey) ? 0.001 : 1000;
  const isPythonCan = keys.join() === "timestamp,arbitrationid,extended,remote,error,dlc,data";
  const writer = isPythonCan ? "python-can" : keys.includes("datadata") ? "wireshark" : undefined;
  return { ...columns, separator, tickMs, writer };
}

/** The row's data as hex digits. */
function dataOf(cells: readonly string[], layout: Layout, length: number | undefined): string {
  if (layout.data < 0) {
    // A spreadsheet drops a byte's leading zero.
    const bytes = cells.slice(layout.firstByte, length === undefined ? undefined : layout.firstByte + length);
    return bytes.map((byte) => byte.replace(/^0x/i, "").replace(/^.$/, "0$&")).join("");
  }
  const text = cells[layout.data] ?? "";
  return layout.writer === "python-can" ? Buffer.from(text, "base64").toString("hex") : text.replace(/0x|[ :.-]/gi, "");
}

export class CsvLines {
  private layout: Layout | undefined;

  constructor(private readonly frame: CanFrame) {}

  /** Undefined if the line is of another kind. */
  read(text: string): Outcome | undefined {
    const { layout } = this;
    const outcome = layout && this.readRow(cut(text, layout.separator), layout);
    if (outcome !== undefined && outcome !== "garbled") return outcome;
    const header = /id/i.test(text) && [...",;\t|"].map((separator) => readHeader(text, separator)).find(Boolean);
    if (!header) return outcome;
    this.layout = header;
    return false;
  }

  private readRow(cells: readonly string[], layout: Layout): Outcome | undefined {
    const { frame } = this;
    if (cells.every((cell) => cell === "")) return false;
    if (cells.length <= layout.id) return undefined;
    const isSet = (column: number) => column >= 0 && parseFlag(cells[column] ?? "") === true;
    if (isSet(layout.error)) return "bus-error";
    if (isSet(layout.remote)) return "remote-frame";
    const written = cells[layout.id];
    const id = layout.writer === "wireshark" && written ? Number(written).toString(16) : written.replace(/^0x/i, "");
    const extended =
      layout.extended >= 0 ? isSet(layout.extended) : id.length > 4 || Number(`0x${id}`) > MAX_STANDARD_ID;
    const stated = layout.length < 0 ? undefined : Number(cells[layout.length]?.replace(",", "."));
    const data = dataOf(cells, layout, stated);
    const length = stated === undefined || FD_LENGTHS[stated] === data.length / 2 ? data.length / 2 : stated;
    frame.bus = cells[layout.bus] ?? "";
    const time = cells[layout.time]?.replace(",", ".") ?? "";
    frame.timeMs = time.includes(":") ? parseLogTime(time) : Number(time || "none") * layout.tickMs;
    const isTimed = layout.time < 0 || Number.isFinite(frame.timeMs);
    return (isTimed && frame.readText(id, extended, data, length)) || "garbled";
  }
}
