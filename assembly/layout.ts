/**
 * The monitor file's layout and limits. Constants only, so that TypeScript and AssemblyScript both accept it.
 *
 * A file is a header, then records that run in order at every frame, then a description that the module does not
 * read. Numbers are little-endian. Offsets are in bytes, and a field is a u32 unless it says otherwise.
 */

export const MAGIC = 0x4e525746; // "FWRN"
/** Each format only adds to the one before, so one module runs them all. */
export const FORMAT_VERSION = 2;

export const MAX_FILE_BYTES = 256 << 20;
export const MAX_SIGNALS = 4096;
export const MAX_RULES = 8192;
export const MAX_RAIL_BYTES = 1 << 16;
export const MAX_ROW_BYTES = 1 << 20;
export const MAX_STATE_BYTES = 256 << 20;
/** The greatest bound of a past operator, in frames. Three counter bytes hold it. */
export const MAX_PAST_FRAMES = 16_000_000;
export const MAX_WINDOW_FRAMES = 4096;
/** The greatest span of `increase` and `average`, which keep every value in it. */
export const MAX_INCREASE_FRAMES = 100_000;
/** Rounding can cost a mean 2^-24 of its level for each frame of its span, so a longer one makes up for it. */
export const MAX_PLAIN_MEAN_FRAMES = 256;
export const MAX_REGIMES = 256;
/** An f32 holds whole numbers exactly up to this bit. */
export const MAX_BIT = 23;
export const MAX_DFA_INPUTS = 12;
export const MAX_DFA_CLASSES = 256;
export const MAX_DFA_STATES = 4096;
/** A reading beyond this is missing, so that no difference of two can overflow. */
export const MAX_READING = 1e30;

/** A vector holds 16 truths, counters or small automaton states, or 4 values. */
export const VECTOR_BYTES = 16;
export const VALUE_LANES = 4;

export enum Header {
  Magic = 0,
  Version = 4,
  FileBytes = 8,
  /** CRC-32 of all that follows it. */
  Checksum = 12,
  /** Where the records end and the description begins. */
  TableBytes = 16,
  SignalCount = 20,
  RuleCount = 24,
  RailBytes = 28,
  RowBytes = 32,
  /** The size of the records' state in one engine. */
  StateBytes = 36,
  /** Where in a rail the named rules' verdicts lie, in whole 32-bit words. */
  VerdictsAt = 40,
  Size = 48,
}

/** An engine is these fields, then the row of its last frame, then the records' state. All zeros is a new life. */
export enum EngineField {
  /** f64: frames seen. */
  Age = 0,
  /** Nonzero while some record's state still depends on a reading that was missing. */
  Unsettled = 8,
  /** Nonzero when a signal was stale at the last frame. */
  Degraded = 12,
  /** From the first rail to the second at the last frame; 0 when every truth was known. */
  RailGap = 16,
  /** f64: frames skipped before the first that was stepped. Kept by the host. */
  SkippedAtStart = 24,
  Row = 32,
}

/**
 * A row holds all that is computed for one frame: two rails of truth bits, then f32 values, the signals first.
 * The first rail says "surely true" and the second "possibly true". A literal is a bit's number, doubled, plus one
 * when negated. Byte 0 is never written, so literals 0 and 1 are false and true.
 */
export enum RowField {
  /** u8 `Status`, in the last row of a block. */
  Status = 1,
  FirstTruth = 2,
}

export enum Status {
  Ok = 0,
  Alarm = 1,
  Unknown = 2,
}

export enum Refusal {
  None = 0,
  Foreign = 1,
  OtherVersion = 2,
  WrongLength = 3,
  WrongChecksum = 4,
  BadHeader = 5,
  BadRecord = 6,
}

export enum Op {
  // Four values at once; see `LaneField`.
  Mean = 0,
  Average = 1,
  Increase = 2,
  Despike = 3,
  Within = 4,
  Normalise = 5,
  Mix = 6,
  Product = 7,
  Ratio = 8,
  Min = 9,
  Max = 10,
  Otherwise = 11,
  // Values.
  Readings = 12,
  Pick = 13,
  Age = 14,
  Sum = 15,
  Index = 16,
  Curve = 17,
  Regime = 18,
  Trees = 19,
  // Sixteen truths.
  Above = 20,
  Equal = 21,
  Gates = 22,
  /** `Gates` with an operand that has no window. */
  ScatteredGates = 23,
  WideGates = 24,
  Delays = 25,
  Counts = 26,
  // One truth, in a byte of its own.
  SmallWindow = 27,
  LargeWindow = 28,
  StaggeredWindow = 29,
  Require = 30,
  // Since format 2. Four values at once:
  Sqrt = 31,
  Log = 32,
  Bits = 33,
  Mod = 34,
  Abs = 35,
  /** `Max` and `Min`, and `Otherwise`, with numbers for their other inputs. */
  Clamp = 36,
  Fill = 37,
  /** Comes first if at all, so its state begins the records': a u32 a signal, counting its equal readings. */
  Stuck = 38,
  /** Its state begins its component's: the f64 age that the engine had when that part was new. */
  PartAge = 39,
}

/** Every record starts so, and is a whole number of vectors long. */
export enum Field {
  Op = 0,
  Bytes = 4,
  /** Where in a row its result goes. */
  Out = 8,
  /** Where its state lies, from the start of the records' state. */
  State = 12,
  Body = 16,
}

/** X and Y are where four adjacent inputs lie in a row. A to D are f32x4 parameters. */
export enum LaneField {
  X = 16,
  Y = 20,
  /**
   * Frames of an `Increase` or `Average`; regimes of a `Normalise`, whose mean and 1 / deviation vectors start at A;
   * nonzero in a `Mean` that makes up for its rounding.
   */
  Count = 24,
  A = 32,
  B = 48,
  C = 64,
  /** Only in a `Despike`. */
  D = 80,
}

/** `Sum`, `Index`, `Curve`, `Regime` and `Trees`: a few numbers, then `Count` items. */
export enum ListField {
  Count = 16,
  /** f32 for a sum, an index and trees. */
  Constant = 20,
  /** Where a curve's input lies, or the number of a regime's inputs. */
  Extra = 24,
  Items = 32,
}

/** A term of a sum: where its value lies, and its f32 weight. */
export const TERM_BYTES = 8;
/** A point of a curve: f32 x, y and the slope onward. */
export const POINT_BYTES = 12;

/** A regime's item is four centres: one of these for each input. */
export enum CoordinateField {
  Input = 0,
  /** f32 1 / scale. */
  Factor = 4,
  /** f32x4. */
  Centres = 8,
  Size = 24,
}

/**
 * An item of `Trees` is four lookups, each by four tests. The tests' truths (0 false, 1 unknown, 2 true) are the
 * digits of a number in base 3, lowest first, which picks one of the lookup's leaves. The leaves follow the items.
 */
export enum LookupField {
  Tests = 0,
  /** For each lookup, the offset of its leaves from the record's start. */
  Leaves = 80,
  Size = 96,
}
export const LOOKUP_TESTS = 4;
export const LOOKUP_LEAVES = 81;
/** A leaf is an f32, or this NaN plus where a value lies in the row. */
export const VALUE_LEAF = 0x7ff00000;

/** Four values, each against four f32 thresholds. */
export enum AtomField {
  Values = 16,
  Thresholds = 32,
  Size = 96,
}

/** Sixteen literals. A lane is true when its byte of the rail, masked, equals what is expected. */
export enum OperandField {
  /** Each lane's byte: u8 within the window, or u16 within the rail where there is no window. */
  Picks = 0,
  Masks = 32,
  Expected = 48,
  /** i32: where 16 bytes of the rail hold all the picks, or -1. */
  Window = 64,
  Size = 80,
}

/** Sixteen counters, each `keep since[0,k] (first && second)`. */
export enum GateField {
  Keep = 16,
  First = 96,
  Second = 176,
  /** A bit a lane, clear where the result is negated. */
  Plain = 256,
  /** 1 in lanes that count down, 0 in unbounded ones. */
  Decay = 272,
  /** The counters' value at the start of a life, and k + 1. Wide gates repeat both for their middle and high bytes. */
  Initial = 288,
  Reload = 304,
}
export const PLANE_BYTES = 32;
export const WIDE_PLANES = 3;

/** A ring's cell has a bit for each lane that was true, then one for each that was unknown. */
export enum DelayField {
  Inputs = 16,
  /** A power of two up to 16, so that no cell straddles two words. */
  Lanes = 96,
  /** The longest delay. */
  Frames = 100,
  TapCount = 104,
  Taps = 112,
}

/** The lanes that have one delay. */
export enum TapField {
  /** The delay times the size of a cell. */
  BitsBack = 0,
  /** The lanes' bits in a cell. */
  Mask = 4,
  Size = 8,
}

/** Sixteen counts, of a u32 each. A lane is true when its count is `Least` or more; it never passes `Most`. */
export enum CountField {
  Entering = 16,
  Leaving = 96,
  Least = 176,
  Most = 240,
  Size = 304,
}
/** The state of `Counts` is this much for either rail. */
export const COUNTS_BYTES = 64;

/**
 * After `Tables`: the class of each letter (u8), whether each state accepts (u8), then the successors by class and
 * state: a vector of u8 a class in a `SmallWindow`, u16 in the others.
 */
export enum DfaField {
  Inputs = 16,
  InputCount = 96,
  ClassCount = 100,
  StateCount = 104,
  Frames = 108,
  Tables = 112,
}

/** The state of a channel that remembers `Count` values: three vectors of its own, a cursor, then the ring. */
export enum RingState {
  Cursor = 48,
  Values = 64,
}
/** After a long ring: what rounding has lost from an average's two totals. */
export const LONG_RING_BYTES = 32;

export enum DelayState {
  /** In bits. */
  Cursor = 0,
  /** Frames until the last unknown truth leaves the ring. */
  DoubtLeft = 4,
  Ring = 8,
}

export enum WindowState {
  /** Of the next frame, in its lap. */
  Position = 0,
  /** 1 once a lap is over. */
  Full = 4,
  /** Frames until the last unknown letter leaves the window. */
  DoubtLeft = 8,
  /**
   * Small: a vector that maps the states, then a u8 a frame. Large: a u16 a frame, then a u16 a state.
   * Staggered: a u16 a frame.
   */
  Body = 16,
}

export enum RequireState {
  Current = 0,
  /** Nonzero while unknown letters leave more than one state possible. */
  Spread = 4,
  /** A byte a state, set where it is possible. */
  Possible = 8,
}
