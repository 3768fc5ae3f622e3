/** The monitor: validates one table, then steps any number of engines through it without allocating. */
import { stepCombine, stepLog, stepNormalise, stepPick } from "./arithmetic";
import { compare, markMissing, stepAtoms } from "./atoms";
import { beginBlock, FILE, header, railGap, rowBytes, unsettled } from "./block";
import { stepAverage, stepDespike, stepIncrease, stepMean } from "./channels";
import { stepCounts } from "./counts";
import { stepDelays } from "./delays";
import { countNarrow, stepGates, stepWideGates } from "./gates";
import { EngineField, Field, Header, Op, RowField, Status } from "./layout";
import { stepReadings, stepStuck } from "./readings";
import { stepRequire } from "./requires";
import { stepAge, stepCurve, stepRegime, stepSum, stepTrees } from "./scores";
import { isWindow, stepWindow } from "./windows";

export { validate } from "./validate";
export { FILE };

/** As the end of a block that is inlined: no row lies before it, so the loop over rows is compiled away. */
const ONE_ROW: u32 = 0;

/** Writes each row's status, and returns the last. */
function judge(rows: u32, end: u32): Status {
  const verdictsAt = header(Header.VerdictsAt);
  const verdictsEnd = verdictsAt + (header(Header.RuleCount) + 7) / 8;
  const gap = railGap;
  const stride = rowBytes();
  let status = Status.Ok;
  let row = rows;
  do {
    let surely: u32 = 0;
    let possibly: u32 = 0;
    for (let at = row + verdictsAt; at < row + verdictsEnd; at += 4) {
      // Verdicts were stored 16 at a time, and a load of the same width need not wait for them.
      surely |= load<u16>(at) | load<u16>(at, 2);
      if (gap) possibly |= load<u32>(at + gap);
    }
    status = select(Status.Alarm, select(Status.Unknown, Status.Ok, possibly), surely);
    store<u8>(row, status, RowField.Status);
    row += stride;
  } while (row < end);
  return status;
}

/**
 * Comparisons and gates are the bulk of a pool, and for a single frame it costs as much to find a record's code as to
 * run it. So this takes one row through a run of them, while nothing is in doubt. Returns the first record left.
 */
function stepPlainRun(first: u32, states: u32, row: u32): u32 {
  const recordsEnd = FILE + header(Header.TableBytes);
  let record = first;
  do {
    const op = load<u32>(record, Field.Op);
    if (op === Op.Gates)
      inline.always(countNarrow(record, states + load<u32>(record, Field.State), row, ONE_ROW, 0, true));
    else if (op !== Op.Above) break;
    else if (!inline.always(compare(record, row, ONE_ROW, false))) {
      markMissing(record, row, row + rowBytes(), true);
      return record + load<u32>(record, Field.Bytes);
    }
    record += load<u32>(record, Field.Bytes);
  } while (record < recordsEnd);
  return record;
}

/**
 * Takes `engine` through `count` frames, at least one, and writes a row for each. Only after `validate` has passed.
 * Linear in the table and in `count`. Returns the last frame's status.
 */
export function step(engine: u32, frames: u32, rows: u32, count: u32): Status {
  const end = rows + count * rowBytes();
  const states = engine + EngineField.Row + rowBytes();
  const recordsEnd = FILE + header(Header.TableBytes);
  beginBlock(load<u32>(engine, EngineField.Unsettled) !== 0);
  let record = FILE + Header.Size;
  while (record < recordsEnd) {
    const op: Op = load<u32>(record, Field.Op);
    const state = states + load<u32>(record, Field.State);
    // The order makes a jump table. Cases are inlined, as a call costs a single frame as much as a record does.
    switch (op) {
      case Op.Mean:
        inline.always(stepMean(record, state, rows, end));
        break;
      case Op.Average:
        inline.always(stepAverage(record, state, rows, end));
        break;
      case Op.Increase:
        inline.always(stepIncrease(record, state, rows, end));
        break;
      case Op.Despike:
        inline.always(stepDespike(record, state, rows, end));
        break;
      case Op.Normalise:
        inline.always(stepNormalise(record, rows, end));
        break;
      case Op.Mix:
        inline.always(stepCombine(Op.Mix, record, rows, end));
        break;
      case Op.Readings:
        store<u32>(engine, u32(inline.always(stepReadings(record, state, frames, rows, end))), EngineField.Degraded);
        break;
      case Op.Pick:
        inline.always(stepPick(record, rows, end));
        break;
      case Op.Age:
        stepAge(record, load<f64>(engine, EngineField.Age), rows, end);
        break;
      case Op.Sum:
        stepSum(record, rows, end, false);
        break;
      case Op.Index:
        stepSum(record, rows, end, true);
        break;
      case Op.Curve:
        inline.always(stepCurve(record, rows, end));
        break;
      case Op.Regime:
        inline.always(stepRegime(record, rows, end));
        break;
      case Op.Trees:
        inline.always(stepTrees(record, rows, end));
        break;
      case Op.Above:
      case Op.Gates:
        if (count === 1 && !railGap) {
          record = inline.always(stepPlainRun(record, states, rows));
          continue;
        }
        if (op === Op.Gates) stepGates(record, state, rows, end, true);
        else inline.always(stepAtoms(record, rows, end, false));
        break;
      case Op.Equal:
        inline.always(stepAtoms(record, rows, end, true));
        break;
      case Op.ScatteredGates:
        stepGates(record, state, rows, end, false);
        break;
      case Op.WideGates:
        inline.always(stepWideGates(record, state, rows, end));
        break;
      case Op.Delays:
        inline.always(stepDelays(record, state, rows, end));
        break;
      case Op.Counts:
        inline.always(stepCounts(record, state, rows, end));
        break;
      case Op.Require:
        stepRequire(record, state, rows, end);
        break;
      case Op.Log:
        stepLog(record, rows, end);
        break;
      case Op.Stuck:
        stepStuck(record, state, frames, count);
        break;
      case Op.PartAge:
        stepAge(record, load<f64>(engine, EngineField.Age) - load<f64>(state), rows, end);
        break;
      default:
        if (isWindow(op)) inline.always(stepWindow(op, record, state, rows, end));
        else inline.always(stepCombine(op, record, rows, end));
    }
    record += load<u32>(record, Field.Bytes);
  }
  store<f64>(engine, load<f64>(engine, EngineField.Age) + f64(count), EngineField.Age);
  store<u32>(engine, u32(unsettled), EngineField.Unsettled);
  store<u32>(engine, railGap, EngineField.RailGap);
  return inline.always(judge(rows, end));
}
