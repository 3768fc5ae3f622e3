/** Fleets in which most units survive and failures follow events: two public ones, and ones with a planted rule. */

import { seeded, shuffled } from "../../core/random.ts";
import type { Crew } from "../../trainer/evaluation/crew.ts";
import { foldsOf } from "../../trainer/evaluation/folds.ts";
import { crossValidate } from "../../trainer/evaluation/trial.ts";
import { goalOf } from "../../trainer/evaluation/wishes.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { printFormula } from "../../trainer/logic/syntax/print.ts";
import { formulasOf } from "../../trainer/logic/syntax/syntax.ts";
import { burst, type Planting, persistence, plantedRule, plantFleet, sequence, unanswered } from "../planted.ts";
import { figure, heading, readShared, row } from "./table.ts";

const SETS = [
  {
    name: "Backblaze",
    path: "backblaze/st4000dm000_daily.csv.gz",
    options: { time: "day", ignore: ["power_on_hours"] },
    lead: 14,
    atLeast: 55,
  },
  { name: "HDFS", path: "hdfs/events.csv.gz", options: { time: "step" }, lead: 5, atLeast: 90 },
];

/** Seeds. One assignment to folds moves a figure by as much as its margin over the target. */
const SHUFFLES = [101, 102, 103, 104];

export async function survivors(crew: Crew): Promise<void> {
  heading("Data", "Lead", "Failures flagged, %", "Survivors alarmed, %", "Quartiles of lead", "Interval covers, %");
  for (const { name, path, options, lead, atLeast } of SETS) {
    const fleet = await readShared(path, options);
    const orders = SHUFFLES.map((seed) => ({ ...fleet, lives: shuffled(fleet.lives, seeded(seed)) }));
    for (const [title, fleets] of [
      [name, [fleet]],
      [`${name}, ${SHUFFLES.length} shuffles of the units`, orders],
    ] as const) {
      const { summary } = await crossValidate(
        crew,
        "fleet",
        fleets.flatMap((order) => foldsOf(order)),
        goalOf({ lead }),
      );
      const shares = [
        figure(100 * summary.recall, { atLeast }),
        figure(100 * summary.falseAlarmShare, { atMost: 1.2 }, 2),
      ];
      const covered = figure(100 * Number(summary.remainingLife?.withinHorizon.coverage), undefined, 0);
      row(title, lead, ...shares, summary.leadQuartiles.map(Math.round).join(", "), covered);
    }
  }
}

export async function planted(crew: Crew): Promise<void> {
  heading("Planted", "Learned", "Detected, %", "Early, %");
  for (const plant of [sequence(12), persistence(8), burst(4, 20), unanswered(10)]) {
    const planting: Planting = {
      plants: [plant],
      form: "category",
      delay: [18, 22],
      failures: 80,
      survivors: 40,
      seed: 1,
    };
    const fold = { train: plantFleet(planting), test: plantFleet({ ...planting, failures: 200, seed: 2 }) };
    const { heats, summary } = await crossValidate(crew, "fleet", [fold], goalOf({ lead: 20 }));
    const formulas = parsePool(heats[0].monitor.description.text).rules.flatMap(formulasOf).map(printFormula);
    const early = (summary.early + summary.falseAlarms) / summary.lives;
    const texts = [plantedRule(planting, 0), formulas.join("; ")].map((text) => `\`${text.replaceAll("|", "\\|")}\``);
    row(...texts, figure(100 * summary.recall, { atLeast: 95 }), figure(100 * early, { atMost: 5 }));
  }
}
