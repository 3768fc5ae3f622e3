/** The rules' verdicts in a row, and the status that they make together. */
import { header, railGap, rowBytes } from "./block";
import { Header, Status } from "./layout";

function verdictBytes(): u32 {
  return ((header(Header.RuleCount) + 31) >> 5) << 2;
}

/** Also copies the verdicts to `copyAt`, if it is asked to. */
function judge(first: u32, bytes: u32, gap: u32, copies: bool, copyAt: u32): Status {
  let surely: u32 = 0;
  let possibly: u32 = 0;
  for (let at: u32 = 0; at < bytes; at += 4) {
    // Verdicts were stored 16 at a time, and for a single frame a load of the same width need not wait for them.
    const word = copies ? load<u32>(first + at) : load<u16>(first + at) | load<u16>(first + at, 2);
    if (copies) store<u32>(copyAt + at, word);
    surely |= word;
    if (gap) possibly |= load<u32>(first + at + gap);
  }
  return select(Status.Alarm, select(Status.Unknown, Status.Ok, possibly), surely);
}

export function statusOf(row: u32): Status {
  return inline.always(judge(row + header(Header.VerdictsAt), inline.always(verdictBytes()), railGap, false, 0));
}

/** Lays the statuses of the block that was just stepped end to end, and its verdicts likewise. Linear in `count`. */
export function lift(rows: u32, count: u32, statuses: u32, verdicts: u32): void {
  const bytes = inline.always(verdictBytes());
  const gap = railGap;
  const stride = rowBytes();
  let from = rows + header(Header.VerdictsAt);
  for (let at = statuses, to = verdicts; at < statuses + count; at++, from += stride, to += bytes)
    store<u8>(at, inline.always(judge(from, bytes, gap, true, to)));
}
