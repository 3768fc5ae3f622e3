/**
 * `npm run accuracy -- [PART...] [--data FOLDER]`: the tables of docs/accuracy.md, all held out and through a compiled
 * table. It fails if a figure is past its bound. Each async function that a file in `accuracy` exports is a part.
 */
import { readdirSync } from "node:fs";
import { parseArgs } from "node:util";
import { Crew } from "../trainer/evaluation/crew.ts";
import { breaches } from "./accuracy/table.ts";
import { MissingData, useDataFolder } from "./shared.ts";

type Part = (crew: Crew) => Promise<void>;

const { values, positionals } = parseArgs({ options: { data: { type: "string" } }, allowPositionals: true });
if (values.data !== undefined) useDataFolder(values.data);

const folder = new URL("./accuracy/", import.meta.url);
const parts = new Map<string, Part>();
for (const file of readdirSync(folder).filter((name) => name.endsWith(".js") && name !== "table.js")) {
  const exported: Record<string, unknown> = await import(new URL(file, folder).href);
  for (const [name, part] of Object.entries(exported)) {
    if (typeof part === "function" && part.constructor.name === "AsyncFunction") parts.set(name, part as Part);
  }
}
const stranger = positionals.find((name) => !parts.has(name));
if (stranger) {
  console.error(`There is no part "${stranger}". Choose from: ${[...parts.keys()].join(", ")}`);
  process.exit(2);
}

const crew = new Crew("fleet");
for (const [name, part] of parts) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  console.log(`\n${name}`);
  await part(crew).catch((error) => {
    if (!(error instanceof MissingData) || values.data !== undefined) throw error;
    console.log(`Skipped: ${error.message}`);
  });
}
await crew.close();
if (breaches.length > 0) {
  console.error(`\nPast their bounds: ${breaches.join("; ")}`);
  process.exitCode = 1;
}
