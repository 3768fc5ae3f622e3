/**
 * Joins each program into a few files, over the entry points that tsc wrote. Loading some 200 modules one by one takes
 * as long as Node's own start. What a program imports on demand stays apart, and the library stays as tsc wrote it.
 */
import { defineConfig } from "rolldown";
import manifest from "./package.json" with { type: "json" };

/** These are many small modules, or are mostly unused. The others stay in node_modules. */
const JOINED = ["valibot", "yargs", "d3-array", "d3-shape", "d3-random"];
const libraries = Object.keys(manifest.dependencies).filter((name) => !JOINED.includes(name));

const program = (folder: string, input: Record<string, string>) =>
  defineConfig({
    input,
    platform: "node",
    external: (id) => libraries.some((name) => id === name || id.startsWith(`${name}/`)),
    output: { dir: `dist/${folder}`, chunkFileNames: "chunks/[name].js", comments: { legal: true, jsdoc: false } },
  });

export default [
  program("host", { main: "host/main.ts" }),
  program("trainer", { main: "trainer/main.ts", "evaluation/worker": "trainer/evaluation/worker.ts" }),
];
