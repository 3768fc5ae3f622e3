/** Fleets in which most units survive and failures follow events: two public ones, and ones with a planted rule. */

import { seeded, shuffled } from "../../core/random.ts";
import type { Fleet } from "../../trainer/data/fleet.ts";
import type { Fitter } from "../../trainer/evaluation/fitter.ts";
import { foldsOf } from "../../trainer/evaluation/folds.ts";
import { goalOf } from "../../trainer/evaluation/params.ts";
import { crossValidate } from "../../trainer/evaluation/trial.ts";
import { printFormula } from "../../trainer/logic/syntax/print.ts";
import { formulasOf } from "../../trainer/logic/syntax/syntax.ts";
import {
  burst,
  type Form,
  type Plant,
  type Planting,
  persistence,
  plantedRule,
  plantFleet,
  sequence,
  unanswered,
} from "../support/planted.ts";
import { figure, heading, readShared, row } from "../support/table.ts";

const SETS = [
  {
    name: "Backblaze",
    path: "backblaze/st4000dm000_daily.csv.gz",
    options: { time: "day", ignore: ["power_on_hours"] },
    lead: 14,
    atLeast: 55,
    atMost: 1.2,
  },
  { name: "HDFS", path: "hdfs/events.csv.gz", options: { time: "step" }, lead: 5, atLeast: 90, atMost: 0.5 },
];

/** Seeds. One assignment to folds moves a figure by as much as its margin over the target. */
const SHUFFLES = [101, 102, 103, 104];

export async function survivors(fitter: Fitter): Promise<void> {
  heading("Data", "Lead", "Failures flagged, %", "Survivors alarmed, %", "Quartiles of lead", "Interval covers, %");
  for (const { name, path, options, lead, atLeast, atMost } of SETS) {
    const fleet = await readShared(path, options);
    const orders = SHUFFLES.map((seed) => ({ ...fleet, lives: shuffled(fleet.lives, seeded(seed)) }));
    for (const [title, fleets] of [
      [name, [fleet]],
      [`${name}, ${SHUFFLES.length} shuffles of the units`, orders],
    ] as const) {
      const { summary } = await crossValidate(
        fitter,
        "fleet",
        fleets.flatMap((order) => foldsOf(order)),
        goalOf({ lead }),
      );
      const shares = [figure(100 * summary.recall, { atLeast }), figure(100 * summary.falseAlarmShare, { atMost }, 2)];
      const covered = figure(100 * Number(summary.remainingLife?.withinHorizon.coverage), undefined, 0);
      row(title, lead, ...shares, summary.leadQuartiles.map(Math.round).join(", "), covered);
    }
  }
}

const PLANTS = [sequence(12), persistence(8), burst(4, 20), unanswered(10)];
const BLANKS: readonly (readonly [Form, share: number])[] = [
  ["category", 0.01],
  ["category", 0.03],
  ["flags", 0.02],
  ["peaks", 0.03],
  ["counters", 0.02],
];

export async function planted(fitter: Fitter): Promise<void> {
  heading("Planted", "Learned", "Detected, %", "Early, %");
  for (const plant of PLANTS) {
    const planting = plantingOf(plant, "category", 1);
    const { formulas, detected, early } = await tryPlanting(fitter, planting, 0);
    const texts = [plantedRule(planting, 0), formulas.join("; ")].map((text) => `\`${text.replaceAll("|", "\\|")}\``);
    row(...texts, figure(detected, { atLeast: 95 }), figure(early, { atMost: 5 }));
  }
}

/** A cause is found if the pool meets the bounds of `planted` on a new fleet with no blanks. */
export async function blanks(fitter: Fitter): Promise<void> {
  heading("Cells blank", "Causes planted", "Found");
  const trials = BLANKS.flatMap(([form, share], at) =>
    PLANTS.map((plant) => tryPlanting(fitter, plantingOf(plant, form, 1 + at), share)),
  );
  const found = (await Promise.all(trials)).filter(({ detected, early }) => detected >= 95 && early <= 5);
  row("1% to 3%", trials.length, figure(found.length, { atLeast: 18 }, 0));
}

function plantingOf(plant: Plant, form: Form, seed: number): Planting {
  return { plants: [plant], form, delay: [18, 22], failures: 80, survivors: 40, seed };
}

async function tryPlanting(fitter: Fitter, planting: Planting, blank: number) {
  const train = withBlanks(plantFleet(planting), blank, planting.seed);
  const test = plantFleet({ ...planting, failures: 200, seed: 100 + planting.seed });
  const { splits, summary } = await crossValidate(fitter, "fleet", [{ train, test }], goalOf({ lead: 20 }));
  const rules = splits[0].fit?.pool.rules.filter(({ part }) => part !== "normal") ?? [];
  const early = (100 * (summary.early + summary.falseAlarms)) / summary.lives;
  return { formulas: rules.flatMap(formulasOf).map(printFormula), detected: 100 * summary.recall, early };
}

function withBlanks(fleet: Fleet, share: number, seed: number): Fleet {
  const random = seeded(seed);
  const blanked = (value: number) => (random() < share ? Number.NaN : value);
  return { ...fleet, lives: fleet.lives.map((life) => ({ ...life, frames: life.frames.map(blanked) })) };
}
