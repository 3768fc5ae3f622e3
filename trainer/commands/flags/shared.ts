/** Flags that several commands share. */
import type { ArgumentsCamelCase, Argv } from "yargs";
import { DEFAULTS } from "../../evaluation/params.ts";
import { SENSITIVITIES } from "../../learn/goal/goal.ts";
import { PAPER_DEFAULTS } from "../../learn/paper/goal.ts";
import { withDataOptions } from "./data.ts";

/** What a command's action is given, from the function that declares its flags. */
export type ArgumentsOf<Builder> = Builder extends (parser: Argv) => Argv<infer Flags>
  ? ArgumentsCamelCase<Flags>
  : never;

/** Each command gets a line of its own, under its note. Beside it, help would fold it where it cannot be copied. */
export function examples(commandsByNote: Record<string, string>): [string][] {
  return Object.entries(commandsByNote).flatMap(([note, words]): [string][] => [[`# ${note}`], [`$0 ${words}`]]);
}

export const text = { type: "string", requiresArg: true } as const;
export const number = { type: "number", requiresArg: true } as const;
export const monitorFile = { type: "string", demandOption: true, describe: "The monitor, a .fwm file" } as const;
export const outFlag = { ...text, alias: "o", demandOption: true, describe: "The monitor file to write" } as const;
export const jsonFlag = { type: "boolean", describe: "Print the results as JSON" } as const;
export const reportFlag = { ...text, describe: "Write a report with charts, as one HTML file" } as const;

export function withData<Flags>(parser: Argv<Flags>) {
  return withDataOptions(parser).positional("data", {
    type: "string",
    array: true,
    demandOption: true,
    default: undefined,
    describe: "Tables (CSV, gzipped, xlsx or Parquet), folders of them, or C-MAPSS files",
  });
}

const LEARNING = "Learning:";
const PAPER = "With --method paper:";

/** Defaults are only described here, so that an action can tell which flags were given. */
const optional = <Kind>(kind: Kind, group: string, describe: string, byDefault?: string | number) => ({
  ...kind,
  group,
  describe: byDefault === undefined ? describe : `${describe}; ${byDefault} by default`,
});

/** Those that say what is wanted, and so also apply to a finished monitor. */
const GOAL_FLAGS = {
  lead: optional(
    text,
    LEARNING,
    "How long before a failure to warn: frames (rows), or a time such as 48h. Not needed if nothing failed",
  ),
  horizon: optional(text, LEARNING, "The cap on the remaining-life estimate", "twice the lead"),
  "false-alarms": optional(number, LEARNING, "The share of sound lives that may alarm", DEFAULTS.falseAlarms),
};

export const PAPER_FLAGS = {
  window: optional(text, PAPER, "The failure window: frames, or a time", PAPER_DEFAULTS.window),
  alphabet: optional(number, PAPER, "SAX letters", PAPER_DEFAULTS.alphabet),
  paa: optional(number, PAPER, "Frames averaged into a symbol", PAPER_DEFAULTS.paa),
  "min-accuracy": optional(number, PAPER, "Stop at a tree that is less accurate", PAPER_DEFAULTS.minAccuracy),
  "max-tree-tests": optional(number, PAPER, "Stop at a tree that needs more tests", PAPER_DEFAULTS.maxTreeTests),
};

export const METHOD_FLAGS = {
  method: optional({ choices: ["fleet", "paper"] as const }, LEARNING, "paper for the published method", "fleet"),
  sensitivity: optional(
    { choices: SENSITIVITIES },
    LEARNING,
    "How small a departure from normal behaviour alarms; higher gives more false alarms",
    "normal",
  ),
  rules: optional(text, LEARNING, "Your own rules: they are kept, and their alarms are anticipated like failures"),
  from: optional(text, LEARNING, "A monitor to extend with these lives"),
  keep: optional(
    { ...text, array: true } as const,
    LEARNING,
    "Columns to use even if they seem to give the answer away",
  ),
  "max-formulas": optional(number, LEARNING, "The most formulas that the pool may test", DEFAULTS.maxFormulas),
  seed: optional(number, LEARNING, "The same seed and data give the same monitor", DEFAULTS.seed),
  ...PAPER_FLAGS,
};

export function withLearning<Flags>(parser: Argv<Flags>) {
  return withData(parser.options(GOAL_FLAGS).options(METHOD_FLAGS));
}

export type LearningArguments = ArgumentsOf<typeof withLearning<object>>;
