/** The part of `npm run lint` that Biome cannot do: no folder may come back to itself through its imports. */
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const SOURCES = ["assembly", "bench", "core", "firmware-bridge", "host", "table", "tools", "trainer"];
const IMPORT = /(?:from|import)\s*\(?\s*"(\.[^"]+)"/g;

/** For each folder, the folders that it imports, and one file that does so. */
const imports = new Map<string, Map<string, string>>();
for (const source of SOURCES) {
  const files = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
  for (const file of files.map((name) => join(source, name))) {
    const own = imports.get(dirname(file)) ?? new Map();
    imports.set(dirname(file), own);
    for (const [, path] of readFileSync(file, "utf8").matchAll(IMPORT))
      own.set(dirname(join(dirname(file), path)), file);
    own.delete(dirname(file));
  }
}

/** The shortest way from a folder back to itself, as the imports on it. */
function cycleThrough(start: string): string[] | undefined {
  const ways = new Map<string, string[]>([[start, []]]);
  for (const [folder, way] of ways) {
    for (const [next, file] of imports.get(folder) ?? []) {
      const longer = [...way, `${file} imports ${next}/`];
      if (next === start) return longer;
      if (!ways.has(next)) ways.set(next, longer);
    }
  }
  return undefined;
}

const cycles = new Set([...imports.keys()].flatMap((folder) => cycleThrough(folder)?.sort().join("\n  ") ?? []));
for (const cycle of cycles) console.error(`Folders import each other:\n  ${cycle}`);
process.exitCode = cycles.size > 0 ? 1 : 0;
