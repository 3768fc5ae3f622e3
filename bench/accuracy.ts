/**
 * `npm run accuracy -- [PART...] [--data FOLDER] [--set STAGE.SETTING=VALUE]...`: the tables of docs/accuracy.md, all
 * held out and through a compiled table. It fails if a figure is past its bound, unless `--set` makes it an ablation.
 * Each async function that a file in `accuracy` exports is a part.
 */
import { readdirSync } from "node:fs";
import { parseArgs } from "node:util";
import type { Fit, Job } from "../trainer/evaluation/fit.ts";
import { Fitter } from "../trainer/evaluation/fitter.ts";
import { DEFAULT_SETTINGS } from "../trainer/learn/settings/settings.ts";
import { MissingData, useDataFolder } from "./support/shared.ts";
import { ablation, breaches } from "./support/table.ts";

type Part = (fitter: Fitter) => Promise<void>;

function refuse(reason: string): never {
  console.error(reason);
  process.exit(2);
}

const { values, positionals } = parseArgs({
  options: { data: { type: "string" }, set: { type: "string", multiple: true } },
  allowPositionals: true,
});
for (const override of values.set ?? []) {
  const [, stage, name, value] = /^(\w+)\.(\w+)=(.+)$/.exec(override) ?? [];
  if (Reflect.get(DEFAULT_SETTINGS, stage)?.[name] === undefined || Number.isNaN(Number(value))) {
    refuse(`--set takes STAGE.SETTING=NUMBER. The defaults are ${JSON.stringify(DEFAULT_SETTINGS, null, 2)}`);
  }
  ablation[stage] = { ...ablation[stage], [name]: Number(value) };
}

class AblatingFitter extends Fitter {
  override fit(job: Job): Promise<Fit> {
    return super.fit({ ...job, goal: { settings: ablation, ...job.goal } });
  }
}

if (values.data !== undefined) useDataFolder(values.data);

const folder = new URL("./accuracy/", import.meta.url);
const parts = new Map<string, Part>();
for (const file of readdirSync(folder).filter((name) => name.endsWith(".js"))) {
  const exported: Record<string, unknown> = await import(new URL(file, folder).href);
  for (const [name, part] of Object.entries(exported)) {
    if (typeof part === "function" && part.constructor.name === "AsyncFunction") parts.set(name, part as Part);
  }
}
const stranger = positionals.find((name) => !parts.has(name));
if (stranger) refuse(`There is no part "${stranger}". Choose from: ${[...parts.keys()].join(", ")}`);

const fitter = new AblatingFitter();
for (const [name, part] of parts) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  console.log(`\n${name}`);
  await part(fitter).catch((error) => {
    if (!(error instanceof MissingData) || values.data !== undefined) throw error;
    console.log(`Skipped: ${error.message}`);
  });
}
await fitter.close();
if (breaches.length > 0 && !values.set) {
  console.error(`\nPast their bounds: ${breaches.join("; ")}`);
  process.exitCode = 1;
}
