/**
 * The last step of `npm run build`. It joins each program into a few files, over the entry points that tsc wrote, as
 * loading some 200 modules one by one takes as long as Node's own start. What a program imports on demand stays apart,
 * and the library stays as tsc wrote it.
 */
import { readFileSync } from "node:fs";
import { build } from "rolldown";

/** These are many small modules, or are mostly unused. The others stay in node_modules. */
const JOINED = [
  "valibot",
  "yargs",
  "d3-array",
  "d3-shape",
  "d3-random",
  "fastest-levenshtein",
  "@assemblyscript/loader",
];
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const libraries = Object.keys(dependencies).filter((name) => !JOINED.includes(name));

/** With all that they import, these are what a usual gateway runs. As one file they take a fifth off its start. */
const GATEWAY = /host.(service.gateway|store.state-folder|control.(operator|socket))\.ts|lines.decoder\.ts/;

function join(folder: string, input: Record<string, string>, groups: { name: string; test: RegExp }[] = []) {
  return build({
    input,
    platform: "node",
    logLevel: "silent",
    external: (id) => libraries.some((name) => id === name || id.startsWith(`${name}/`)),
    output: {
      dir: `dist/${folder}`,
      chunkFileNames: "chunks/[name].js",
      comments: { legal: true, jsdoc: false },
      codeSplitting: { groups },
    },
  });
}

await join("host", { main: "host/main.ts" }, [{ name: "gateway", test: GATEWAY }]);
await join("trainer", { main: "trainer/main.ts", "evaluation/worker": "trainer/evaluation/worker.ts" });
