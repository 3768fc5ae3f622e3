/** The monitor: validates one table, then steps any number of engines through it without allocating. */
import { stepCombine, stepLog, stepNormalise, stepPick } from "./arithmetic";
import { compare, stepAtoms } from "./atoms";
import { beginBlock, FILE, header, kindOf, railGap, rowBytes, unsettled } from "./block";
import { stepAverage, stepDespike, stepIncrease, stepMean } from "./channels";
import { stepCounts } from "./counts";
import { stepDelays } from "./delays";
import { countNarrow, stepGates, stepWideGates } from "./gates";
import { EngineField, Field, Header, Op, RowField } from "./layout";
import { stepReadings, stepStuck } from "./readings";
import { stepRequire } from "./requires";
import { stepAge, stepCurve, stepRegime, stepSum, stepTrees } from "./scores";
import { statusOf } from "./verdicts";
import { isWindow, stepWindow } from "./windows";

export { validate } from "./validate";
export { lift } from "./verdicts";
export { FILE };

/** As the end of a block that is inlined: no row lies before it, so the loop over rows is compiled away. */
const ONE_ROW: u32 = 0;

/** One row with nothing in doubt, which is what a gateway nearly always steps. */
function isPlainFrame(count: u32): bool {
  return ((count - 1) | railGap) === 0;
}

function stateOf(record: u32, states: u32): u32 {
  return states + load<u32>(record, Field.State);
}

/**
 * Takes `engine` through `count` frames, at least one, and writes a row for each. Only after `validate` has passed.
 * Linear in the table and in `count`. Returns the last frame's `Status`.
 */
export function step(engine: u32, frames: u32, rows: u32, count: u32): u32 {
  const end = rows + count * rowBytes();
  const states = engine + EngineField.Row + rowBytes();
  const recordsEnd = FILE + header(Header.TableBytes);
  beginBlock(load<u32>(engine, EngineField.Unsettled) !== 0);
  let record = FILE + Header.Size;
  while (record < recordsEnd) {
    const kind = kindOf(record);
    const op = u32(kind) as Op;
    const bytes = u32(kind >> 32);
    const state = stateOf(record, states);
    // For a single frame it costs as much to find a record's code as to run it. So cases are inlined, and the common
    // ones go on through the records of their kind. Validation has proved that none seems to follow the last.
    switch (op) {
      case Op.Mean:
        for (; kindOf(record) === kind; record += bytes)
          inline.always(stepMean(record, stateOf(record, states), rows, end));
        continue;
      case Op.Increase:
        for (; kindOf(record) === kind; record += bytes)
          inline.always(stepIncrease(record, stateOf(record, states), rows, end));
        continue;
      case Op.Despike:
        for (; kindOf(record) === kind; record += bytes)
          inline.always(stepDespike(record, stateOf(record, states), rows, end));
        continue;
      case Op.Normalise:
        for (; kindOf(record) === kind; record += bytes) inline.always(stepNormalise(record, rows, end));
        continue;
      case Op.Pick:
        for (; kindOf(record) === kind; record += bytes) inline.always(stepPick(record, rows, end));
        continue;
      case Op.Mix:
        for (; kindOf(record) === kind; record += bytes) inline.always(stepCombine(Op.Mix, record, rows, end));
        continue;
      case Op.Within:
        for (; kindOf(record) === kind; record += bytes) inline.always(stepCombine(Op.Within, record, rows, end));
        continue;
      case Op.Abs:
        for (; kindOf(record) === kind; record += bytes) inline.always(stepCombine(Op.Abs, record, rows, end));
        continue;
      case Op.Clamp:
        for (; kindOf(record) === kind; record += bytes) inline.always(stepCombine(Op.Clamp, record, rows, end));
        continue;
      case Op.Fill:
        for (; kindOf(record) === kind; record += bytes) inline.always(stepCombine(Op.Fill, record, rows, end));
        continue;
      case Op.Curve:
        for (; kindOf(record) === kind; record += bytes) inline.always(stepCurve(record, rows, end));
        continue;
      case Op.Above:
        if (isPlainFrame(count)) {
          for (; kindOf(record) === kind; record += bytes)
            if (!inline.always(compare(record, rows, ONE_ROW, 0, false))) break;
          if (kindOf(record) !== kind) continue;
        }
        inline.always(stepAtoms(record, rows, end, false));
        break;
      case Op.Gates:
        if (isPlainFrame(count)) {
          for (; kindOf(record) === kind; record += bytes)
            inline.always(countNarrow(record, stateOf(record, states), rows, ONE_ROW, 0, true));
          continue;
        }
        stepGates(record, state, rows, end, true);
        break;
      case Op.Average:
        inline.always(stepAverage(record, state, rows, end));
        break;
      case Op.Readings:
        if (count === 1) inline.always(stepReadings(record, engine, state, frames, rows, ONE_ROW));
        else inline.always(stepReadings(record, engine, state, frames, rows, end));
        break;
      case Op.Age:
        stepAge(record, load<f64>(engine, EngineField.Age), rows, end);
        break;
      case Op.Sum:
      case Op.Index:
        inline.always(stepSum(record, rows, end));
        break;
      case Op.Regime:
        inline.always(stepRegime(record, rows, end));
        break;
      case Op.Trees:
        inline.always(stepTrees(record, rows, end));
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
        else inline.always(stepCombine(op, record, rows, end, false));
    }
    record += bytes;
  }
  store<f64>(engine, load<f64>(engine, EngineField.Age) + f64(count), EngineField.Age);
  store<u32>(engine, u32(unsettled), EngineField.Unsettled);
  store<u32>(engine, railGap, EngineField.RailGap);
  const last = end - rowBytes();
  const status = inline.always(statusOf(last));
  store<u8>(last, status, RowField.Status);
  return status;
}
