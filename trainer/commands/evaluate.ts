import { InputError } from "../../core/input-error.ts";
import { type DateOrder, parseTime } from "../../core/times.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import type { Fleet } from "../data/fleet.ts";
import { requireFailures } from "../data/lives/notes.ts";
import type { Fitter } from "../evaluation/fitter.ts";
import { evaluateMethod, evaluateMonitor } from "../evaluation/study.ts";
import { measurePool } from "../logic/syntax/measure.ts";
import { describeShortcomings } from "../report/findings.ts";
import { checkOutputs, loadMonitor } from "./files.ts";
import type { EvaluateArguments } from "./flags/evaluate.ts";
import { inputsOf, prepareLearning, readData, wantedOf } from "./preparation.ts";
import { resultsAsJson, tellResults, writeReport } from "./results.ts";
import { printJson, tell, warn } from "./terminal.ts";

/** For hand-written rules, which state no wanted lead. */
const ASSUMED_LEAD = 30;

export async function runEvaluate(argv: EvaluateArguments, fitter: Fitter): Promise<void> {
  const { report } = argv;
  if (argv.monitor === undefined && argv.folds === undefined && argv.testAfter === undefined) {
    throw new InputError(
      "say what to test: --monitor engine.fwm; or training itself, with --folds 5 or --test-after DATE",
    );
  }
  checkOutputs([report], [...inputsOf(argv), argv.monitor, argv.from]);
  const {
    monitor,
    notes,
    study,
    warnings: earlier,
  } = await (argv.monitor === undefined
    ? testMethod(argv, fitter)
    : testMonitor(loadMonitor(argv.monitor), argv, fitter));
  const shortcomings = describeShortcomings(study);
  const warnings = [...shortcomings, ...earlier];
  if (report !== undefined && monitor)
    await writeReport(report, { sources: argv.data, notes, warnings, monitor, study });
  if (argv.json) {
    const pools = study.heldOut.splits.flatMap(({ fit }) => (fit ? [measurePool(fit.pool)] : []));
    return printJson({ ...resultsAsJson(study), pools, data: notes, warnings });
  }
  tell(shortcomings);
  tellResults(study);
  if (report !== undefined) tell([`Wrote the report ${report}.`]);
}

async function testMethod(argv: EvaluateArguments, fitter: Fitter) {
  const { fleet, notes, params, warnings } = await prepareLearning(argv);
  const { folds, cutStart, report } = argv;
  const testAfter = argv.testAfter === undefined ? undefined : timeIn(fleet, argv.testAfter, argv.dateOrder);
  const study = await evaluateMethod(fleet, params, {
    fitter,
    folds,
    testAfter,
    cutStart,
    thorough: report !== undefined,
  });
  // The folds' warnings differ only in their counts, so one fit speaks for all.
  const learning = (study.fit ?? study.heldOut.splits[0].fit)?.warnings ?? [];
  warn(learning);
  return {
    monitor: study.fit && Monitor.loadSync(study.fit.bytes),
    notes,
    study,
    warnings: [...warnings, ...learning],
  };
}

/** In the terms of the lives' times. */
function timeIn({ dated }: Fleet, text: string, order?: DateOrder): number {
  const [time, other] = dated
    ? [parseTime(text, order ?? "dmy"), parseTime(text, order ?? "mdy")]
    : [Number(text), Number(text)];
  if (time === other) return time;
  throw new InputError(
    dated
      ? "--test-after takes a date such as 2024-03-14, or 2024-03-14T16:00"
      : "the rows have no dates, so --test-after takes a value of the time column, or with none a number of rows",
  );
}

async function testMonitor(monitor: Monitor, argv: EvaluateArguments, fitter: Fitter) {
  const { description } = monitor;
  const { fleet, notes } = await readData(argv, description);
  const lead = argv.lead ?? (description.lead || undefined);
  const warnings =
    lead === undefined && notes.failures > 0
      ? [`The monitor states no wanted lead, so ${ASSUMED_LEAD} frames is assumed. Use --lead.`]
      : [];
  // A column that is never true shows a sound fleet. With no such column, failed units would pass for sound ones.
  if (notes.endings.length === 0 && lead !== undefined) requireFailures(notes);
  warn(warnings);
  const params = wantedOf({ ...argv, lead: lead ?? ASSUMED_LEAD }, notes, description);
  const study = await evaluateMonitor(monitor, fleet, params, { fitter, cutStart: argv.cutStart });
  return { monitor, notes, study, warnings };
}
