/** Delays and counts: a ring of the last truths of one literal, and how many of them are surely and possibly true. */
import { markUnsettled, railGap, rowBytes, storeTruth } from "./block";
import { Field, HistoryField, HistoryState } from "./layout";

export function historyStateBytes(frames: u32): u32 {
  return HistoryState.Ring + (frames + 3) / 4;
}

/** A literal's truth: 0 false, 1 unknown, 2 true. */
function truthOf(row: u32, gap: u32, literal: u32): u32 {
  const at = row + (literal >> 4);
  const bit = (literal >> 1) & 7;
  const truth = ((u32(load<u8>(at)) >> bit) & 1) + ((u32(load<u8>(at + gap)) >> bit) & 1);
  return literal & 1 ? 2 - truth : truth;
}

export function stepHistory(record: u32, state: u32, rows: u32, end: u32): void {
  const out = load<u32>(record, Field.Out);
  const literal = load<u32>(record, HistoryField.Literal);
  const frames = load<u32>(record, HistoryField.Frames);
  const least = load<u32>(record, HistoryField.Least);
  const gap = railGap;
  const stride = rowBytes();
  let surely = load<u32>(state, HistoryState.Surely);
  let possibly = load<u32>(state, HistoryState.Possibly);
  let cursor = load<u32>(state, HistoryState.Cursor);
  let row = rows;
  do {
    const truth = inline.always(truthOf(row, gap, literal));
    let leaving: u32 = 0;
    surely += truth >> 1;
    possibly += u32(truth !== 0);
    if (frames) {
      if (cursor >= frames) cursor = 0;
      const cell = state + (cursor >> 2);
      const shift = (cursor & 3) << 1;
      const packed = u32(load<u8>(cell, HistoryState.Ring));
      leaving = (packed >> shift) & 3;
      store<u8>(cell, packed ^ ((leaving ^ truth) << shift), HistoryState.Ring);
      cursor++;
      surely -= leaving >> 1;
      possibly -= u32(leaving !== 0);
    } else {
      surely = min(surely, least);
      possibly = min(possibly, least);
    }
    if (least) storeTruth(row + out, gap, surely >= least, possibly >= least);
    else storeTruth(row + out, gap, leaving === 2, leaving !== 0);
    row += stride;
  } while (row < end);
  store<u32>(state, surely, HistoryState.Surely);
  store<u32>(state, possibly, HistoryState.Possibly);
  store<u32>(state, cursor, HistoryState.Cursor);
  if (surely !== possibly) markUnsettled();
}
