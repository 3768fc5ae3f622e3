/**
 * The trace files of PEAK's tools. Before version 2 the version implies the columns, and from it on they are listed:
 *
 *     ;$FILEVERSION=1.1                1)   1059.9  Rx  0CF00400  2  82 16
 *     ;$COLUMNS=N,O,T,B,I,d,R,L,D      1    1059.900 DT 1 0CF00400 Rx - 2  82 16
 */
import { type CanFrame, FD_LENGTHS, type Outcome } from "../can/frame.ts";

/** Number, offset in ms, type, bus, id, direction, reserved, length (l) or its code (L), and data. */
const COLUMNS: Readonly<Record<string, string>> = {
  "1.0": "NOIlD",
  "1.1": "NOTIlD",
  "1.2": "NOBTIlD",
  "1.3": "NOBTIRlD",
  "2.0": "NOTIdlD",
};
const DATA_TYPES = /^([RT]x|DT|F[DBE]|BI)$/;
const FD_TYPES = /^(F[DBE]|BI)$/;
const BUS_STATUS_ID = "FFFFFFFF";
/** A start time counts days from 30 December 1899. */
const DAYS_TO_1970 = 25_569;
const DAY_MS = 86_400_000;

const decimal = (text: string) => Number(text.replace(",", "."));

export class TrcLines {
  /** Undefined until a line has shown that this is a trace. */
  private columns: string | undefined;
  private startMs = 0;

  constructor(private readonly frame: CanFrame) {}

  /** Undefined if the line is of another kind. */
  read(text: string): Outcome | undefined {
    if (text.startsWith(";")) return this.readHeader(text);
    const columns = this.columns ?? COLUMNS["1.0"];
    if (!(this.columns ? /^\d+\)?\s+\d/ : /^\d+\)\s+\d/).test(text)) return undefined;
    const cells = text.split(/\s+/);
    const cell = (column: string): string | undefined => cells[columns.indexOf(column)];
    const [type = "DT", id = ""] = [cell("T"), cell("I")];
    const data = cells.slice(columns.indexOf("D"));
    if (type === "RR" || data[0] === "RTR") return "remote-frame";
    if (/^(ER|Error|Warng)$/.test(type) || id === BUS_STATUS_ID) return "bus-error";
    if (!DATA_TYPES.test(type)) return /^(ST|EC|EV)$/.test(type) ? false : "garbled";
    const stated = Number(cell("l") ?? cell("L"));
    const isFd = FD_TYPES.test(type);
    // A J1939 message that the tool has put together has its true length there.
    const length = stated === data.length ? stated : isFd ? FD_LENGTHS[stated] : Math.min(stated, 8);
    const { frame } = this;
    frame.bus = cell("B") ?? "";
    frame.timeMs = this.startMs + decimal(cell("O") as string);
    return (
      (length === data.length && frame.timeMs >= 0 && frame.readText(id, id.length > 4, data.join(""), length)) ||
      "garbled"
    );
  }

  private readHeader(text: string): false {
    const [, key, value] = /^;\$(\w+)=(.*)/.exec(text) ?? [];
    if (key === "FILEVERSION") this.columns = COLUMNS[value] ?? "NOTBIdRLD";
    if (key === "COLUMNS") this.columns = value.replace(/[,\s]/g, "");
    if (key === "STARTTIME") this.startMs = Math.max(Math.round((decimal(value) - DAYS_TO_1970) * DAY_MS), 0) || 0;
    return false;
  }
}
