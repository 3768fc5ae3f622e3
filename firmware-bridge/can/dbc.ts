/**
 * Reads a DBC file. Real ones are untidy, so what is wrong with a signal is kept as its flaw, and is raised only if
 * that signal is wanted. Statements that do not bear on decoding are skipped.
 */
import { isUtf8 } from "node:buffer";
import { InputError } from "../../core/input-error.ts";
import { readWhole } from "../../core/whole-file.ts";
import { MAX_EXTENDED_ID, MAX_STANDARD_ID } from "./frame.ts";
import { PLACEHOLDER_ADDRESS, pgnOf } from "./j1939.ts";
import { isNmea2000 } from "./nmea2000.ts";
import { bitsOf, type CanSignal, type Family, type Message, spanOf } from "./signal.ts";

type Draft<Shape> = { -readonly [Key in keyof Shape]: Shape[Key] };

interface SignalDraft extends Draft<CanSignal> {
  line: number;
  /** "M", "m3", "m3M" or "". */
  multiplexing: string;
}

interface MessageDraft {
  name: string;
  /** As the file writes it, with bit 31 for an extended id. */
  key: number;
  length: number;
  frameFormat?: string;
  /** What is wrong with its own line, and so with each of its signals. */
  fault?: string;
  /** By the name that the file's other statements use. */
  signals: Map<string, SignalDraft>;
}

const UNUSED_SIGNALS = "VECTOR__INDEPENDENT_SIG_MSG";
const MAX_MESSAGE_BYTES = 1785;
/** Comments, attributes and value tables may span lines. One that lacks its semicolon ends at the next statement. */
const UNENDED = String.raw`(?=\n[ \t]*(?:CM_|BA_|VAL_|SIG_|SG_|BO_)|(?![^]))`;
/** A comment that is properly quoted and ended may hold anything, even what looks like a statement. */
const SOUND_COMMENT = String.raw`CM_ [^"\n]*\s*"[^"\\]*(?:\\[^][^"\\]*)*"\s*;`;
const STATEMENT = new RegExp(
  String.raw`^[ \t]*(?:${SOUND_COMMENT}|CM_ [^]*?(?:"\s*;|${UNENDED})|(?:BA|VAL)_\w* [^]*?(?:;[ \t]*$|${UNENDED}))|.+`,
  "gm",
);
const WORD = /"[^"\\]*(?:\\.[^"\\]*)*"|[^\s:,"]+/g;
const SIGNAL =
  /^SG_\s+(\S+?)(?:\s+(M|m\d*M?))?\s*:\s*(\d+)\s*\|\s*(\d+)\s*@\s*([01])\s*([-+])\s*\(([^,]+),([^)]+)\)\s*(?:\[[^\]]*\])?\s*(?:"([^"]*)")?/;

class DbcReader {
  private readonly messages = new Map<number, MessageDraft>();
  private readonly unsound: MessageDraft[] = [];
  private current: MessageDraft | undefined;
  private frameFormats: string[] = [];
  private readonly defaults = new Map<string, string>();
  private protocolType = "";
  private line = 1;

  constructor(private readonly file: string) {}

  read(text: string): void {
    let counted = 0;
    for (const { 0: statement, index } of text.matchAll(STATEMENT)) {
      for (; counted < index; counted++) if (text[counted] === "\n") this.line++;
      this.statement(statement.trim());
    }
  }

  finish(j1939: boolean | undefined): Message[] {
    const drafts = [...this.messages.values()].filter(({ name }) => name !== UNUSED_SIGNALS);
    if (drafts.length === 0) throw new InputError("has no messages (BO_): is it a DBC file?", { file: this.file });
    // A DBC of NMEA 2000 says nothing of it, but has no other ids.
    const allNmea2000 = drafts.every(({ key }) => isNmea2000(pgnOf(key)));
    return [...this.unsound, ...drafts].map((draft) => {
      const signals = [...draft.signals.values()];
      for (const signal of draft.fault ? signals : []) this.flag(signal, `is in a message that ${draft.fault}`);
      this.linkSelectors(signals);
      this.checkLayout(signals, draft.length);
      this.checkOverlaps(signals);
      const id = draft.key & MAX_EXTENDED_ID;
      const extended = draft.key > MAX_STANDARD_ID;
      const family = extended ? this.familyOf(draft, id, j1939, allNmea2000) : "plain";
      return { name: draft.name, id, extended, length: draft.length, family, signals };
    });
  }

  private statement(text: string): void {
    const [keyword, ...words] = text.replace(/;$/, "").match(WORD) ?? [];
    const unquoted = words.map((word) => word.replace(/^"|"$/g, ""));
    const signal = this.messages.get(Number(words[0]))?.signals.get(words[1]);
    if (words.length === 0) return;
    if (keyword === "BO_") this.message(words);
    else if (keyword === "SG_") this.signal(text, words[0]);
    else if (keyword === "BA_") this.attribute(unquoted);
    else if (keyword === "BA_DEF_DEF_") this.defaults.set(unquoted[0], unquoted[1]);
    else if (keyword === "BA_DEF_" && unquoted[1] === "VFrameFormat") this.frameFormats = unquoted.slice(3);
    else if (keyword === "VAL_" && signal) signal.labels = readLabels(signal, unquoted.slice(2));
    else if (keyword === "SIG_VALTYPE_" && signal && words[2] !== "0") signal.kind = "float";
    else if (keyword === "SG_MUL_VAL_" && signal) this.selectorRanges(signal, words);
  }

  private message([key, name, length]: string[]): void {
    this.current = { key: Number(key), name, length: Number(length), signals: new Map() };
    if (!/^\d+$/.test(key) || !/^\d+$/.test(length)) {
      this.unsound.push(
        Object.assign(this.current, { key: 0, length: 0, fault: `cannot be read (line ${this.line})` }),
      );
      return;
    }
    const earlier = this.messages.get(this.current.key);
    // A message that is only repeated loses nothing.
    if (earlier && earlier.name !== name) this.unsound.push({ ...earlier, fault: `has the same id as ${name}` });
    this.messages.set(this.current.key, this.current);
  }

  private signal(text: string, name: string): void {
    const [, , multiplexing = "", start, length, order, sign, scale, offset, unit] = SIGNAL.exec(text) ?? [];
    const signal: SignalDraft = {
      name,
      unit: unit?.trim() || undefined,
      start: Number(start),
      length: Number(length),
      bigEndian: order === "0",
      kind: sign === "-" ? "signed" : "unsigned",
      scale: Number(scale),
      offset: Number(offset),
      line: this.line,
      multiplexing,
    };
    if (!Number.isFinite(signal.scale + signal.offset)) this.flag(signal, "cannot be read");
    if (this.current?.signals.has(name)) this.flag(signal, "is defined twice in its message");
    this.current?.signals.set(name, signal);
  }

  private attribute([attribute, scope, key, ...rest]: string[]): void {
    const message = this.messages.get(Number(key));
    const signal = message?.signals.get(rest[0]);
    if (attribute === "ProtocolType") this.protocolType = scope;
    else if (attribute === "VFrameFormat" && message)
      message.frameFormat = this.frameFormats[Number(rest[0])] ?? rest[0];
    else if (attribute === "SystemMessageLongSymbol" && message) message.name = rest[0];
    else if (attribute === "SystemSignalLongSymbol" && signal) signal.name = rest[1];
  }

  private selectorRanges(signal: SignalDraft, [key, , selectorName, ...ranges]: string[]): void {
    const selector = this.messages.get(Number(key))?.signals.get(selectorName);
    const ends = (ranges.join(" ").match(/\d+\s*-\s*\d+/g) ?? []).map((range) => range.split("-").map(Number));
    if (selector) signal.selector = { signal: selector, ranges: ends.map(([low, high]) => [low, high]) };
  }

  private linkSelectors(signals: SignalDraft[]): void {
    const selectors = signals.filter(({ multiplexing }) => multiplexing === "M" || multiplexing === "m");
    for (const signal of signals) {
      const chosen = Number.parseInt(signal.multiplexing.slice(1), 10);
      if (signal.selector || Number.isNaN(chosen)) continue;
      if (selectors.length === 1) signal.selector = { signal: selectors[0], ranges: [[chosen, chosen]] };
      else this.flag(signal, "is multiplexed, but no single signal selects it");
    }
  }

  private checkLayout(signals: SignalDraft[], messageBytes: number): void {
    for (const signal of signals) {
      const { length, kind } = signal;
      const widthFits = kind === "float" ? length === 32 || length === 64 : length >= 1 && length <= 64;
      if (!widthFits) this.flag(signal, `cannot be ${length} bits wide`);
      else if (spanOf(signal).last >= Math.min(messageBytes, MAX_MESSAGE_BYTES)) {
        this.flag(signal, `lies beyond the ${messageBytes} bytes of its message`);
      }
    }
    for (const signal of signals) {
      const chain = new Set<CanSignal>();
      for (let link: CanSignal | undefined = signal; link && !signal.flaw; link = link.selector?.signal) {
        if (link.flaw || chain.has(link)) this.flag(signal, `depends on the selector ${link.name}, which is unsound`);
        chain.add(link);
      }
    }
  }

  private checkOverlaps(signals: SignalDraft[]): void {
    const owners = new Map<number, SignalDraft>();
    for (const signal of signals.filter(({ flaw, selector }) => !flaw && !selector)) {
      for (const bit of bitsOf(signal)) {
        const owner = owners.get(bit);
        owners.set(bit, signal);
        if (!owner) continue;
        signal.overlap ??= this.complaint(signal, `overlaps ${owner.name}`);
        owner.overlap ??= this.complaint(owner, `overlaps ${signal.name}`);
      }
    }
  }

  private familyOf(
    { frameFormat }: MessageDraft,
    id: number,
    stated: boolean | undefined,
    allNmea2000: boolean,
  ): Family {
    const hints = [
      this.protocolType || this.defaults.get("ProtocolType"),
      frameFormat ?? this.defaults.get("VFrameFormat"),
    ];
    const byPgn = stated ?? hints.some((hint) => /^(J1939|NMEA ?2000|ISO ?11783)/i.test(hint ?? ""));
    // Among other ids, the placeholder address gives one of NMEA 2000 away.
    const suspected = stated === undefined && (allNmea2000 || (id & 0xff) === PLACEHOLDER_ADDRESS);
    if (isNmea2000(pgnOf(id)) && (byPgn || suspected)) return "nmea2000";
    return byPgn ? "j1939" : "plain";
  }

  private flag(signal: SignalDraft, fault: string): void {
    signal.flaw ??= this.complaint(signal, fault);
  }

  private complaint({ name, line }: SignalDraft, fault: string): InputError {
    return new InputError(`the signal ${name} ${fault}`, { file: this.file, line });
  }
}

/** A value table is by raw value; ours is by scaled value, which is what a decoder hands on. */
function readLabels({ scale, offset }: CanSignal, pairs: string[]): Map<number, string> {
  const labels = new Map<number, string>();
  for (let at = 0; at + 1 < pairs.length; at += 2) labels.set(Number(pairs[at]) * scale + offset, pairs[at + 1].trim());
  return labels;
}

/** `j1939` overrides what the file's attributes say. */
export function parseDbc(text: string, file: string, j1939?: boolean): Message[] {
  const reader = new DbcReader(file);
  reader.read(text);
  return reader.finish(j1939);
}

/** The format's own encoding is Windows-1252, but editors save UTF-8. */
export function readDbc(file: string, j1939?: boolean): Message[] {
  const bytes = readWhole(file);
  return parseDbc(bytes.toString(isUtf8(bytes) ? "utf8" : "latin1"), file, j1939);
}
