/** What a user can say about their data. Each option but the last three is the command-line flag of that name. */
import { InputError } from "../../../core/input-error.ts";
import { formatDuration, parseDuration } from "../../../core/units.ts";
import type { Description } from "../../../host/runtime/description.ts";
import type { TableOptions } from "../../../table/options.ts";

export interface DataOptions extends TableOptions {
  readonly runToFailure?: boolean;
  /** Maintenance logs. Their rows are failures, or repairs, unless a column says which. */
  readonly failures?: string;
  readonly repairs?: string;
  /** Logs of events, in which no row means that nothing happened. */
  readonly events?: readonly string[];
  /** Signals that explain others, and are never judged themselves. */
  readonly context?: readonly string[];
  /** Such as "engine_speed > 400". Readings made while it is false are left out. */
  readonly running?: string;
  /** A duration, such as "1h". */
  readonly period?: string;
  /** Such as "vibration=max". */
  readonly gather?: readonly string[];
  readonly encoding?: string;
  readonly sheet?: string;
  readonly logSheet?: string;

  /**
   * A monitor or pool that is to run on the data. Its period applies, and so do its roles and gather settings unless
   * others are given. Its signals must be there: they are read as it reads them, and never dropped.
   */
  readonly monitor?: Pick<Description, "signals" | "columns" | "periodMs" | "spacingMs" | "running" | "components">;
  /** Nothing is to be learned: read only the monitor's signals, and keep each life that a live host would run. */
  readonly replaying?: boolean;
  /** Keep the columns that never change, from which nothing can be learned. */
  readonly keepConstant?: boolean;
}

/** The period that the options and the monitor agree on, if any. Options that contradict each other are refused. */
export function checkedPeriodMs({ failed, runToFailure, gather, period, monitor }: DataOptions): number | undefined {
  if (failed !== undefined && runToFailure) throw new InputError("give --failed or --run-to-failure, not both");
  const periodMs = period === undefined ? monitor?.periodMs : parseDuration(period, "--period");
  if (gather?.length && !periodMs) throw new InputError("--gather needs --period");
  if (monitor?.periodMs && monitor.periodMs !== periodMs) {
    throw new InputError(
      `the rules count frames of ${formatDuration(monitor.periodMs)}, so --period cannot be ${period}`,
    );
  }
  return periodMs;
}
