/** A study as `train` and `evaluate` give it out: in words, as JSON and as a report. */
import { textTable } from "../../core/text-table.ts";
import { writeWhole } from "../../core/whole-file.ts";
import type { Study } from "../evaluation/study.ts";
import { outcomesOf, summariesByComponent, type Trial } from "../evaluation/trial.ts";
import {
  type Contender,
  comparisonTable,
  componentsOf,
  contendersOf,
  describeMethod,
  describeTrial,
  paceOf,
  perMachineYear,
} from "../report/findings.ts";
import type { Subject } from "../report/subject.ts";
import { gradeOf, leadOf, type Summary } from "../scoring/summary.ts";
import { showProgress, tell } from "./terminal.ts";

export function tellResults(study: Study & { heldOut: Trial }): void {
  const { heldOut, isPartial } = study;
  const table = (corner: string, rows: readonly Contender[]) => {
    const shown = comparisonTable(corner, rows, heldOut);
    return rows.length > 1 ? [textTable([shown.header, ...shown.rows])] : [];
  };
  tell(
    [`${describeMethod(heldOut)}:`, ...describeTrial(heldOut, isPartial).map((sentence) => `  ${sentence}`)],
    table("Component", componentsOf(heldOut)),
    table("", contendersOf(study)),
  );
}

export function resultsAsJson(study: Study & { heldOut: Trial }) {
  const { heldOut, deployed, threshold, interval, otherLeads, isPartial = false } = study;
  const withRate = (summary: Summary) => ({
    ...summary,
    falseAlarmsPerMachineYear: perMachineYear(summary.falseOnsets, summary.machineFrames, paceOf(heldOut)),
  });
  const components = summariesByComponent(heldOut).flatMap(({ component, summary }) =>
    component === undefined ? [] : [[component, withRate(summary)]],
  );
  const { leadErrorInterval, machineFrames, falseOnsets, falseAlarmsPerMachineYear, ...figures } = withRate(
    heldOut.summary,
  );
  return {
    ...heldOut.wanted,
    ...figures,
    deployed: deployed?.summary,
    baselines: { threshold: threshold?.summary, interval: interval?.summary },
    otherLeads: otherLeads?.map(({ wanted, summary }) => ({ ...wanted, ...summary })),
    outcomes: outcomesOf(heldOut).map((outcome) => ({
      unit: outcome.unit,
      ending: outcome.ending,
      frames: outcome.frameCount,
      alarmFrame: outcome.alarmFrame ?? null,
      lead: outcome.ending === "failed" ? leadOf(outcome) : null,
      grade: gradeOf(outcome, heldOut.wanted),
      component: outcome.component,
    })),
    leadErrorInterval,
    machineFrames,
    falseOnsets,
    falseAlarmsPerMachineYear,
    components: components.length > 0 ? Object.fromEntries(components) : undefined,
    partial: isPartial,
  };
}

export async function writeReport(file: string, subject: Subject): Promise<void> {
  showProgress("Drawing the report");
  const { reportHtml } = await import("../report/page.ts");
  writeWhole(file, await reportHtml(subject));
}
