/** `npm run bench [-- SECTION...]`. Each file in `sections` is one section, and exports `run`. */
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { basename } from "node:path";

const folder = new URL("./sections/", import.meta.url);
const sections = readdirSync(folder)
  .filter((file) => file.endsWith(".js"))
  .map((file) => basename(file, ".js"));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : sections;
const stranger = wanted.find((name) => !sections.includes(name));
if (stranger) {
  console.error(`There is no section "${stranger}". Choose from: ${sections.join(", ")}`);
  process.exit(2);
}
if (wanted.length === 1) {
  console.log(`\n${wanted[0]}`);
  const section: { run(): Promise<void> } = await import(new URL(`${wanted[0]}.js`, folder).href);
  await section.run();
} else {
  // A process each, since V8 compiles shared code for whatever ran before.
  for (const name of wanted) execFileSync(process.execPath, [process.argv[1], name], { stdio: "inherit" });
}
