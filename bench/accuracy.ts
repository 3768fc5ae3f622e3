/** `npm run accuracy [-- PART...]`: the tables of docs/accuracy.md, all held out and through a compiled table. */
import { existsSync } from "node:fs";
import { Crew } from "../trainer/evaluation/crew.ts";
import { planted, survivors } from "./accuracy/events.ts";
import { nasa } from "./accuracy/nasa.ts";
import { deadSensor, wear } from "./accuracy/wear.ts";
import { sharedPath } from "./shared.ts";

const PARTS: Record<string, (crew: Crew) => Promise<void>> = { wear, dead: deadSensor, nasa, survivors, planted };

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const stranger = wanted.find((name) => !Object.hasOwn(PARTS, name));
if (stranger) {
  console.error(`There is no part "${stranger}". Choose from: ${Object.keys(PARTS).join(", ")}`);
  process.exit(2);
}
const crew = new Crew("fleet");
try {
  for (const name of wanted) {
    console.log(`\n${name}`);
    if (name === "planted" || existsSync(sharedPath("data"))) await PARTS[name](crew);
    else console.log("Skipped: there is no ../shared/data");
  }
} finally {
  crew.close();
}
