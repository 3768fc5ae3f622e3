/** One column in one life. Events and counters seldom change, so they are kept as runs of equal values. */

export interface Track {
  readonly frames: number;
  /** One for each run; or, without `starts`, for each frame. */
  readonly values: Float32Array;
  /** The frame at which each run begins. */
  readonly starts?: readonly number[];
  readonly least: number;
  readonly greatest: number;
  /** No value is missing. */
  readonly whole: boolean;
  /** No value is missing, nor below the one before: an age, or a counter. */
  readonly rising: boolean;
}

/** Shorter runs than this, on average, take more time and memory than the frames do. */
const LEAST_RUN = 8;

/** Of the value at `position` in each `width` of them. */
export function trackOf(cells: Float32Array, position = 0, width = 1): Track {
  const frames = cells.length / width;
  const starts = runsIn(cells, position, width, 1 + frames / LEAST_RUN);
  const values = starts || width > 1 ? new Float32Array(starts?.length ?? frames) : cells;
  let least = Infinity;
  let greatest = -Infinity;
  let whole = true;
  let falls = false;
  for (let at = 0; at < values.length; at++) {
    const value = cells[(starts ? starts[at] : at) * width + position];
    values[at] = value;
    if (value < least) least = value;
    if (value >= greatest) greatest = value;
    else if (value < greatest) falls = true;
    else whole = false;
  }
  return { frames, values, starts, least, greatest, whole, rising: whole && !falls };
}

/** Undefined if there are more than `most`. */
function runsIn(cells: Float32Array, position: number, width: number, most: number): number[] | undefined {
  const starts = [0];
  for (let at = position + width, frame = 1; at < cells.length; at += width, frame++) {
    if (cells[at] !== cells[at - width] && starts.push(frame) > most) return undefined;
  }
  return starts;
}

/** One for each frame. */
export function valuesOf({ frames, values, starts }: Track): Float32Array {
  if (!starts) return values;
  const all = new Float32Array(frames);
  for (let run = 0; run < starts.length; run++) all.fill(values[run], starts[run], starts[run + 1]);
  return all;
}

/** The position of the first of some rising values that is at least `least`, or else their number. */
export function firstFrom(values: ArrayLike<number>, least: number): number {
  let low = 0;
  for (let high = values.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (values[middle] >= least) high = middle;
    else low = middle + 1;
  }
  return low;
}
