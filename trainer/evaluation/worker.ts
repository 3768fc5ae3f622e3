/** A worker thread of the crew. */
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { Batch } from "./crew.ts";
import { claim, type Job, LEARNERS, work } from "./fit.ts";

const port = parentPort as MessagePort;
await LEARNERS[workerData as Job["learner"]]();
port.on("message", async (batch: Batch) => port.postMessage(await work(batch, claim(batch))));
