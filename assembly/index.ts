/** The monitor: validates one table, then steps any number of engines through it without allocating. */
import { stepCombine, stepLog, stepNormalise, stepPick } from "./arithmetic";
import { stepAtoms } from "./atoms";
import { beginBlock, FILE, header, railGap, rowBytes, unsettled } from "./block";
import { stepAverage, stepDespike, stepIncrease, stepMean } from "./channels";
import { stepCounts } from "./counts";
import { stepDelays } from "./delays";
import { stepGates } from "./gates";
import { EngineField, Field, Header, Op, RowField, Status } from "./layout";
import { stepReadings, stepStuck } from "./readings";
import { stepRequire } from "./requires";
import { stepAge, stepCurve, stepRegime, stepSum, stepTrees } from "./scores";
import { stepWindow } from "./windows";

export { validate } from "./validate";
export { FILE };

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
    // Verdicts were stored 16 at a time, and a load of the same width need not wait for them.
    for (let at = row + verdictsAt; at < row + verdictsEnd; at += 2) {
      surely |= load<u16>(at);
      possibly |= load<u16>(at + gap);
    }
    status = select(Status.Alarm, select(Status.Unknown, Status.Ok, possibly), surely);
    store<u8>(row, status, RowField.Status);
    row += stride;
  } while (row < end);
  return status;
}

/**
 * Takes `engine` through `count` frames, at least one, and writes a row for each. Only after `validate` has passed.
 * Linear in the table and in `count`. Returns the last frame's status.
 */
export function step(engine: u32, frames: u32, rows: u32, count: u32): Status {
  const end = rows + count * rowBytes();
  const states = engine + EngineField.Row + rowBytes();
  const age = load<f64>(engine, EngineField.Age);
  const recordsEnd = FILE + header(Header.TableBytes);
  beginBlock(load<u32>(engine, EngineField.Unsettled) !== 0);
  for (let record = FILE + Header.Size; record < recordsEnd; record += load<u32>(record, Field.Bytes)) {
    const op: Op = load<u32>(record, Field.Op);
    const state = states + load<u32>(record, Field.State);
    switch (op) {
      case Op.Mean:
        stepMean(record, state, rows, end);
        break;
      case Op.Average:
        stepAverage(record, state, rows, end);
        break;
      case Op.Increase:
        stepIncrease(record, state, rows, end);
        break;
      case Op.Despike:
        stepDespike(record, state, rows, end);
        break;
      case Op.Normalise:
        stepNormalise(record, rows, end);
        break;
      case Op.Stuck:
        stepStuck(record, state, frames, count);
        break;
      case Op.Readings:
        store<u32>(engine, u32(stepReadings(record, state, frames, rows, end)), EngineField.Degraded);
        break;
      case Op.Pick:
        stepPick(record, rows, end);
        break;
      case Op.Age:
        stepAge(record, age, rows, end);
        break;
      case Op.PartAge:
        stepAge(record, age - load<f64>(state), rows, end);
        break;
      case Op.Sum:
      case Op.Index:
        stepSum(record, rows, end, op === Op.Index);
        break;
      case Op.Curve:
        stepCurve(record, rows, end);
        break;
      case Op.Regime:
        stepRegime(record, rows, end);
        break;
      case Op.Trees:
        stepTrees(record, rows, end);
        break;
      case Op.Above:
        inline.always(stepAtoms(record, rows, end, false));
        break;
      case Op.Equal:
        inline.always(stepAtoms(record, rows, end, true));
        break;
      case Op.Gates:
        inline.always(stepGates(record, state, rows, end, false, true));
        break;
      case Op.ScatteredGates:
      case Op.WideGates:
        inline.always(stepGates(record, state, rows, end, op === Op.WideGates, false));
        break;
      case Op.Delays:
        stepDelays(record, state, rows, end);
        break;
      case Op.Counts:
        stepCounts(record, state, rows, end);
        break;
      case Op.SmallWindow:
      case Op.LargeWindow:
      case Op.StaggeredWindow:
        inline.always(stepWindow(op, record, state, rows, end));
        break;
      case Op.Require:
        stepRequire(record, state, rows, end);
        break;
      case Op.Log:
        stepLog(record, rows, end);
        break;
      default:
        stepCombine(op, record, rows, end);
    }
  }
  store<f64>(engine, age + f64(count), EngineField.Age);
  store<u32>(engine, u32(unsettled), EngineField.Unsettled);
  store<u32>(engine, railGap, EngineField.RailGap);
  return judge(rows, end);
}
