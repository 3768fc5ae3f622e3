/** `npm run paper -- FILE`: the experiment of "Learning How to Monitor" on C-MAPSS FD001. See docs/paper.md. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../core/input-error.ts";
import { runProgram } from "../core/program.ts";
import { seeded, shuffled } from "../core/random.ts";
import { deviation, mean } from "../core/statistics.ts";
import { writeWhole } from "../core/whole-file.ts";
import type { Fleet } from "../trainer/data/fleet.ts";
import { readFleet } from "../trainer/data/lives/read.ts";
import type { Method } from "../trainer/evaluation/fit.ts";
import { Fitter } from "../trainer/evaluation/fitter.ts";
import { type Fold, holdOut, unitsOf } from "../trainer/evaluation/folds.ts";
import { crossValidate, type Trial } from "../trainer/evaluation/trial.ts";
import type { Round } from "../trainer/learn/goal/goal.ts";
import { leadOf } from "../trainer/scoring/summary.ts";
import { flaggedWindows, leadByRound } from "./experiment/figures.ts";
import { yardsticks } from "./experiment/yardsticks.ts";
import { report } from "./support/measure.ts";

const SHORTEST_LIFE = 200;
const [ENGINES, HELD_OUT] = [48, 18];
const GOAL = { lead: 140, horizon: 280, window: 30, falseAlarms: 0.01, maxFormulas: 32 };

async function longLives(file: string): Promise<Fleet> {
  const { fleet } = await readFleet([file], { runToFailure: true });
  const lives = fleet.lives.filter(({ frameCount }) => frameCount >= SHORTEST_LIFE);
  if (lives.length !== ENGINES) {
    const wanted = `train_FD001.txt has ${ENGINES} engines of ${SHORTEST_LIFE} cycles or more`;
    throw new InputError(`${wanted}; this file has ${lives.length}`, { file });
  }
  return { ...fleet, lives };
}

/** One trial for each fold. The fold's number, from 1, seeds its learner as it seeded its split. */
async function trialsOf(method: Method, folds: readonly Fold[]): Promise<{ splits: Trial["splits"]; seconds: number }> {
  const began = performance.now();
  const fitter = new Fitter();
  try {
    const trials = folds.map((fold, position) =>
      crossValidate(fitter, method, [fold], { ...GOAL, seed: position + 1 }),
    );
    const splits = (await Promise.all(trials)).flatMap((trial) => trial.splits);
    return { splits, seconds: (performance.now() - began) / 1000 };
  } finally {
    fitter.close();
  }
}

const leadsOf = (splits: Trial["splits"]) => splits.map(({ outcomes }) => outcomes.map(leadOf));

const rounded = (figure: number) => figure.toFixed(1);

function printTable(rows: Record<string, readonly number[][]>): void {
  console.log("| Held-out lead | Mean | Deviation within a seed: mean (least to most) | Deviation, all seeds pooled |");
  console.log("|---|---|---|---|");
  for (const [name, bySeed] of Object.entries(rows)) {
    const within = bySeed.map(deviation);
    const [centre, pooled] = [mean(bySeed.flat()), deviation(bySeed.flat())].map(rounded);
    const [usual, least, most] = [mean(within), Math.min(...within), Math.max(...within)].map(rounded);
    console.log(`| ${name} | ${centre} | ${usual} (${least} to ${most}) | ${pooled} |`);
  }
}

function printWarmups(warmups: readonly (readonly Round[])[]): void {
  const atEnd = (figure: keyof Round) => mean(warmups.map((rounds) => rounds[rounds.length - 1][figure]));
  console.log(`\n--method paper, means over ${warmups.length} seeds`);
  report("iterations, each adding a tree", atEnd("round"), "");
  report("formulas that the trees test", atEnd("formulas"), "");
  report("mean lead on the training engines", atEnd("meanLead"), "cycles");
  report("its deviation", atEnd("leadDeviation"), "cycles");
}

async function runExperiment(file: string, seeds: number, out: string): Promise<void> {
  if (!Number.isInteger(seeds) || seeds < 1) throw new InputError("--seeds takes a whole number from 1");
  const fleet = await longLives(file);
  const folds = Array.from({ length: seeds }, (_, position) =>
    holdOut(fleet, new Set(shuffled(unitsOf(fleet), seeded(position + 1)).slice(0, HELD_OUT))),
  );
  const paper = await trialsOf("paper", folds);
  const byDefault = await trialsOf("fleet", folds);
  const [paperLeads, defaultLeads] = [leadsOf(paper.splits), leadsOf(byDefault.splits)];
  printTable({
    "`--method paper`": paperLeads,
    "`--method fleet`": defaultLeads,
    ...yardsticks(fleet, folds, GOAL.lead),
  });

  const warmups = paper.splits.map(({ fit }) => fit?.rounds ?? []);
  printWarmups(warmups);
  console.log("\nTargets");
  const bias = Math.abs(mean(paperLeads.flat()) - GOAL.lead);
  report(`--method paper: distance of the mean lead from ${GOAL.lead}`, bias, "cycles", { atMost: 15 });
  report("--method paper: deviation within a seed", mean(paperLeads.map(deviation)), "cycles", { atMost: 39 });
  report("--method fleet: deviation within a seed", mean(defaultLeads.map(deviation)), "cycles", { atMost: 30 });
  report(`--method paper: time for ${seeds} seeds`, paper.seconds, "s");

  const [{ monitor, test }] = paper.splits;
  mkdirSync(out, { recursive: true });
  writeWhole(join(out, "paper-warmup.svg"), leadByRound(warmups, GOAL.lead));
  writeWhole(join(out, "paper-flags.svg"), flaggedWindows(monitor, test, test.lives[0], GOAL.lead));
  console.log(`\nWrote paper-warmup.svg and paper-flags.svg in ${out}`);
}

await runProgram("npm run paper --", (parser) =>
  parser.command(
    "$0 <file>",
    "Run the published experiment, and draw its figures",
    (command) =>
      command
        .positional("file", { type: "string", demandOption: true, describe: "NASA's train_FD001.txt" })
        .option("seeds", { type: "number", default: 100, describe: "Random splits of the engines" })
        .option("out", { type: "string", default: "out", describe: "Folder for the two figures" }),
    ({ file, seeds, out }) => runExperiment(file, seeds, out),
  ),
);
