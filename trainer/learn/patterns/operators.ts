/**
 * The past operators on lanes. Each costs a few instructions a word whatever its bounds, and writes to `out`, which
 * for a temporal operator must not be one of its inputs.
 */
import type { Bounds } from "../../logic/syntax/syntax.ts";
import type { Bits, Lanes } from "./lanes.ts";

/** `places` are those of either. */
export function and(left: Bits, right: Bits, places: Int32Array, out: Bits): Bits {
  if (places.length === out.length) for (let at = 0; at < out.length; at++) out[at] = left[at] & right[at];
  else {
    out.fill(0);
    for (let next = 0; next < places.length; next++) out[places[next]] = left[places[next]] & right[places[next]];
  }
  return out;
}

export function or(left: Bits, right: Bits, out: Bits): Bits {
  for (let at = 0; at < out.length; at++) out[at] = left[at] | right[at];
  return out;
}

export function andNot(left: Bits, right: Bits, out: Bits): Bits {
  for (let at = 0; at < out.length; at++) out[at] = left[at] & ~right[at];
  return out;
}

export function once(lanes: Lanes, operand: Bits, bounds: Bounds, out: Bits): Bits {
  return spread(lanes, operand, 0, bounds, out);
}

/** Frames before a life's start are 0 in the operand, so this is false until its whole span has been seen. */
export function historically(lanes: Lanes, operand: Bits, bounds: Bounds, out: Bits): Bits {
  spread(lanes, operand, -1, bounds, out);
  for (const { start, end } of lanes.strips) out.fill(0, start, Math.min(start + bounds.to, end));
  return out;
}

/**
 * Any bit within the bounds, or with `flip` set, all of them. The words are cut into blocks as long as the span, so
 * that a span is the tail of one block and the head of the next (van Herk's running maximum).
 */
function spread({ strips }: Lanes, operand: Bits, flip: number, { from, to }: Bounds, out: Bits): Bits {
  const span = to - from + 1;
  for (const { start, end } of strips) {
    const last = end - from;
    out.fill(flip, start, Math.min(start + from, end));
    if (span === 1 && start < last) out.set(operand.subarray(start, last), start + from);
    for (let block = start; span > 1 && block < last; block += span) {
      const stop = Math.min(block + span, last);
      for (let at = block, head = 0; at < stop; at++) {
        head |= operand[at] ^ flip;
        out[at + from] = head ^ flip;
      }
      if (block === start) continue;
      for (let at = block - 1, tail = 0; at > block - span; at--) {
        tail |= operand[at] ^ flip;
        const target = at + to;
        if (target < end) out[target] = ((out[target] ^ flip) | tail) ^ flip;
      }
    }
  }
  return out;
}

/** The latest trigger is the best witness, so: one within the bounds, and `held` at every frame after the latest. */
export function since(lanes: Lanes, held: Bits, trigger: Bits, { from, to }: Bounds, out: Bits, spare: Bits): Bits {
  once(lanes, trigger, { from, to }, out);
  for (const { start, end } of from < to ? lanes.strips : []) {
    for (let at = start + from, open = 0; at < end; at++) {
      open = trigger[at - from] | (held[at - from] & open);
      out[at] &= open;
    }
  }
  return from > 0 ? and(out, historically(lanes, held, { from: 0, to: from - 1 }, spare), lanes.everywhere, out) : out;
}

/** `count[from,to] operand >= least`, for `least` from 1, by 32 binary counters with one word for each digit. */
export function atLeast({ strips }: Lanes, operand: Bits, { from, to }: Bounds, least: number, out: Bits): Bits {
  // The counters start `least` short of a power of two, so that their top digit is the answer.
  const top = 32 - Math.clz32(Math.max(least, to - from + 1));
  const digits = new Int32Array(top + 1);
  for (const { start, end } of strips) {
    for (let digit = 0; digit <= top; digit++) digits[digit] = -((((1 << top) - least) >> digit) & 1);
    for (let at = start; at < end; at++) {
      const entering = at - from >= start ? operand[at - from] : 0;
      const leaving = at - to > start ? operand[at - to - 1] : 0;
      for (let digit = 0, carry = entering ^ leaving; carry !== 0; digit++) {
        const before = digits[digit];
        digits[digit] = before ^ carry;
        carry &= before ^ leaving;
      }
      out[at] = digits[top];
    }
  }
  return out;
}
