/**
 * Runs the manual's examples. Each page runs top to bottom in its own folder, which starts with `fleet.csv` and
 * `engine.fwm`. A block's info string says what is done with it:
 * - `sh run`, `js run`: it must succeed.
 * - `rules`: it must compile.
 * - `LANGUAGE file=NAME`: it is written to that file.
 * - `text output`: each line must be in what the block before printed; `...` stands for anything.
 */
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ROOT } from "../../bench/support/shared.ts";
import { HOST, scratchFolder, TRAINER } from "../support/programs.ts";

const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith(".md"),
);
const start = mkdtempSync(join(tmpdir(), "forewarn-docs-"));

function run(cwd, program, args, what) {
  const env = { ...process.env, PATH: `${join(start, "bin")}:${process.env.PATH}` };
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: "utf8", timeout: 300_000 });
  expect(status, `${what}\n${stderr}`).toBe(0);
  return stdout + stderr;
}

beforeAll(() => {
  for (const folder of ["bin", "node_modules"]) mkdirSync(join(start, folder));
  symlinkSync(ROOT, join(start, "node_modules/forewarn"));
  for (const [name, script] of Object.entries({ forewarn: TRAINER, "forewarn-host": HOST })) {
    writeFileSync(join(start, "bin", name), `#!/bin/sh\nexec "${process.execPath}" "${script}" "$@"\n`, {
      mode: 0o755,
    });
  }
  const setUp = "forewarn simulate --out fleet.csv && forewarn train fleet.csv --lead 30 --out engine.fwm";
  run(start, "bash", ["-c", setUp], setUp);
}, 300_000);

afterAll(() => rmSync(start, { recursive: true }));

const read = (page) => readFileSync(join(ROOT, page), "utf8");

function blocksOf(page) {
  return [...read(page).matchAll(/^( *)```(\w*)(.*)\n([\s\S]*?)^\1```$/gm)].map(([, indent, language, info, body]) => ({
    language,
    marks: info.trim().split(" "),
    body: body.replace(new RegExp(`^${indent}`, "gm"), ""),
  }));
}

function patternOf(line) {
  const parts = line.split("...").map((part) =>
    part
      .trim()
      .replace(/[^\w\s]/g, "\\$&")
      .replace(/\s+/g, "\\s+"),
  );
  return new RegExp(parts.join(".*"));
}

test.each(PAGES)("the examples in %s work", (page) => {
  const cwd = scratchFolder();
  cpSync(start, cwd, { recursive: true });
  let printed = "";
  for (const { language, marks, body } of blocksOf(page)) {
    const file = marks.find((mark) => mark.startsWith("file="))?.slice("file=".length);
    if (file) writeFileSync(join(cwd, file), body);
    if (language === "rules") {
      writeFileSync(join(cwd, "example.rules"), body);
      printed = run(cwd, "forewarn", ["compile", "example.rules", "--out", "example.fwm"], body);
    } else if (marks.includes("run") && language === "js") {
      writeFileSync(join(cwd, "example.mjs"), body);
      printed = run(cwd, process.execPath, ["example.mjs"], body);
    } else if (marks.includes("run")) {
      printed = run(cwd, "bash", ["-ec", body], body);
    } else if (marks.includes("output")) {
      for (const line of body.split("\n")) expect(printed).toMatch(patternOf(line));
    }
  }
});

test("the manual has examples that run, and its links lead to files", () => {
  expect(PAGES.flatMap(blocksOf).filter(({ marks }) => marks.includes("run")).length).toBeGreaterThan(5);
  for (const page of PAGES) {
    for (const [, target] of read(page).matchAll(/\]\(([\w./-]+\.\w+)[#)]/g)) {
      expect(() => read(join(page, "..", target)), `${target} in ${page}`).not.toThrow();
    }
  }
});
