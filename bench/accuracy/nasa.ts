/** NASA's own test units, which stop some cycles before they fail. */
import { readFileSync } from "node:fs";
import { rootMeanSquare } from "../../core/statistics.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import { framesFor } from "../../trainer/data/lives/frames.ts";
import { readFleet } from "../../trainer/data/lives/read.ts";
import type { Fitter } from "../../trainer/evaluation/fitter.ts";
import { goalOf, type TrainParams } from "../../trainer/evaluation/params.ts";
import { firstAlarms } from "../../trainer/scoring/leads.ts";
import { dataPath } from "../support/shared.ts";
import { figure, heading, readShared, row } from "../support/table.ts";

const CAP = 125;
const MOST_ERROR = { FD001: 11.8, FD002: 11, FD003: 10.8 };
/** Brunello and others (IJCAI 2024) count a test unit as failing once it has run this share of its life. */
const FAILING_SHARE = 0.7;
/** The columns that they leave out. */
const UNUSED = ["setting3", ...[1, 4, 5, 6, 9, 12, 16, 17, 18, 19, 20, 21].map((sensor) => `s${sensor}`)];

async function learnAndRead(fitter: Fitter, set: string, params: TrainParams, ignore: string[] = []) {
  const fleet = await readShared(`cmapss/train_${set}.txt`, { ignore });
  const monitor = Monitor.loadSync((await fitter.fit({ learner: "fleet", fleet, goal: goalOf(params) })).bytes);
  const { fleet: test } = await readFleet([dataPath(`cmapss/test_${set}.txt`)], { keepConstant: true });
  const lefts = readFileSync(dataPath(`cmapss/RUL_${set}.txt`), "utf8")
    .trim()
    .split(/\s+/)
    .map(Number);
  return { monitor, test, lefts };
}

export async function nasa(fitter: Fitter): Promise<void> {
  heading("Test set", "Error of the remaining life at the last frame");
  for (const [set, atMost] of Object.entries(MOST_ERROR)) {
    const { monitor, test, lefts } = await learnAndRead(fitter, set, { lead: 30, horizon: CAP, maxFormulas: 128 });
    const engine = monitor.engine();
    const errors = test.lives.map((life, unit) => {
      engine.reset();
      engine.run(framesFor(monitor.description.signals, test, life));
      return engine.rul - Math.min(lefts[unit], CAP);
    });
    row(set, figure(rootMeanSquare(errors), { atMost }, 2));
  }
  console.log();
  heading("IJCAI 2024 task", "Precision", "Recall", "F1");
  for (const ignore of [[], UNUSED]) {
    const { monitor, test, lefts } = await learnAndRead(fitter, "FD001", { lead: 60 }, ignore);
    const failing = test.lives.map(
      ({ frameCount }, unit) => frameCount > Math.round(FAILING_SHARE * (frameCount + lefts[unit])),
    );
    const alarmed = firstAlarms(monitor, test).map(({ alarmFrame }) => alarmFrame !== undefined);
    const hits = failing.filter((fails, unit) => fails && alarmed[unit]).length;
    const [precision, recall] = [alarmed, failing].map((flags) => hits / flags.filter(Boolean).length);
    const f1 = figure(2 / (1 / precision + 1 / recall), ignore.length > 0 ? undefined : { atLeast: 0.9 }, 2);
    row(ignore.length > 0 ? "Their inputs" : "All sensors", precision.toFixed(2), recall.toFixed(2), f1);
  }
}
