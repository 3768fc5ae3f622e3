/** Runs learners on all cores. Frames are shared, so a job is small, and its result does not depend on the thread. */
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import Tinypool from "tinypool";
import { InputError } from "../../core/input-error.ts";
import type { Fit, Job, Offer, Refusal } from "./fit.ts";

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
  readonly #workers?: Tinypool;
  readonly #onProgress: FitterOptions["onProgress"];
  readonly #progress = { done: 0, jobs: 0 };

  /** Make it before reading the data: its workers load the learner meanwhile. */
  constructor({ threads = Math.min(availableParallelism(), MAX_THREADS), onProgress }: FitterOptions = {}) {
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

  /** A job is offered to a worker and to this thread. Whichever is free first takes it. */
  async fit(job: Job): Promise<Fit> {
    this.#count("jobs");
    const offer = { job, taken: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)) };
    const atWorker: Promise<Fit | Refusal> | undefined = this.#workers?.run(offer);
    // A worker may be closed before it has turned down what was done here.
    atWorker?.catch(() => {});
    const result = ((await takeHere(offer)) ?? (await atWorker)) as Fit | Refusal;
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

/** After the workers have been offered all that is asked for at once. */
async function takeHere(offer: Offer): Promise<Fit | Refusal | undefined> {
  const [{ takeOffer }] = await Promise.all([import("./fit.ts"), setImmediate()]);
  return takeOffer(offer);
}
