/** The default warmup by itself, from frames in memory to a pool: how its time and memory grow with the data. */

import { goalOf } from "../../trainer/evaluation/params.ts";
import { learnFleet } from "../../trainer/learn/warmup.ts";
import { makeFleet } from "../../trainer/simulation/fleet.ts";
import { race, report } from "../support/measure.ts";

const SIGNALS = 24;
const MOST_GROWTH = 12;

function jobFor(units: number, lifeFrames: number): () => unknown {
  const fleet = makeFleet({ units, lifeFrames, signals: SIGNALS, seizures: 0 });
  return () => learnFleet(fleet, goalOf({ lead: Math.round(0.15 * lifeFrames) }));
}

export async function run(): Promise<void> {
  const { usual, tenfold } = await race({ usual: jobFor(100, 200), tenfold: jobFor(1000, 200) }, 2);
  report(`100 lives of 200 frames, ${SIGNALS} signals`, usual / 1e9, "s");
  report("ten times the lives", tenfold / usual, "x that", { atMost: MOST_GROWTH });
  const { longer } = await race({ longer: jobFor(100, 2000) }, 1);
  report("ten times the frames in each", longer / usual, "x that", { atMost: MOST_GROWTH });
  const { huge } = await race({ huge: jobFor(100, 100_000) }, 1);
  report("ten million frames, 500 times as many", huge / usual, "x that");
  report("peak memory of this process, the frames included", process.resourceUsage().maxRSS / 2 ** 20, "GiB", {
    atMost: 4,
  });
}
