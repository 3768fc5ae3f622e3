/** Runs learners on all cores. Frames are shared, so a job is small, and its result does not depend on the thread. */
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import Tinypool from "tinypool";
import { InputError } from "../../core/input-error.ts";
import type { Fit, Job, Refusal } from "./fit.ts";

export interface FitProgress {
  readonly done: number;
  readonly jobs: number;
}

export interface FitterOptions {
  /** The most threads to use, this one included. */
  readonly threads?: number;
  readonly onProgress?: (progress: FitProgress) => void;
}

/** Each fit holds its own working copy of the channels, so more threads than this cost memory and gain little. */
const MAX_THREADS = 6;

export class Fitter {
  readonly #threads: number;
  readonly #workers?: Tinypool;
  readonly #onProgress: FitterOptions["onProgress"];
  readonly #progress = { done: 0, jobs: 0 };

  /** Make it before reading the data: its workers load the learner meanwhile. */
  constructor({ threads = Math.min(availableParallelism(), MAX_THREADS), onProgress }: FitterOptions = {}) {
    this.#threads = threads;
    this.#onProgress = onProgress;
    if (threads === 1) return;
    this.#workers = new Tinypool({
      filename: createRequire(import.meta.url).resolve("#dist/trainer/evaluation/worker.js"),
      minThreads: threads - 1,
      maxThreads: threads - 1,
      // Jobs queue at the workers, since this thread is too busy with its own to hand them out later.
      concurrentTasksPerWorker: Number.MAX_SAFE_INTEGER,
      execArgv: [],
    });
  }

  /** Jobs are dealt to the threads in turn. This one takes its share, as it has the code loaded and warm. */
  async fit(job: Job): Promise<Fit> {
    const workers = this.#progress.jobs % this.#threads === 0 ? undefined : this.#workers;
    this.#count("jobs");
    const result: Fit | Refusal = await (workers?.run(job) ?? runHere(job));
    this.#count("done");
    if ("reason" in result) throw new InputError(result.reason, result.place);
    return result;
  }

  async close(): Promise<void> {
    await this.#workers?.destroy();
  }

  #count(what: keyof FitProgress): void {
    this.#progress[what]++;
    this.#onProgress?.(this.#progress);
  }
}

/** After the workers have been given theirs. */
async function runHere(job: Job): Promise<Fit | Refusal> {
  const [{ runJob }] = await Promise.all([import("./fit.ts"), setImmediate()]);
  return runJob(job);
}
