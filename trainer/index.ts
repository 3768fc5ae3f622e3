/** `forewarn/trainer`: what the workstation's commands are built on. */
import type { Subject } from "./report/subject.ts";

export { InputError } from "../firmware-bridge/input-error.ts";
export { compile } from "./compiler/compile.ts";
export type { Fleet, Life } from "./data/fleet.ts";
export { framesFor } from "./data/frames.ts";
export { describeReading, type Notes } from "./data/notes.ts";
export type { DataOptions } from "./data/options.ts";
export { readFleet } from "./data/read.ts";
export type { Fit, Method } from "./evaluation/fit.ts";
export { firstAlarms } from "./evaluation/leads.ts";
export {
  type EvaluationOptions,
  evaluateMethod,
  evaluateMonitor,
  type Study,
  type StudyOptions,
  train,
} from "./evaluation/study.ts";
export { type Grade, gradeOf, leadOf, type Outcome, type Summary, summarise } from "./evaluation/summary.ts";
export type { Trial } from "./evaluation/trial.ts";
export type { Wishes } from "./evaluation/wishes.ts";
export { checkPool } from "./logic/checks.ts";
export { poolInEnglish } from "./logic/english.ts";
export { measurePool } from "./logic/measure.ts";
export { parsePool } from "./logic/parse.ts";
export { printPool } from "./logic/print.ts";
export type { Channel, Formula, Pool, Quantity, Rule, Tree } from "./logic/syntax.ts";
export { type Audit, auditFleet } from "./mining/audit.ts";
export { replay } from "./replay/events.ts";
export type { Subject } from "./report/subject.ts";
export { fleetToCsv } from "./simulation/csv.ts";
export { type FleetPlan, makeFleet } from "./simulation/fleet.ts";

/** The report as one HTML page. The plotting library is loaded at the first call. */
export async function reportHtml(subject: Subject): Promise<string> {
  return (await import("./report/page.ts")).reportHtml(subject);
}
