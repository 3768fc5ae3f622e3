/**
 * Proves every length and index of a file in range, so that stepping can trust them and cannot trap.
 * Counts are bounded before they are multiplied, and lengths are checked before what they cover is read.
 */
import { fitThresholds } from "./atoms";
import { FILE, header, kindOf } from "./block";
import { channelStateBytes, hasRing } from "./channels";
import { delayStateBytes, ringBits, tapsEnd } from "./delays";
import { letterCount, successorsOf } from "./dfa";
import { planesBytes } from "./gates";
import {
  AtomField,
  COUNTS_BYTES,
  CoordinateField,
  CountField,
  DelayField,
  DfaField,
  Field,
  FORMAT_VERSION,
  GateField,
  Header,
  LaneField,
  ListField,
  LOOKUP_LEAVES,
  LookupField,
  MAGIC,
  MAX_DFA_CLASSES,
  MAX_DFA_INPUTS,
  MAX_DFA_STATES,
  MAX_INCREASE_FRAMES,
  MAX_PAST_FRAMES,
  MAX_RAIL_BYTES,
  MAX_ROW_BYTES,
  MAX_RULES,
  MAX_SIGNALS,
  MAX_STATE_BYTES,
  MAX_WINDOW_FRAMES,
  Op,
  OperandField,
  POINT_BYTES,
  Refusal,
  RowField,
  TapField,
  TERM_BYTES,
  VALUE_LANES,
  VALUE_LEAF,
  VECTOR_BYTES,
} from "./layout";
import { windowOf } from "./operand";
import { readingsBytes } from "./readings";
import { requireStateBytes } from "./requires";
import { isValueLeaf } from "./scores";
import { windowStateBytes } from "./windows";

const crcTable = memory.data(256 * 4);

function crc32(start: u32, end: u32): u32 {
  for (let byte: u32 = 0; byte < 256; byte++) {
    let entry = byte;
    for (let bit = 0; bit < 8; bit++) entry = (entry >> 1) ^ (entry & 1 ? 0xedb88320 : 0);
    store<u32>(crcTable + 4 * byte, entry);
  }
  let crc: u32 = ~0;
  for (let at = start; at < end; at++) crc = (crc >> 8) ^ load<u32>(crcTable + 4 * ((crc ^ load<u8>(at)) & 255));
  return ~crc;
}

function field(record: u32, offset: u32): u32 {
  return load<u32>(record + offset);
}

function between(value: u32, least: u32, most: u32): bool {
  return value - least <= most - least;
}

function fits(at: u32, bytes: u64, limit: u32): bool {
  return u64(at) + bytes <= u64(limit);
}

function isValues(at: u32, bytes: u32): bool {
  return at >= 2 * header(Header.RailBytes) && fits(at, bytes, header(Header.RowBytes));
}

/** Whether `count` fields, `stride` apart, each say where a value lies. */
function areValues(first: u32, count: u32, stride: u32): bool {
  for (let item: u32 = 0; item < count; item++) if (!isValues(field(first, item * stride), 4)) return false;
  return true;
}

function isOperand(operand: u32, windowed: bool): bool {
  const railBytes = header(Header.RailBytes);
  if (windowed || windowOf(operand) >= 0) return fits(windowOf(operand), VECTOR_BYTES, railBytes);
  for (let lane = 0; lane < VECTOR_BYTES; lane++) {
    if (u32(load<u16>(operand + 2 * lane, OperandField.Picks)) >= railBytes) return false;
  }
  return true;
}

function holds(record: u32, fixedBytes: u32, itemBytes: u64 = 0): bool {
  return fits(fixedBytes, itemBytes, field(record, Field.Bytes));
}

function hasState(record: u32, bytes: u32): bool {
  return fits(field(record, Field.State), bytes, header(Header.StateBytes));
}

function writesValues(record: u32, bytes: u32): bool {
  return isValues(field(record, Field.Out), bytes);
}

function writesTruths(record: u32, bytes: u32): bool {
  const out = field(record, Field.Out);
  return out >= u32(RowField.FirstTruth) && fits(out, bytes, header(Header.RailBytes));
}

function isChannel(op: Op, record: u32): bool {
  if (!holds(record, LaneField.C)) return false;
  const count = field(record, LaneField.Count);
  const normalises = op === Op.Normalise;
  return (
    holds(record, LaneField.A, u64(VECTOR_BYTES) * (normalises ? 2 * u64(count) : op === Op.Despike ? 4 : 3)) &&
    (!hasRing(op) || between(count, 1, MAX_INCREASE_FRAMES)) &&
    isValues(field(record, LaneField.X), VECTOR_BYTES) &&
    isValues(field(record, LaneField.Y), normalises ? 4 : VECTOR_BYTES) &&
    writesValues(record, VECTOR_BYTES) &&
    hasState(record, channelStateBytes(op, count))
  );
}

/** Any four tests can pick any of a lookup's leaves, so all must lie among the record's. */
function isTrees(record: u32, count: u32): bool {
  if (!holds(record, ListField.Items, u64(count) * LookupField.Size)) return false;
  const leavesAt: u32 = ListField.Items + count * LookupField.Size;
  for (let item = record + ListField.Items; item < record + leavesAt; item += LookupField.Size) {
    if (!isOperand(item + LookupField.Tests, false)) return false;
    for (let lookup = 0; lookup < VALUE_LANES; lookup++) {
      const leaves = field(item, LookupField.Leaves + 4 * lookup);
      if (leaves < leavesAt || leaves % 4 || !holds(record, leaves, 4 * LOOKUP_LEAVES)) return false;
    }
  }
  for (let at = leavesAt; at < field(record, Field.Bytes); at += 4) {
    if (isValueLeaf(field(record, at)) && !isValues(field(record, at) - VALUE_LEAF, 4)) return false;
  }
  return true;
}

function isList(op: Op, record: u32): bool {
  if (!holds(record, ListField.Items) || !writesValues(record, 4)) return false;
  const count = field(record, ListField.Count);
  const extra = field(record, ListField.Extra);
  const items = record + ListField.Items;
  switch (op) {
    case Op.Curve:
      return count > 0 && holds(record, ListField.Items, u64(count) * POINT_BYTES) && isValues(extra, 4);
    case Op.Regime:
      return (
        between(extra, 1, MAX_SIGNALS) &&
        holds(record, ListField.Items, u64(count) * extra * CoordinateField.Size) &&
        areValues(items, count * extra, CoordinateField.Size)
      );
    case Op.Trees:
      return isTrees(record, count);
    default:
      return holds(record, ListField.Items, u64(count) * TERM_BYTES) && areValues(items, count, TERM_BYTES);
  }
}

function isGates(op: Op, record: u32): bool {
  const bytes = planesBytes(op === Op.WideGates);
  const windowed = op === Op.Gates;
  return (
    holds(record, GateField.Initial, bytes) &&
    isOperand(record + GateField.Keep, windowed) &&
    isOperand(record + GateField.First, windowed) &&
    isOperand(record + GateField.Second, windowed) &&
    writesTruths(record, 2) &&
    hasState(record, bytes)
  );
}

function isDelays(record: u32): bool {
  const hasTaps =
    holds(record, DelayField.Taps) &&
    between(field(record, DelayField.Lanes), 1, VECTOR_BYTES) &&
    between(field(record, DelayField.Frames), 1, MAX_PAST_FRAMES + 1) &&
    between(field(record, DelayField.TapCount), 1, VECTOR_BYTES) &&
    holds(record, tapsEnd(record) - record);
  if (!hasTaps) return false;
  for (let tap = record + DelayField.Taps; tap < tapsEnd(record); tap += TapField.Size) {
    if (field(tap, TapField.BitsBack) > ringBits(record)) return false;
  }
  return (
    isOperand(record + DelayField.Inputs, false) && writesTruths(record, 2) && hasState(record, delayStateBytes(record))
  );
}

function isCounts(record: u32): bool {
  return (
    holds(record, CountField.Size) &&
    isOperand(record + CountField.Entering, false) &&
    isOperand(record + CountField.Leaving, false) &&
    writesTruths(record, 2) &&
    hasState(record, 2 * COUNTS_BYTES)
  );
}

function allBelow(first: u32, count: u32, itemBytes: u32, limit: u32): bool {
  for (let at = first; at < first + count * itemBytes; at += itemBytes) {
    if ((itemBytes === 1 ? u32(load<u8>(at)) : u32(load<u16>(at))) >= limit) return false;
  }
  return true;
}

function isAutomaton(op: Op, record: u32): bool {
  if (!holds(record, DfaField.Tables)) return false;
  const small = op === Op.SmallWindow;
  const classCount = field(record, DfaField.ClassCount);
  const stateCount = field(record, DfaField.StateCount);
  const frames = field(record, DfaField.Frames);
  const successorCount = classCount * (small ? u32(VECTOR_BYTES) : stateCount);
  const successorBytes = small ? 1 : 2;
  return (
    between(field(record, DfaField.InputCount), 0, MAX_DFA_INPUTS) &&
    between(classCount, 1, MAX_DFA_CLASSES) &&
    between(stateCount, 1, small ? VECTOR_BYTES : MAX_DFA_STATES) &&
    (op === Op.Require || between(frames, 1, MAX_WINDOW_FRAMES)) &&
    holds(record, successorsOf(record) - record, successorCount * successorBytes) &&
    allBelow(record + DfaField.Tables, letterCount(record), 1, classCount) &&
    allBelow(successorsOf(record), successorCount, successorBytes, stateCount) &&
    isOperand(record + DfaField.Inputs, false) &&
    writesTruths(record, 1) &&
    hasState(record, op === Op.Require ? requireStateBytes(stateCount) : windowStateBytes(op, frames, stateCount))
  );
}

function isRecord(record: u32): bool {
  const op: Op = field(record, Field.Op);
  if (between(op, Op.Mean, Op.Otherwise) || between(op, Op.Sqrt, Op.Fill)) return isChannel(op, record);
  if (between(op, Op.Sum, Op.Trees)) return isList(op, record);
  if (between(op, Op.Gates, Op.WideGates)) return isGates(op, record);
  if (between(op, Op.SmallWindow, Op.Require)) return isAutomaton(op, record);
  switch (op) {
    case Op.Stuck:
    case Op.Readings: {
      const bytes = readingsBytes();
      return holds(record, Field.Body, bytes) && writesValues(record, bytes) && hasState(record, 2 * bytes);
    }
    case Op.Pick:
      return (
        holds(record, Field.Body, VECTOR_BYTES) &&
        areValues(record + Field.Body, 4, 4) &&
        writesValues(record, VECTOR_BYTES)
      );
    case Op.Age:
      return writesValues(record, 4);
    case Op.PartAge:
      return writesValues(record, 4) && hasState(record, 8);
    case Op.Above:
    case Op.Equal:
      return holds(record, AtomField.Size) && areValues(record + AtomField.Values, 4, 4) && writesTruths(record, 2);
    case Op.Delays:
      return isDelays(record);
    case Op.Counts:
      return isCounts(record);
    default:
      return false;
  }
}

function isWholeVectors(field: Header, least: u32, most: u32): bool {
  return between(header(field), least, most) && header(field) % VECTOR_BYTES === 0;
}

function isHeader(): bool {
  const railBytes = header(Header.RailBytes);
  const verdictsAt = header(Header.VerdictsAt);
  return (
    isWholeVectors(Header.TableBytes, Header.Size, header(Header.FileBytes)) &&
    between(header(Header.SignalCount), 0, MAX_SIGNALS) &&
    between(header(Header.RuleCount), 0, MAX_RULES) &&
    isWholeVectors(Header.RailBytes, VECTOR_BYTES, MAX_RAIL_BYTES) &&
    isWholeVectors(Header.RowBytes, 2 * railBytes + readingsBytes(), MAX_ROW_BYTES) &&
    isWholeVectors(Header.StateBytes, 0, MAX_STATE_BYTES) &&
    verdictsAt % 4 === 0 &&
    fits(verdictsAt, 4 * ((header(Header.RuleCount) + 31) / 32), railBytes)
  );
}

/** Checks the `fileBytes` at `FILE`, and fits them to this CPU. The vector after them must stay zero. Linear in them. */
export function validate(fileBytes: u32): Refusal {
  if (fileBytes < 4 || header(Header.Magic) !== u32(MAGIC)) return Refusal.Foreign;
  if (fileBytes < u32(Header.Size)) return Refusal.WrongLength;
  if (!between(header(Header.Version), 1, FORMAT_VERSION)) return Refusal.OtherVersion;
  if (header(Header.FileBytes) !== fileBytes) return Refusal.WrongLength;
  if (header(Header.Checksum) !== crc32(FILE + Header.TableBytes, FILE + fileBytes)) return Refusal.WrongChecksum;
  if (!isHeader()) return Refusal.BadHeader;
  const end = FILE + header(Header.TableBytes);
  for (let record = FILE + Header.Size; record < end; record += field(record, Field.Bytes)) {
    const bytes = field(record, Field.Bytes);
    if (!between(bytes, Field.Body, end - record) || bytes % VECTOR_BYTES || !isRecord(record))
      return Refusal.BadRecord;
    if (field(record, Field.Op) === u32(Op.Above)) fitThresholds(record);
    // A run of records ends where their kind does, so the description must not look like one more.
    if (record + bytes === end && kindOf(end) === kindOf(record)) return Refusal.BadRecord;
  }
  return Refusal.None;
}
