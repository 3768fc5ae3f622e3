/** A study as `train` and `evaluate` give it out: in words, as JSON and as a report. */
import { textTable } from "../../../core/text-table.ts";
import { writeWhole } from "../../../core/whole-file.ts";
import type { Study } from "../../evaluation/study.ts";
import { outcomesOf, type Trial } from "../../evaluation/trial.ts";
import { comparisonTable, contendersOf, describeDefeats, describeTrial } from "../../report/findings.ts";
import type { Subject } from "../../report/subject.ts";
import { gradeOf, leadOf } from "../../scoring/summary.ts";
import { showProgress, tell } from "./terminal.ts";

export function tellResults(heading: string, study: Study & { heldOut: Trial }, frameMs?: number): void {
  const contenders = contendersOf(study);
  const { header, rows } = comparisonTable("", contenders);
  tell(
    [`${heading}:`, ...describeTrial(study.heldOut, frameMs).map((sentence) => `  ${sentence}`)],
    contenders.length > 1 ? [textTable([header, ...rows]), ...describeDefeats(contenders)] : [],
  );
}

export function resultsAsJson({ heldOut, deployed, threshold, interval, otherLeads }: Study & { heldOut: Trial }) {
  return {
    ...heldOut.wanted,
    ...heldOut.summary,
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
    })),
  };
}

export async function writeReport(file: string, subject: Subject): Promise<void> {
  showProgress("Drawing the report");
  const { reportHtml } = await import("../../report/page.ts");
  writeWhole(file, await reportHtml(subject));
}
