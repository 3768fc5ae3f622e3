/**
 * The text of NMEA 2000 gateways:
 *
 *     17:33:21.107 R 09F20010 00 70 17                      Yacht Devices RAW, and Actisense RAW ASCII
 *     2016-04-09T16:41:09.080Z,2,127488,16,255,3,00,70,17   canboat's plain form
 */
import { DAY_MS } from "../../core/times.ts";
import type { CanFrame, Outcome } from "../can/frame.ts";
import { identifier } from "../can/j1939.ts";
import { type LineScanner, parseLogTime } from "./scanner.ts";

const [COLON, LETTER_R, LETTER_T] = Buffer.from(":rt");
const CANBOAT = /^([\dT:.Z-]+),(\d,\d+,\d+,\d+,\d+)((?:,[\da-f]{2})*)$/i;
const MOST_DISORDER_MS = 10_000;

export class MarineLines {
  private lastMs = 0;

  constructor(
    private readonly line: LineScanner,
    private readonly frame: CanFrame,
  ) {}

  /** Undefined if the line is of another kind. */
  read(): Outcome | undefined {
    const { line } = this;
    const ofDayMs = this.readClock();
    if (ofDayMs >= 0 && line.skipBlanks() && (line.takeLetter(LETTER_R) || line.takeLetter(LETTER_T))) {
      return this.readRaw(ofDayMs) || "garbled";
    }
    line.rewind();
    const canboat = CANBOAT.exec(line.rest());
    return canboat ? this.readCanboat(canboat) || "garbled" : undefined;
  }

  private readClock(): number {
    const { line } = this;
    const hours = line.number(10);
    const minutes = line.take(COLON) ? line.number(10) : Number.NaN;
    return line.take(COLON) ? (hours * 60 + minutes) * 60_000 + line.timeMs() : Number.NaN;
  }

  private readRaw(ofDayMs: number): boolean {
    const { line, frame } = this;
    line.skipBlanks();
    frame.id = line.number(16);
    frame.extended = true;
    frame.bus = "";
    if (line.digits !== 8) return false;
    frame.length = line.restOfBytes(frame.data);
    if (!line.isDone || frame.length > 8 || !frame.hasValidId()) return false;
    // There is no date, so a step back of over half a day is midnight. A frame may be logged a little out of its turn.
    const stepMs = ofDayMs - (this.lastMs % DAY_MS);
    const isStraggler = stepMs > DAY_MS - MOST_DISORDER_MS && this.lastMs >= DAY_MS;
    const days = Math.floor(this.lastMs / DAY_MS) + (stepMs < -DAY_MS / 2 ? 1 : isStraggler ? -1 : 0);
    frame.timeMs = this.lastMs = days * DAY_MS + ofDayMs;
    return true;
  }

  private readCanboat([, time, fields, bytes]: string[]): boolean {
    const { frame } = this;
    const [priority, pgn, source, destination, length] = fields.split(",").map(Number);
    Object.assign(frame, { bus: "", id: identifier(pgn, source, destination, priority), extended: true });
    frame.timeMs = parseLogTime(time);
    frame.length = frame.data.write(bytes.replaceAll(",", ""), "hex");
    return frame.length === length && source <= 255 && destination <= 255 && frame.hasValidId();
  }
}
