/** Decides when the engines' state is saved, and checks in between that the state folder is whole. */

import type { WriteQueue } from "../store/disk/write-queue.ts";
import type { StateFolder } from "../store/state-folder.ts";
import { hasLongPeriods, openPeriodsOf } from "./open-periods.ts";
import type { Pipeline } from "./pipeline/pipeline.ts";
import { takeSnapshot } from "./recovery.ts";

/** How often a checkpoint is considered, and writes that have failed are tried again. */
const UPKEEP_MS = 10_000;
/** How often the open periods are saved; less often in a large fleet. */
const OPEN_PERIODS_MS = 1000;
const OPEN_PERIOD_MS_PER_ENGINE = 50;

export class Checkpoints {
  /** Set by a fault: the next checkpoint makes up for a file that was lost. */
  wanted = false;
  #trimming = false;

  constructor(
    private readonly folder: StateFolder,
    private readonly writes: WriteQueue,
    private readonly pipelines: readonly Pipeline[],
  ) {}

  /** Once the engines are back. */
  start(): void {
    this.folder.outbox.follow(() => void this.#trimJournal());
    repeat(UPKEEP_MS, () => this.#keepUp());
    repeat(OPEN_PERIODS_MS, () => this.#keepOpenPeriods());
  }

  async take(): Promise<void> {
    const { folder, pipelines } = this;
    this.wanted = false;
    folder.installed.save(this.writes);
    void folder.openPeriods.save(pipelines.map(openPeriodsOf), { sync: true });
    await folder.save(takeSnapshot(pipelines));
  }

  async #keepUp(): Promise<number> {
    await (this.wanted || this.folder.snapshotDue || this.writes.faults.lasting ? this.take() : this.folder.audit());
    return UPKEEP_MS;
  }

  async #keepOpenPeriods(): Promise<number> {
    const { folder, pipelines } = this;
    if (pipelines.some(hasLongPeriods)) await folder.openPeriods.save(pipelines.map(openPeriodsOf));
    const engines = pipelines.reduce((sum, { roster }) => sum + roster.engines.size, 0);
    return Math.max(OPEN_PERIODS_MS, engines * OPEN_PERIOD_MS_PER_ENGINE);
  }

  /** Events that no snapshot includes may hold the only record of an alarm, so only a checkpoint drops any. */
  async #trimJournal(): Promise<void> {
    if (this.#trimming || this.folder.journal.surplusUpTo === 0) return;
    this.#trimming = true;
    // The events may have been published in the middle of a frame.
    await this.writes.settled();
    await this.take();
    this.#trimming = false;
  }
}

/** `task` gives the next pause. That begins when it has ended, so a slow disk is not given more and more. */
function repeat(pauseMs: number, task: () => Promise<number>): void {
  setTimeout(async () => repeat(await task(), task), pauseMs).unref();
}
