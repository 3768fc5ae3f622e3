import { expect, test } from "vitest";
import { takeOffer } from "../../trainer/evaluation/fit.ts";
import { Fitter } from "../../trainer/evaluation/fitter.ts";
import { goalOf } from "../../trainer/evaluation/params.ts";
import { makeFleet } from "../../trainer/simulation/fleet.ts";

const jobOf = (seed) => ({
  learner: "threshold",
  fleet: makeFleet({ units: 6, lifeFrames: 80, signals: 4, seed }),
  goal: goalOf({ lead: 10 }),
});

test("an offer is taken once", async () => {
  const offer = { job: jobOf(1), taken: new Int32Array(new SharedArrayBuffer(4)) };
  const results = await Promise.all([takeOffer(offer), takeOffer(offer), takeOffer(offer)]);
  expect(results.filter(Boolean)).toHaveLength(1);
});

test("each job gets its own result or refusal, whichever thread takes it", async () => {
  const jobs = Array.from({ length: 60 }, (_, seed) => jobOf(seed));
  jobs[41].fleet = makeFleet({ units: 2, healthy: true });
  const [alone, shared] = await Promise.all(
    [1, 3].map(async (threads) => {
      const fitter = new Fitter({ threads });
      const results = await Promise.allSettled(jobs.map((job) => fitter.fit(job)));
      await fitter.close();
      return results.map(({ value, reason }) => reason?.message ?? Buffer.from(value.bytes).toString("hex"));
    }),
  );
  expect(shared).toEqual(alone);
  expect(new Set(alone).size).toBe(jobs.length);
  expect(alone[41]).toBe("there is no failure to tune a baseline on");
});
