/** Each workstation command as a whole process: on a tiny input, on one the size of FD001, and on ten times that. */
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { race, report, skip } from "../measure.ts";
import { ROOT, sharedPath } from "../shared.ts";

/** `rules` is the length of the hand-written rule file. */
const SIZES = { tiny: { units: 5, rules: 1 }, usual: { units: 100, rules: 32 }, tenfold: { units: 1000, rules: 320 } };
const MOST_GROWTH = 12;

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
  execFileSync(process.execPath, [join(ROOT, "dist/trainer/main.js"), ...words], { cwd, stdio: "ignore" });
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
    await timeFd001(places[0].cwd);
  } finally {
    for (const { cwd } of places) rmSync(cwd, { recursive: true });
  }
}

async function timeFd001(cwd: string): Promise<void> {
  const [what, data] = ["train on FD001, with its held-out check", sharedPath("data/cmapss/train_FD001.txt")];
  if (!existsSync(data)) return skip(what, "there is no ../shared/data");
  const python = ["python3", "python"].find((name) => spawnSync(name, ["-c", "import lightgbm"]).status === 0);
  if (!python) return skip(what, "no Python on PATH has lightgbm");
  const { train, lightgbm } = await race(
    {
      train: () => forewarn(cwd, ["train", data, "--lead", "30", "--out", "fd001.fwm"]),
      lightgbm: () => execFileSync(python, [sharedPath("baselines.py"), data, "--official"], { stdio: "ignore" }),
    },
    3,
  );
  report(what, train / lightgbm, "x the LightGBM script", { atMost: 0.5 });
}
