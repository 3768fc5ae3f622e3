/** From the flags of `train` and `evaluate` to a fleet and what is wanted of it. It tells how the data was read. */
import { InputError } from "../../core/input-error.ts";
import { auditFleet } from "../data/audit/audit.ts";
import type { Fleet } from "../data/fleet.ts";
import { describeReading, framesIn, type Notes, requireFailures } from "../data/lives/notes.ts";
import { readFleet } from "../data/lives/read.ts";
import { listFiles } from "../data/read/files/files.ts";
import type { DataOptions } from "../data/read/options.ts";
import type { TrainParams } from "../evaluation/params.ts";
import { mergeSignals } from "../learn/pool/merge.ts";
import { parsePool } from "../logic/syntax/parse.ts";
import type { Pool } from "../logic/syntax/syntax.ts";
import { loadMonitor } from "./files.ts";
import { type LearningArguments, PAPER_FLAGS } from "./flags/shared.ts";
import { showProgress, tell, warn } from "./terminal.ts";

export interface Preparation {
  readonly fleet: Fleet;
  readonly notes: Notes;
  readonly params: TrainParams;
  /** Already told. */
  readonly warnings: readonly string[];
}

type Arguments = LearningArguments & { readonly json?: boolean };

/** The files that no output may replace. The monitor of `--from` is not one: it may be updated in place. */
export function inputsOf(argv: Arguments): (string | undefined)[] {
  return [...listFiles(argv.data), argv.rules, argv.failures, argv.repairs, ...(argv.events ?? [])];
}

export async function prepareLearning(argv: Arguments): Promise<Preparation> {
  const stray = Object.keys(PAPER_FLAGS).find((flag) => argv[flag] !== undefined && argv.method !== "paper");
  const from = argv.from === undefined ? undefined : parsePool(loadMonitor(argv.from).description.text, argv.from);
  const expert = argv.rules === undefined ? undefined : await (await import("./rules.ts")).readRules(argv.rules);
  const feed = feedOf(from, expert?.pool);
  const { fleet, notes } = await readData(argv, feed);
  const lead = argv.lead ?? (from?.lead || undefined);
  if (lead === undefined && (notes.failures > 0 || argv.method === "paper")) {
    throw new InputError("say how long before a failure to warn: --lead 30 for 30 frames (rows), or --lead 48h");
  }
  // Whoever states a lead has failures in mind. If none was found, they would be learned as normal behaviour.
  if (argv.lead !== undefined && !expert && !from && notes.endings.length === 0) requireFailures(notes);
  const audit = auditFleet(fleet, [...(argv.keep ?? []), ...(feed?.signals.map(({ name }) => name) ?? [])]);
  const isHealthy = lead === undefined || (notes.failures === 0 && !expert && !from?.lead && argv.method !== "paper");
  const wanted = isHealthy ? { lead: 0, falseAlarms: argv.falseAlarms } : wantedOf({ ...argv, lead }, notes, from);
  const warnings = [
    ...doubtsAbout(wanted.lead, fleet),
    ...(stray ? [`--${stray} has no effect without --method paper.`] : []),
    ...(expert?.warnings ?? []),
    ...audit.warnings,
  ];
  warn(warnings);
  const { method, sensitivity, maxFormulas, seed, alphabet, paa, minAccuracy, maxTreeTests } = argv;
  const window = argv.window === undefined ? undefined : framesIn(argv.window, notes, "--window");
  const given = withoutUnset({
    method,
    sensitivity,
    maxFormulas,
    seed,
    window,
    alphabet,
    paa,
    minAccuracy,
    maxTreeTests,
  });
  const params = { ...given, ...wanted, from, expert: expert?.pool };
  return { fleet: audit.fleet, notes, params, warnings };
}

export async function readData(argv: Arguments, monitor: DataOptions["monitor"]) {
  showProgress("Reading the data");
  const read = await readFleet(argv.data, { ...argv, monitor });
  if (argv.json) warn(read.notes.remarks);
  else tell(describeReading(read.notes));
  return read;
}

/** A monitor's own horizon holds for as long as its lead does. */
export function wantedOf(
  argv: Pick<Arguments, "horizon" | "falseAlarms"> & { readonly lead: string | number },
  notes: Notes,
  recorded?: Pick<Pool, "lead" | "horizon">,
): TrainParams {
  const lead = framesIn(argv.lead, notes, "--lead");
  const kept = lead === recorded?.lead ? recorded.horizon : undefined;
  const horizon = argv.horizon === undefined ? kept : framesIn(argv.horizon, notes, "--horizon");
  return { lead, horizon, falseAlarms: argv.falseAlarms };
}

function doubtsAbout(lead: number, { lives }: Fleet): string[] {
  const failed = lives.filter(({ ending }) => ending === "failed");
  const short = failed.filter(({ frameCount }) => frameCount <= lead).length;
  if (short <= failed.length / 2) return [];
  return [
    `${short} of ${failed.length} failed lives are no longer than the lead (${lead} frames), so the monitor may ` +
      "alarm as soon as a unit starts. Choose a shorter --lead.",
  ];
}

/** The data must be read as both pools expect it. */
function feedOf(from?: Pool, expert?: Pool): DataOptions["monitor"] {
  if (!from || !expert) return from ?? expert;
  return { ...from, signals: mergeSignals(from.signals, expert.signals) };
}

function withoutUnset<Options extends object>(options: Options): Partial<Options> {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as Partial<Options>;
}
