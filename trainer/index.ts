/** `forewarn/trainer`: what the workstation's commands are built on. */
import type { Subject } from "./report/subject.ts";

export { InputError } from "../core/input-error.ts";
export { compile } from "./compiler/compile.ts";
export { type Audit, auditFleet } from "./data/audit/audit.ts";
export type { Fleet, Life } from "./data/fleet.ts";
export { framesFor } from "./data/lives/frames.ts";
export { describeReading, type Notes } from "./data/lives/notes.ts";
export { readFleet } from "./data/lives/read.ts";
export type { DataOptions } from "./data/read/options.ts";
export type { Fit, Method } from "./evaluation/fit.ts";
export type { TrainParams } from "./evaluation/params.ts";
export {
  type EvaluationOptions,
  evaluateMethod,
  evaluateMonitor,
  type Study,
  type StudyOptions,
  train,
} from "./evaluation/study.ts";
export type { Trial } from "./evaluation/trial.ts";
export { checkPool } from "./logic/checks/checks.ts";
export { poolInEnglish } from "./logic/rendering/english.ts";
export { measurePool } from "./logic/syntax/measure.ts";
export { parsePool } from "./logic/syntax/parse.ts";
export { printPool } from "./logic/syntax/print.ts";
export type { Channel, Formula, Pool, Quantity, Rule, Tree } from "./logic/syntax/syntax.ts";
export { replay } from "./replay/events.ts";
export type { Subject } from "./report/subject.ts";
export { firstAlarms } from "./scoring/leads.ts";
export { type Grade, gradeOf, leadOf, type Outcome, type Summary, summarise } from "./scoring/summary.ts";
export { fleetToCsv } from "./simulation/csv.ts";
export { type FleetPlan, makeFleet } from "./simulation/fleet.ts";

/** The report as one HTML page. Its code is loaded at the first call. */
export async function reportHtml(subject: Subject): Promise<string> {
  return (await import("./report/page.ts")).reportHtml(subject);
}
