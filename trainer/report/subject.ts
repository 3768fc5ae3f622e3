import type { Monitor } from "../../host/runtime/monitor.ts";
import type { Notes } from "../data/lives/notes.ts";
import type { Study } from "../evaluation/study.ts";

/** What a report is about. */
export interface Subject {
  /** The data's paths. Only their last parts are shown. */
  readonly sources: readonly string[];
  readonly notes: Notes;
  readonly warnings: readonly string[];
  /** The monitor whose rules are shown. */
  readonly monitor: Monitor;
  readonly study: Study;
  /** How it differs from the monitor that it extends. */
  readonly changes?: readonly string[];
}
