import type { Argv } from "yargs";

const word = (describe: string) => ({ describe, type: "string", requiresArg: true, group: "Data:" }) as const;
const words = (describe: string) => ({ ...word(describe), array: true }) as const;

const FLAGS = {
  columns: words("The names of the columns, if the file has no header"),
  unit: word("The column that names the machine"),
  time: word("The column that orders a unit's rows"),
  failed: word("The column that is true at a failure, or COL=VALUE"),
  "run-to-failure": { describe: "Every unit fails at its last row", type: "boolean", group: "Data:" },
  repaired: word("The column that is true at a repair, or COL=VALUE"),
  failures: word("A maintenance log with the unit and time of each failure"),
  repairs: word("A maintenance log with the unit and time of each repair"),
  component: words("The column that says which part failed or was replaced"),
  events: words("Logs of events, in which no row means that nothing happened"),
  context: words("Signals that explain others and are never judged, such as the weather"),
  running: word('Leave out readings made while this is false, such as "engine_speed > 400"'),
  ignore: words("Columns to leave out"),
  category: words("Columns of numbers that are codes, not amounts"),
  tag: word("Long format: the column that names the signal"),
  value: word("Long format: the column that holds its reading"),
  "tag-pattern": word('How a tag or heading names the machine too, such as "{unit}.{signal}"'),
  period: word("Gather rows into one frame a period, such as 1h"),
  gather: words(
    "How a period's readings become one: SIGNAL=mean, min, max, last, rms, peak, deviation or kurtosis; several as vib=rms,peak",
  ),
  "time-unit": word("The unit of a time column of plain numbers, such as s"),
  "date-order": { ...word("Whether 01/02/2024 has the day or the month first"), choices: ["dmy", "mdy"] as const },
  "date-format": word('How dates are written, where that cannot be told, such as "%d%m%Y %H%M"'),
  "time-zone": word("The zone of times that state none, such as Europe/Berlin"),
  decimal: { ...word("The decimal mark, where the file leaves it open"), choices: [".", ","] as const },
  encoding: word("The text encoding, if not UTF-8 or UTF-16, such as windows-1252"),
  sheet: word("The sheet of an xlsx workbook, if not the longest"),
  "log-sheet": word("The sheet that holds the maintenance log"),
} as const;

/** Adds the flags of every command that reads DATA. The parsed arguments are then `DataOptions`. */
export function withDataOptions<Parsed>(parser: Argv<Parsed>) {
  return parser.options(FLAGS);
}
