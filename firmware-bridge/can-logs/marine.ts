/**
 * The text of NMEA 2000 gateways:
 *
 *     17:33:21.107 R 09F20010 00 70 17                      Yacht Devices RAW, and Actisense RAW ASCII
 *     2016-04-09T16:41:09.080Z,2,127488,16,255,3,00,70,17   canboat's plain form
 */
import type { CanFrame, Outcome } from "../can/frame.ts";
import { identifier } from "../can/j1939.ts";
import { parseLogTime } from "./candump.ts";

const RAW = /^(\d\d?):(\d\d):(\d\d(?:\.\d+)?)\s+[RT]\s+([\da-f]{8})((?:\s+[\da-f]{2}){0,8})$/i;
const CANBOAT = /^([\dT:.Z-]+),(\d,\d+,\d+,\d+,\d+)((?:,[\da-f]{2})*)$/i;
const DAY_MS = 86_400_000;

export class MarineLines {
  private lastMs = 0;

  constructor(private readonly frame: CanFrame) {}

  /** Undefined if the line is of another kind. */
  read(text: string): Outcome | undefined {
    const raw = RAW.exec(text);
    if (raw) return this.readRaw(raw) || "garbled";
    const canboat = CANBOAT.exec(text);
    return canboat ? this.readCanboat(canboat) || "garbled" : undefined;
  }

  private readRaw([, hours, minutes, seconds, id, bytes]: string[]): boolean {
    const { frame } = this;
    const ofDayMs = Math.round(((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000);
    // There is no date, so a step back of over half a day is midnight.
    const days = Math.floor(this.lastMs / DAY_MS) + Number((this.lastMs % DAY_MS) - ofDayMs > DAY_MS / 2);
    frame.timeMs = this.lastMs = days * DAY_MS + ofDayMs;
    frame.bus = "";
    return frame.readText(id, true, bytes.replace(/\s/g, ""));
  }

  private readCanboat([, time, fields, bytes]: string[]): boolean {
    const { frame } = this;
    const [priority, pgn, source, destination, length] = fields.split(",").map(Number);
    frame.timeMs = parseLogTime(time);
    frame.bus = "";
    const id = identifier(pgn, source, destination, priority).toString(16);
    return source <= 255 && destination <= 255 && frame.readText(id, true, bytes.replaceAll(",", ""), length);
  }
}
