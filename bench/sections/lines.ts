import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Papa from "papaparse";
import { openFeed } from "../../firmware-bridge/index.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import { forewarn, watch } from "../gateway/watching.ts";
import { race, report } from "../support/measure.ts";
import { sharedPath } from "../support/shared.ts";

export async function run(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "forewarn-"));
  try {
    await lines(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function lines(folder: string): Promise<void> {
  const [fleet, monitorFile] = [join(folder, "fleet.csv"), join(folder, "lines.fwm")];
  const turbofans = sharedPath("data/cmapss/train_FD001.txt");
  forewarn("simulate", "--units", "300", "--seizures", "0", "--out", fleet);
  const files = new Map([["a made-up fleet", fleet]]);
  if (existsSync(turbofans)) files.set("FD001", turbofans);
  for (const [name, input] of files) {
    forewarn("train", input, "--lead", "30", "--out", monitorFile);
    const monitor = Monitor.loadSync(readFileSync(monitorFile));
    const text = readFileSync(input, "utf8");
    const { signals, columns } = monitor.description;
    const numbers = signals.filter(({ categories }) => !categories);
    const { ours, frames, theirs } = await race({
      ours: () => watch({ input }, monitor),
      frames: async () => (await openFeed({ input }, { signals: numbers, columns }, { frame() {} })).run(),
      theirs: () => Papa.parse(text, { delimiter: input === fleet ? "," : " " }),
    });
    report(`lines to verdicts (${name})`, (text.length * 1e3) / ours, "MB/s");
    report("  against papaparse only splitting them, from memory", theirs / ours, "x", { atLeast: 1.2 });
    report("  the same, from lines to frames alone", theirs / frames, "x");
  }
}
