/** Runs of a learner, as plain data in and out, so that any thread can do them. */
import { InputError, type Place } from "../../core/input-error.ts";
import { compile } from "../compiler/compile.ts";
import type { Fleet } from "../data/fleet.ts";
import type { Learned, Learner } from "../learn/goal/goal.ts";
import type { PaperGoal } from "../learn/paper/goal.ts";

/** Loaded on demand: a run needs one method, and the baselines only when it compares. */
const LEARNERS = {
  fleet: async () => (await import("../learn/warmup.ts")).learnFleet,
  paper: async () => (await import("../learn/paper/warmup.ts")).learnPaper,
  threshold: async () => (await import("./baselines.ts")).learnThreshold,
  interval: async () => (await import("./baselines.ts")).learnInterval,
} satisfies Record<string, () => Promise<Learner<PaperGoal>>>;

export type Method = "fleet" | "paper";
export type Baseline = Exclude<keyof typeof LEARNERS, Method>;

export interface Job {
  readonly learner: Method | Baseline;
  readonly fleet: Fleet;
  readonly goal: PaperGoal;
}

export interface Fit extends Learned {
  /** The contents of the monitor file. */
  readonly bytes: Uint8Array;
}

/** An `InputError` as data: its class would be lost between threads. */
export interface Refusal {
  readonly reason: string;
  readonly place: Place;
}

/** A job that several threads are asked to do. `taken` is shared between them. */
export interface Offer {
  readonly job: Job;
  readonly taken: Int32Array;
}

/** Undefined if another thread has taken it. */
export async function takeOffer({ job, taken }: Offer): Promise<Fit | Refusal | undefined> {
  const { learner, fleet, goal } = job;
  const learn = await LEARNERS[learner]();
  if (Atomics.exchange(taken, 0, 1) === 1) return undefined;
  try {
    const learned = learn(fleet, goal);
    return { ...learned, bytes: compile(learned.pool) };
  } catch (error) {
    if (error instanceof InputError) return { reason: error.reason, place: error.place };
    throw error;
  }
}
