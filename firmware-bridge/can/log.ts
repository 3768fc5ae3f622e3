/** Saved CAN traffic: candump's log and screen forms, Vector ASC, and canboat's plain form, in any mixture. */
import type { LineReader } from "../splitter.ts";
import { PlainLogLines } from "./candump.ts";
import { CanFrame, FD_LENGTHS, type FrameReceiver, MAX_EXTENDED_ID, MAX_FRAME_BYTES } from "./frame.ts";
import { identifier } from "./j1939.ts";

const ERROR_FLAG = 0x20000000;

const CANDUMP = /^(?:\((?<time>[\d.: -]+)\)\s+)?(?<bus>[\w.-]+)\s+(?:[RT]X\s+\S\s+\S\s+)?(?<id>[\da-f]{8}|[\da-f]{3})/i;
const LOG_DATA = /^#(?:(?<remote>R\d?)|(?<fd>#[\da-f])?(?<data>(?:\.?[\da-f]{2})*))(?:_[9a-f])?(?: [RT])?$/i;
const SCREEN_DATA = /^\s+\[(?<length>\d\d?)\](?<rest>.*)$/;
const OLD_SCREEN = /^<0x(?<id>[\da-f]{8}|[\da-f]{3})>\s+\[(?<length>\d)\](?<rest>.*)$/i;
const ASC_EVENT = /^(?<time>\d+\.\d+)\s+(?<event>.*)$/;
const ASC_CLASSIC = /^(?<bus>\d+)\s+(?<id>[\da-f]+)(?<x>x?)\s+[RT]x\s+(?:r\b|d\s+(?<length>[\da-f])(?<rest>.*))/i;
const ASC_FD =
  /^CANFD\s+(?<bus>\d+)\s+[RT]x\s+(?<id>[\da-f]+)(?<x>x?)\s+(?:[a-z_]\S*\s+)?[01]\s+[01]\s+[\da-f]+\s+(?<length>\d+)(?<rest>.*)/i;
const ASC_BASE = /^base\s+(?<base>hex|dec)(?:\s+timestamps\s+(?<times>\w+))?/i;
const CANBOAT = /^(?<time>[\dT:.Z-]+),(?<fields>\d,\d+,\d+,\d+,\d+)(?<rest>(?:,[\da-f]{2})*)$/i;
const REMARK = /^(#|\/\/|date |(no )?internal events|(begin|end) triggerblock|interface = |$)/i;

type Groups = Record<string, string | undefined>;

/** Seconds, or a date and time, which is taken as UTC. */
function parseTime(text: string | undefined): number {
  if (text === undefined) return Number.NaN;
  const [, day, clock, fraction = "0"] = /^(\d{4}-\d\d-\d\d)[ T-](\d\d:\d\d:\d\d)(\.\d+)?Z?$/.exec(text) ?? [];
  return day ? Date.parse(`${day}T${clock}Z`) + Number(fraction) * 1000 : Number(text) * 1000;
}

export class LogReader implements LineReader {
  private readonly frame = new CanFrame();
  private readonly plain = new PlainLogLines(this.frame);
  private ascRadix = 16;
  private ascTimesAreRelative = false;
  private ascTimeMs = 0;

  constructor(private readonly receiver: FrameReceiver) {}

  drop(reason: string): void {
    this.receiver.drop(reason);
  }

  line(bytes: Buffer, start: number, end: number, words: DataView): void {
    const outcome = this.plain.read(bytes, start, end, words) || this.read(bytes.toString("utf8", start, end).trim());
    if (outcome === true) this.receiver.frame(this.frame);
    else if (outcome) this.drop(outcome);
  }

  /** True for a frame, false for a line that holds none, or else the reason to drop it. */
  private read(line: string): boolean | string {
    const event = ASC_EVENT.exec(line)?.groups;
    if (event) return this.readAsc(event.time, event.event);
    const candump = CANDUMP.exec(line);
    const outcome = candump && this.readCandump(candump.groups as Groups, line.slice(candump[0].length));
    if (outcome) return outcome;
    const old = OLD_SCREEN.exec(line)?.groups;
    if (old) return this.readCandump(old, ` [${old.length}]${old.rest}`) ?? "garbled";
    const canboat = CANBOAT.exec(line)?.groups;
    return canboat ? this.readCanboat(canboat) : this.readRemark(line);
  }

  private readCandump({ time, bus = "", id = "" }: Groups, tail: string): true | string | undefined {
    const log = LOG_DATA.exec(tail)?.groups;
    const screen = SCREEN_DATA.exec(tail)?.groups;
    if (!log && !screen) return undefined;
    const number = Number.parseInt(id, 16);
    if ((number & ~MAX_EXTENDED_ID) === ERROR_FLAG) return "bus-error";
    if (log?.remote || screen?.rest.includes("remote request")) return "remote-frame";
    const cells = screen?.rest.replace(/\s'.*'$/, "").match(/\S+/g) ?? log?.data.match(/[^.]{2}/g) ?? [];
    const fits = screen ? cells.length === Number(screen.length) : cells.length <= 8 || log?.fd;
    if (!fits || !FD_LENGTHS.includes(cells.length)) return "garbled";
    return this.fill(bus, number, id.length === 8, parseTime(time), cells, 16);
  }

  private readAsc(time: string, event: string): boolean | string {
    this.ascTimeMs = parseTime(time) + (this.ascTimesAreRelative ? this.ascTimeMs : 0);
    if (/errorframe/i.test(event)) return "bus-error";
    const groups = (ASC_CLASSIC.exec(event) ?? ASC_FD.exec(event))?.groups;
    if (!groups) return /\s[RT]x\s/i.test(event) ? "garbled" : false;
    if (groups.length === undefined) return "remote-frame";
    const length = /^\d/.test(event) ? Math.min(Number.parseInt(groups.length, 16), 8) : Number(groups.length);
    const cells = groups.rest.trim().split(/\s+/, length);
    if (cells.length < length || !FD_LENGTHS.includes(length)) return "garbled";
    const id = Number(this.ascRadix === 16 ? `0x${groups.id}` : groups.id);
    return this.fill(groups.bus, id, groups.x !== "", this.ascTimeMs, cells, this.ascRadix);
  }

  private readCanboat({ time, fields = "", rest = "" }: Groups): true | string {
    const [priority, pgn, source, destination, length] = fields.split(",").map(Number);
    const cells = rest.split(",").slice(1);
    if (cells.length !== length || length > MAX_FRAME_BYTES || source > 255 || destination > 255) return "garbled";
    return this.fill("", identifier(pgn, source, destination, priority), true, parseTime(time), cells, 16);
  }

  private readRemark(line: string): false | string {
    const base = ASC_BASE.exec(line)?.groups;
    const lost = /^DROPCOUNT: dropped (\d+)/.exec(line);
    if (base) {
      this.ascRadix = base.base.toLowerCase() === "hex" ? 16 : 10;
      this.ascTimesAreRelative = base.times?.toLowerCase() === "relative";
    } else if (lost) this.receiver.drop("overrun", Number(lost[1]));
    return base || lost || REMARK.test(line) ? false : "garbled";
  }

  private fill(
    bus: string,
    id: number,
    extended: boolean,
    timeMs: number,
    cells: string[],
    radix: number,
  ): true | string {
    const { frame } = this;
    const form = radix === 16 ? /^[\da-f]{2}$/i : /^(1?\d?\d|2[0-4]\d|25[0-5])$/;
    frame.bus = bus;
    frame.id = id;
    frame.extended = extended;
    frame.timeMs = timeMs;
    frame.length = cells.length;
    for (let index = 0; index < cells.length; index++) {
      if (!form.test(cells[index])) return "garbled";
      frame.data[index] = Number.parseInt(cells[index], radix);
    }
    return frame.hasValidId() || "garbled";
  }
}
