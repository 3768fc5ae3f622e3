/** Each workstation command as a whole process: on a tiny input, on one the size of FD001, and on ten times that. */
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { race, report, skip } from "../support/measure.ts";
import { ROOT, sharedPath } from "../support/shared.ts";

/** `rules` is the length of the hand-written rule file. */
const SIZES = { tiny: { units: 5, rules: 1 }, usual: { units: 100, rules: 32 }, tenfold: { units: 1000, rules: 320 } };
const MOST_GROWTH = 12;
const MAIN = join(ROOT, "dist/trainer/main.js");

/** Each may use what those before it wrote. The slow ones are timed once. */
const COMMANDS: [name: string, words: string, rounds: number][] = [
  ["simulate", "simulate --units UNITS --signals 24 --out fleet.csv", 1],
  ["train", "train fleet.csv --lead 30 --out engine.fwm", 1],
  ["evaluate --folds 2", "evaluate fleet.csv --folds 2 --lead 30", 1],
  ["evaluate --monitor", "evaluate fleet.csv --monitor engine.fwm", 1],
  ["evaluate --monitor --report", "evaluate fleet.csv --monitor engine.fwm --report report.html", 1],
  ["replay", "replay engine.fwm fleet.csv", 2],
  ["replay --json", "replay engine.fwm fleet.csv --json", 2],
  ["replay --frames", "replay engine.fwm fleet.csv --frames", 2],
  ["compile", "compile pool.rules --out pool.fwm", 2],
  ["inspect", "inspect pool.fwm", 2],
  ["inspect --english", "inspect pool.fwm --english", 2],
];

function forewarn(cwd: string, words: readonly string[]): void {
  execFileSync(process.execPath, [MAIN, ...words], { cwd, stdio: "ignore" });
}

function rulesOf(count: number): string {
  const rule = (at: number) =>
    `alarm r${at}: historically[0,${3 + (at % 7)}] (s${at % 24} > ${at}) && ` +
    `once[0,29] (s${(5 * at + 1) % 23} < ${2 * at})\n`;
  return Array.from({ length: count }, (_, at) => rule(at)).join("");
}

export async function run(): Promise<void> {
  const places = Object.values(SIZES).map((size) => ({ ...size, cwd: mkdtempSync(join(tmpdir(), "forewarn-")) }));
  try {
    for (const { cwd, rules } of places) writeFileSync(join(cwd, "pool.rules"), rulesOf(rules));
    const { node } = await race({ node: () => execFileSync(process.execPath, ["--eval", ""]) }, 5);
    for (const [name, words, rounds] of COMMANDS) {
      const [tiny, usual, tenfold] = places.map(
        ({ cwd, units }) =>
          () =>
            forewarn(cwd, words.replace("UNITS", String(units)).split(" ")),
      );
      const times = await race({ tiny, usual, tenfold }, rounds);
      report(`${name}, tiny input`, times.tiny / node, "x bare Node's start");
      report("  usual input", times.usual / 1e9, "s");
      report("  ten times that", times.tenfold / times.usual, "x the usual", { atMost: MOST_GROWTH });
    }
    await timeOddShapes(places[0].cwd);
    await timeAgainstLightGbm(places[0].cwd);
  } finally {
    for (const { cwd } of places) rmSync(cwd, { recursive: true });
  }
}

/** Inputs that are large in one way only. */
async function timeOddShapes(cwd: string): Promise<void> {
  const job = (words: string) => () => forewarn(cwd, words.split(" "));
  const refusable = "train long.csv --lead 30000 --out odd.fwm".split(" ");
  job("simulate --units 55 --out long.csv")();
  for (const signals of [1000, 2000]) job(`simulate --units 10 --signals ${signals} --out ${signals}.csv`)();
  const times = await race(
    {
      near: job("train long.csv --lead 30 --out odd.fwm"),
      far: () => spawnSync(process.execPath, [MAIN, ...refusable], { cwd }),
      wide: job("train 1000.csv --lead 30 --out odd.fwm"),
      wider: job("train 2000.csv --lead 30 --out odd.fwm"),
    },
    1,
  );
  report("train, or its refusal, with --lead 30000 on 11,000 rows", times.far / times.near, "x lead 30", { atMost: 2 });
  report("train on 2,000 columns", times.wider / 1e9, "s");
  report("  against 1,000", times.wider / times.wide, "x", { atMost: 4 });
}

async function timeAgainstLightGbm(cwd: string): Promise<void> {
  const [fd001, drives, blocks] = [
    "cmapss/train_FD001.txt",
    "backblaze/st4000dm000_daily.csv.gz",
    "hdfs/events.csv.gz",
  ].map((path) => sharedPath(`data/${path}`));
  const azure = (name: string) => sharedPath(`data/azure/PdM_${name}.csv`);
  const contests = [
    {
      what: "train on FD001, with its held-out check",
      ours: [["train", fd001, "--lead", "30", "--out", "fd001.fwm"]],
      theirs: [sharedPath("baselines.py"), fd001, "--official"],
      rounds: 3,
      atMost: 0.4,
    },
    {
      what: "evaluate --folds 5 on Backblaze and HDFS",
      ours: [
        ["evaluate", drives, "--folds", "5", "--time", "day", "--ignore", "power_on_hours", "--lead", "14"],
        ["evaluate", blocks, "--folds", "5", "--time", "step", "--lead", "5"],
      ],
      theirs: [sharedPath("baselines_survivors.py")],
      rounds: 1,
      atMost: 0.5,
    },
    {
      what: "evaluate --folds 5 on Azure's components",
      ours: [
        [
          "evaluate",
          azure("errors"),
          azure("machines"),
          "--failures",
          azure("failures"),
          "--repairs",
          azure("maint"),
          ..."--component failure comp --period 1h --lead 24h --false-alarms 0.015 --folds 5".split(" "),
        ],
      ],
      theirs: [sharedPath("baselines_components.py")],
      rounds: 1,
      atMost: 0.5,
    },
  ];
  const python = ["python3", "python"].find((name) => spawnSync(name, ["-c", "import lightgbm"]).status === 0);
  for (const { what, ours, theirs, rounds, atMost } of contests) {
    if (!existsSync(fd001)) skip(what, "there is no ../shared/data");
    else if (!python) skip(what, "no Python on PATH has lightgbm");
    else {
      const times = await race(
        {
          ours: () => ours.map((words) => forewarn(cwd, words)),
          theirs: () => execFileSync(python, theirs, { stdio: "ignore" }),
        },
        rounds,
      );
      report(what, times.ours / times.theirs, "x the LightGBM script", { atMost });
    }
  }
}
