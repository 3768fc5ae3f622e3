/**
 * The trace files of PEAK's tools. Before version 2 the version implies the columns, and from it on they are listed:
 *
 *     ;$FILEVERSION=1.1                1)   1059.9  Rx  0CF00400  2  82 16
 *     ;$COLUMNS=N,O,T,B,I,d,R,L,D      1    1059.900 DT 1 0CF00400 Rx - 2  82 16
 */
import { DAY_MS } from "../../core/times.ts";
import { type CanFrame, FD_LENGTHS, type Outcome } from "../can/frame.ts";
import type { LineScanner } from "./scanner.ts";

const [SEMICOLON, CLOSE, POINT, COMMA] = Buffer.from(";).,");
/** Number, offset in ms, type, bus, id, direction, reserved, length (l) or its code (L), and data. */
const COLUMNS: Readonly<Record<string, string>> = {
  "1.0": "NOIlD",
  "1.1": "NOTIlD",
  "1.2": "NOBTIlD",
  "1.3": "NOBTIRlD",
  "2.0": "NOTIdlD",
};
const DATA_TYPES = /^([RT]x|DT|F[DBE]|BI)$/;
const OTHER_TYPES: Readonly<Record<string, Outcome>> = {
  ...{ RR: "remote-frame", ER: "bus-error", Error: "bus-error", Warng: "bus-error" },
  ...{ ST: false, EC: false, EV: false },
};
const FD_TYPES = /^(F[DBE]|BI)$/;
const BUS_STATUS_ID = 0xffffffff;
/** A start time counts days from 30 December 1899. */
const DAYS_TO_1970 = 25_569;

export class TrcLines {
  /** Undefined until a line has shown that this is a trace. */
  private columns: string | undefined;
  private startMs = 0;

  /** The last line's, which is likely to be the next one's too. */
  private type = "DT";

  constructor(
    private readonly line: LineScanner,
    private readonly frame: CanFrame,
  ) {}

  /** Undefined if the line is of another kind. */
  read(): Outcome | undefined {
    const { line, frame } = this;
    if (line.peek() === SEMICOLON) return this.readHeader(line.rest());
    const columns = this.columns ?? COLUMNS["1.0"];
    const isNumbered = columns.startsWith("N");
    if (!(line.number(10) >= 0)) return undefined;
    if (!isNumbered) line.rewind();
    else if (!((line.take(CLOSE) || this.columns !== undefined) && line.skipBlanks())) return undefined;
    let length = 0;
    for (let at = isNumbered ? 1 : 0; at < columns.length - 1; at++) {
      const column = columns[at];
      line.skipBlanks();
      if (column === "O") frame.timeMs = this.startMs + this.readOffset();
      else if (column === "B") frame.bus = line.word(frame.bus);
      else if (column === "I") this.readId();
      else if (column === "l" || column === "L") length = line.number(10);
      else if (column !== "T") line.skipWord();
      else if (!this.readType()) return OTHER_TYPES[this.type] ?? "garbled";
    }
    if (!columns.includes("B")) frame.bus = "";
    if (frame.id === BUS_STATUS_ID) return "bus-error";
    frame.length = line.restOfBytes(frame.data);
    if (!line.isDone) return line.word() === "RTR" ? "remote-frame" : "garbled";
    // A J1939 message that the tool has put together has its true length there, and not a code.
    const coded = FD_TYPES.test(this.type) ? FD_LENGTHS[length] : Math.min(length, 8);
    return (
      ((frame.length === length || frame.length === coded) && frame.timeMs >= 0 && frame.hasValidId()) || "garbled"
    );
  }

  private readOffset(): number {
    const { line } = this;
    const whole = line.number(10);
    return line.take(POINT) || line.take(COMMA) ? whole + line.number(10) / 10 ** line.digits : whole;
  }

  private readId(): void {
    this.frame.id = this.line.number(16);
    this.frame.extended = this.line.digits > 4;
  }

  /** Whether the line is a data frame. */
  private readType(): boolean {
    this.type = this.line.word(this.type);
    return DATA_TYPES.test(this.type);
  }

  private readHeader(text: string): false {
    const [, key, value] = /^;\$(\w+)=(.*)/.exec(text) ?? [];
    if (key === "FILEVERSION") this.columns = COLUMNS[value] ?? "NOTBIdRLD";
    if (key === "COLUMNS") this.columns = value.replace(/[,\s]/g, "");
    if (key === "STARTTIME")
      this.startMs = Math.max(Math.round((Number(value.replace(",", ".")) - DAYS_TO_1970) * DAY_MS), 0) || 0;
    return false;
  }
}
