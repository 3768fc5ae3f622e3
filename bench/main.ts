/** `npm run bench [-- SECTION...]`. Each file in `sections` is one section, and exports `run`. */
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
for (const name of wanted) {
  console.log(`\n${name}`);
  const section: { run(): Promise<void> } = await import(new URL(`${name}.js`, folder).href);
  await section.run();
}
