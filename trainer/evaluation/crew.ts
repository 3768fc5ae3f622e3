/**
 * Runs learners on all cores. Every thread, this one too, gets the whole list of jobs and claims the next by a shared
 * counter, so none waits for another to hand out work. A job's result does not depend on the thread that ran it.
 */
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { InputError } from "../../core/input-error.ts";
import type { Round } from "../learn/goal/goal.ts";
import type { Fit, Job, Refusal } from "./fit.ts";

/** What a worker is sent. Frames are shared, so this is small. */
export interface Batch {
  readonly jobs: readonly Job[];
  /** One cell: the position of the next job that nobody has claimed. */
  readonly next: Int32Array;
}

/** What a worker sends back for each batch: its results, by position. */
export type Results = Map<number, Fit | Refusal>;

export interface CrewProgress {
  /** The job that this thread is on, from 1, and how many there are. */
  readonly job: number;
  readonly jobs: number;
  readonly round?: Round;
}

export interface CrewOptions {
  /** The most threads to use, this one included. */
  readonly threads?: number;
  readonly onProgress?: (progress: CrewProgress) => void;
}

/** Each fit holds its own working copy of the channels, so more threads than this cost memory and gain little. */
const MAX_THREADS = 6;

export class Crew {
  readonly #workers: { readonly thread: Worker; readonly crashed: Promise<never> }[];
  readonly #onProgress: CrewOptions["onProgress"];
  #waiting: Job[] = [];
  #batch: Promise<Results> = Promise.resolve(new Map());

  /** Make it before reading the data: its workers load `learner` meanwhile. */
  constructor(
    learner: Job["learner"],
    { threads = Math.min(availableParallelism(), MAX_THREADS), onProgress }: CrewOptions = {},
  ) {
    const script = createRequire(import.meta.url).resolve("#dist/trainer/evaluation/worker.js");
    this.#onProgress = onProgress;
    this.#workers = Array.from({ length: threads - 1 }, () => {
      const thread = new Worker(script, { workerData: learner, execArgv: [] });
      const crashed = new Promise<never>((_, reject) => thread.once("error", reject));
      crashed.catch(() => {});
      return { thread, crashed };
    });
  }

  /** Jobs that are asked for together run side by side, and the first of them runs on this thread. */
  async fit(job: Job): Promise<Fit> {
    const position = this.#waiting.push(job) - 1;
    if (position === 0) this.#batch = this.#batch.then(() => this.#runWaiting());
    const result = (await this.#batch).get(position) as Fit | Refusal;
    if ("reason" in result) throw new InputError(result.reason, result.place);
    return result;
  }

  close(): void {
    for (const { thread } of this.#workers) void thread.terminate();
  }

  async #runWaiting(): Promise<Results> {
    const jobs = this.#waiting.splice(0);
    const batch = { jobs, next: new Int32Array(new SharedArrayBuffer(4)).fill(1) };
    const theirs = this.#workers.slice(0, jobs.length - 1).map(({ thread, crashed }) => {
      thread.postMessage(batch);
      return Promise.race([crashed, new Promise<Results>((resolve) => thread.once("message", resolve))]);
    });
    const { work } = await import("./fit.ts");
    const shares = await Promise.all([work(batch, 0, this.#onProgress), ...theirs]);
    return new Map(shares.flatMap((share) => [...share]));
  }
}
