/** A working fleet's export: half of the lives are cut short, and some of those are about to fail. */
import { seeded } from "../../core/random.ts";
import type { Life } from "../../trainer/data/fleet.ts";
import type { Fitter } from "../../trainer/evaluation/fitter.ts";
import { foldsOf } from "../../trainer/evaluation/folds.ts";
import { goalOf } from "../../trainer/evaluation/params.ts";
import { crossValidate } from "../../trainer/evaluation/trial.ts";
import { figure, heading, readShared, row } from "../support/table.ts";

export async function censoring(fitter: Fitter): Promise<void> {
  const fleet = await readShared("cmapss/train_FD001.txt");
  const random = seeded(1);
  const cutShort = (life: Life): Life => {
    const frameCount = Math.ceil((life.frameCount * (1 + random())) / 2) - 1;
    return { ...life, frameCount, frames: life.frames.subarray(0, frameCount * fleet.signals.length), ending: "open" };
  };
  const folds = foldsOf(fleet).map(({ train, test }) => ({
    train: { ...train, lives: train.lives.map((life, at) => (at % 2 ? cutShort(life) : life)) },
    test,
  }));
  const { summary } = await crossValidate(fitter, "fleet", folds, goalOf({ lead: 30, falseAlarms: 0.01 }));
  heading("Data", "On time, of 100", "Lead error");
  row(
    "FD001, half of the lives cut in their second half",
    figure(summary.onTime, { atLeast: 95 }, 0),
    figure(summary.leadError),
  );
}
