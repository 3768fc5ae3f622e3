/**
 * Truths of some frames ago, sixteen to a record. A ring holds a cell of bits for each frame, and the lanes that
 * share a delay are read from it together, by one tap.
 */
import { markUnsettled, railGap, rowBytes } from "./block";
import { DelayField, DelayState, Field, TapField } from "./layout";
import { gatherBits, windowOf } from "./operand";

export function ringBits(record: u32): u32 {
  return 2 * load<u32>(record, DelayField.Lanes) * load<u32>(record, DelayField.Frames);
}

export function delayStateBytes(record: u32): u32 {
  return DelayState.Ring + 4 * ((inline.always(ringBits(record)) + 31) / 32);
}

export function tapsEnd(record: u32): u32 {
  return record + DelayField.Taps + load<u32>(record, DelayField.TapCount) * TapField.Size;
}

function wordOf(state: u32, bit: u32): u32 {
  return state + DelayState.Ring + 4 * (bit >> 5);
}

function delay(record: u32, state: u32, rows: u32, end: u32, gap: u32, windowed: bool): void {
  const out = load<u32>(record, Field.Out);
  const lanes = load<u32>(record, DelayField.Lanes);
  const laneMask = (1 << lanes) - 1;
  const cellMask = laneMask | (laneMask << lanes);
  const size = inline.always(ringBits(record));
  const lastTap = inline.always(tapsEnd(record));
  const stride = rowBytes();
  let cursor = load<u32>(state, DelayState.Cursor);
  let doubtLeft = gap ? load<u32>(state, DelayState.DoubtLeft) : 0;
  let row = rows;
  do {
    if (cursor >= size) cursor = 0;
    let delayed: u32 = 0;
    let tap = record + DelayField.Taps;
    do {
      const behind = cursor - load<u32>(tap, TapField.BitsBack);
      const bit = min(behind, behind + size);
      delayed |= (load<u32>(inline.always(wordOf(state, bit))) >> bit) & load<u32>(tap, TapField.Mask);
      tap += TapField.Size;
    } while (tap < lastTap);
    const truths = inline.always(gatherBits(record + DelayField.Inputs, row, gap, windowed));
    const cell = gap ? (truths & 0xffff) | ((truths >> 16) << lanes) : truths;
    const word = inline.always(wordOf(state, cursor));
    store<u32>(word, (load<u32>(word) & ~(cellMask << cursor)) | (cell << cursor));
    cursor += 2 * lanes;
    if (gap) {
      doubtLeft = truths >> 16 ? load<u32>(record, DelayField.Frames) : doubtLeft - u32(doubtLeft !== 0);
      store<u16>(row + out + gap, (delayed | (delayed >> lanes)) & laneMask);
    }
    store<u16>(row + out, delayed & laneMask);
    row += stride;
  } while (row < end);
  store<u32>(state, cursor, DelayState.Cursor);
  store<u32>(state, doubtLeft, DelayState.DoubtLeft);
  if (doubtLeft) markUnsettled();
}

export function stepDelays(record: u32, state: u32, rows: u32, end: u32): void {
  const common = !railGap && windowOf(record + DelayField.Inputs) >= 0;
  if (common) inline.always(delay(record, state, rows, end, 0, true));
  else delay(record, state, rows, end, railGap, false);
}
