import { figure } from "../../core/spans.ts";
import { textTable } from "../../core/text-table.ts";
import { writeWhole } from "../../core/whole-file.ts";
import { counted } from "../../core/wording.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import type { Fleet } from "../data/fleet.ts";
import type { Fit } from "../evaluation/fit.ts";
import type { Fitter } from "../evaluation/fitter.ts";
import { train } from "../evaluation/study.ts";
import type { NormalCheck } from "../learn/goal/normal-check.ts";
import type { Pool } from "../logic/syntax/syntax.ts";
import { describeChanges } from "../report/changes.ts";
import { describeShortcomings, TOO_FEW_TO_CHECK } from "../report/findings.ts";
import { describeLaterCheck, describeOmissions, smallestFaultsTable } from "../report/normal.ts";
import { describeWritten, factsOf } from "./facts.ts";
import { checkOutputs } from "./files.ts";
import type { TrainArguments } from "./flags/train.ts";
import { inputsOf, prepareLearning } from "./preparation.ts";
import { resultsAsJson, tellResults, writeReport } from "./results.ts";
import { printJson, tell, warn } from "./terminal.ts";

const MOST_SIGNALS_TOLD = 60;
const NO_FAILURES =
  "No life ends in a failure, so the whole history was taken as healthy, and the monitor holds each signal to what is " +
  "normal. If units did fail, name those failures with --failed, --failures or --run-to-failure, and give a --lead.";

export async function runTrain(argv: TrainArguments, fitter: Fitter): Promise<void> {
  const { out, report } = argv;
  checkOutputs([out, report], inputsOf(argv));
  checkOutputs([report], [argv.from]);
  const { fleet, notes, params, warnings: earlier } = await prepareLearning(argv);
  const study = await train(fleet, params, { fitter, thorough: report !== undefined });
  const { fit, heldOut } = study;
  const monitor = Monitor.loadSync(fit.bytes);
  writeWhole(out, fit.bytes);
  const shortcomings = describeShortcomings(study);
  const warnings = [...shortcomings, ...earlier, ...fit.warnings];
  if (argv.json) warn(shortcomings);
  else tell(shortcomings);
  warn(fit.warnings);

  const facts = factsOf(monitor, fit.pool);
  const changes = params.from && describeChanges(params.from, fit.pool);
  if (report !== undefined) await writeReport(report, { sources: argv.data, notes, warnings, monitor, study, changes });
  if (argv.json) {
    const { rounds, stopped } = fit;
    const results = heldOut ? resultsAsJson({ ...study, heldOut }) : null;
    return printJson({
      out,
      data: notes,
      warnings,
      rounds,
      stopped,
      changes,
      monitor: facts,
      heldOut: results,
      normal: fit.normal,
    });
  }
  tell(
    params.lead ? describeWarmup(fit, params.method === "paper") : [NO_FAILURES],
    changes ? [`Changes from ${argv.from}:`, ...changes.map((change) => `  ${change}`)] : [],
    [
      describeWritten(out, facts),
      `To read it in plain English: forewarn inspect ${out} --english`,
      ...(report === undefined ? [] : [`Wrote the report ${report}.`]),
    ],
  );
  if (fit.normal) tell(...describeNormal(fit.normal, fit.pool, fleet));
  if (heldOut) tellResults({ ...study, heldOut });
  else if (notes.failures > 0) tell([TOO_FEW_TO_CHECK]);
}

/** The published method moves the lead round by round, so its log is worth reading. */
function describeWarmup({ rounds, stopped }: Fit, withLog: boolean): string[] {
  const log = rounds.map(({ round, formulas, meanLead, leadDeviation }) =>
    [round, formulas, meanLead, leadDeviation].map(figure),
  );
  return [
    ...(withLog ? [textTable([["Round", "Formulas", "Mean lead", "Deviation"], ...log])] : []),
    `Learning stopped after ${counted(rounds.length, "round")}: ${stopped}.`,
  ];
}

/** In full where normal behaviour is the whole pool, and in brief where it is a net beside other rules. */
function describeNormal(check: NormalCheck, { rules, lead }: Pool, fleet: Fleet): string[][] {
  const { header, rows } = smallestFaultsTable(check, fleet);
  if (lead) {
    const judged = rules.filter(({ judges }) => judges !== undefined).length;
    const net = `For failures of other kinds, ${counted(judged, "signal is", "signals are")} held to what is normal.`;
    return [judged > 0 ? [net, ...describeOmissions({ ...check, unjudged: [] }, fleet)] : []];
  }
  const rest =
    rows.length > MOST_SIGNALS_TOLD ? [`And ${rows.length - MOST_SIGNALS_TOLD} more; --json lists all.`] : [];
  return [
    describeOmissions(check, fleet),
    rows.length > 0 ? [textTable([header, ...rows.slice(0, MOST_SIGNALS_TOLD)]), ...rest] : [],
    [describeLaterCheck(check, fleet), "--sensitivity high notices smaller faults, and low gives fewer false alarms."],
  ];
}
