import { InputError } from "../../../core/input-error.ts";
import { Monitor } from "../../../host/runtime/monitor.ts";
import { requireFailures } from "../../data/lives/notes.ts";
import type { Crew } from "../../evaluation/crew.ts";
import { evaluateMethod, evaluateMonitor } from "../../evaluation/study.ts";
import { measurePool } from "../../logic/syntax/measure.ts";
import { describeMethod } from "../../report/findings.ts";
import type { EvaluateArguments } from "../evaluate.ts";
import { checkOutputs, loadMonitor } from "./files.ts";
import { inputsOf, prepareLearning, readData, wantedOf } from "./preparation.ts";
import { resultsAsJson, tellResults, writeReport } from "./results.ts";
import { printJson, tell, warn } from "./terminal.ts";

/** For hand-written rules, which state no wanted lead. */
const ASSUMED_LEAD = 30;

export async function runEvaluate(argv: EvaluateArguments, crew: Crew): Promise<void> {
  const { report } = argv;
  if (argv.monitor === undefined && argv.folds === undefined) {
    throw new InputError("say what to test: --monitor engine.fwm, or --folds 5 --lead 30 to test training itself");
  }
  checkOutputs([report], [...inputsOf(argv), argv.monitor, argv.from]);
  const { monitor, notes, study, warnings } = await (argv.monitor === undefined
    ? testMethod(argv, crew)
    : testMonitor(loadMonitor(argv.monitor), argv, crew));
  if (report !== undefined && monitor)
    await writeReport(report, { sources: argv.data, notes, warnings, monitor, study });
  if (argv.json) {
    const pools = study.heldOut.heats.flatMap(({ fit }) => (fit ? [measurePool(fit.pool)] : []));
    return printJson({ ...resultsAsJson(study), pools, data: notes, warnings });
  }
  tellResults(describeMethod(study.heldOut), study, notes.frameMs);
  if (report !== undefined) tell([`Wrote the report ${report}.`]);
}

async function testMethod(argv: EvaluateArguments, crew: Crew) {
  const { fleet, notes, wishes, warnings } = await prepareLearning(argv);
  const { folds, cutStart, report } = argv;
  const study = await evaluateMethod(fleet, wishes, { crew, folds, cutStart, thorough: report !== undefined });
  // The folds' warnings differ only in their counts, so one fit speaks for all.
  const learning = (study.fit ?? study.heldOut.heats[0].fit)?.warnings ?? [];
  warn(learning);
  return {
    monitor: study.fit && Monitor.loadSync(study.fit.bytes),
    notes,
    study,
    warnings: [...warnings, ...learning],
  };
}

async function testMonitor(monitor: Monitor, argv: EvaluateArguments, crew: Crew) {
  const { description } = monitor;
  const { fleet, notes } = await readData(argv, description);
  // A column that is never true shows a sound fleet. With no such column, failed units would pass for sound ones.
  if (notes.endings.length === 0) requireFailures(notes);
  const lead = argv.lead ?? description.lead;
  const warnings =
    lead === undefined ? [`The monitor states no wanted lead, so ${ASSUMED_LEAD} frames is assumed. Use --lead.`] : [];
  warn(warnings);
  const wishes = wantedOf({ ...argv, lead: lead ?? ASSUMED_LEAD }, notes, description);
  const study = await evaluateMonitor(monitor, fleet, wishes, { crew, cutStart: argv.cutStart });
  return { monitor, notes, study, warnings };
}
