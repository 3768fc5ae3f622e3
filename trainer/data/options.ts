/** What a user can say about their data. Each option but the last three is the command-line flag of that name. */
import type { Argv } from "yargs";
import type { DecimalMark } from "../../firmware-bridge/cells.ts";
import { InputError } from "../../firmware-bridge/input-error.ts";
import type { DateOrder } from "../../firmware-bridge/times.ts";
import type { Description } from "../../host/description.ts";

export interface DataOptions {
  readonly unit?: string;
  readonly time?: string;
  readonly failed?: string;
  readonly runToFailure?: boolean;
  readonly repaired?: string;
  readonly ignore?: readonly string[];
  /** Columns of numbers that are codes, not amounts. */
  readonly category?: readonly string[];
  /** The two columns of long format: a signal's name, and its reading. */
  readonly tag?: string;
  readonly value?: string;
  /** Maintenance logs. Their rows are failures, or repairs, unless a column says which. */
  readonly failures?: string;
  readonly repairs?: string;
  /** A duration, such as "1h". */
  readonly period?: string;
  /** Such as "vibration=max". */
  readonly gather?: readonly string[];
  /** The unit of a time column of plain numbers, such as "s". */
  readonly timeUnit?: string;
  readonly dateOrder?: DateOrder;
  readonly decimal?: DecimalMark;
  readonly encoding?: string;
  readonly sheet?: string;

  /**
   * A monitor or pool that is to run on the data. Its roles, period and gather settings apply unless others are given,
   * and its signals must be there: they are read as it reads them, and never dropped.
   */
  readonly monitor?: Pick<Description, "signals" | "columns" | "periodMs">;
  /** Nothing is to be learned: read only the monitor's signals, and keep each life that a live host would run. */
  readonly replaying?: boolean;
  /** Keep the columns that never change, from which nothing can be learned. */
  readonly keepConstant?: boolean;
}

const word = (describe: string) => ({ describe, type: "string", requiresArg: true, group: "Data:" }) as const;
const words = (describe: string) => ({ ...word(describe), array: true }) as const;

const FLAGS = {
  unit: word("The column that names the machine"),
  time: word("The column that orders a unit's rows"),
  failed: word("The column that is true at a failure"),
  "run-to-failure": { describe: "Every unit fails at its last row", type: "boolean", group: "Data:" },
  repaired: word("The column that is true at a repair"),
  failures: word("A maintenance log with the unit and time of each failure"),
  repairs: word("A maintenance log with the unit and time of each repair"),
  ignore: words("Columns to leave out"),
  category: words("Columns of numbers that are codes, not amounts"),
  tag: word("Long format: the column that names the signal"),
  value: word("Long format: the column that holds its reading"),
  period: word("Gather rows into one frame a period, such as 1h"),
  gather: words("How a period's readings become one: SIGNAL=mean, min, max or last"),
  "time-unit": word("The unit of a time column of plain numbers, such as s"),
  "date-order": { ...word("Whether 01/02/2024 has the day or the month first"), choices: ["dmy", "mdy"] as const },
  decimal: { ...word("The decimal mark, where the file leaves it open"), choices: [".", ","] as const },
  encoding: word("The text encoding, if not UTF-8 or UTF-16, such as windows-1252"),
  sheet: word("The sheet of an xlsx workbook, if not the longest"),
} as const;

/** Adds the flags of every command that reads DATA. The parsed arguments are then `DataOptions`. */
export function withDataOptions<Parsed>(parser: Argv<Parsed>) {
  return parser.options(FLAGS).check((parsed) => {
    const isRepeated = ([flag, form]: [string, object]) => Array.isArray(parsed[flag]) && !("array" in form);
    const [repeated] = Object.entries(FLAGS).find(isRepeated) ?? [];
    if (repeated) throw new InputError(`--${repeated} can be given only once`);
    return true;
  });
}

export function checkOptions({ failed, runToFailure, gather, period, monitor }: DataOptions): void {
  if (failed !== undefined && runToFailure) throw new InputError("give --failed or --run-to-failure, not both");
  if (gather?.length && !period && !monitor?.periodMs) throw new InputError("--gather needs --period");
}
