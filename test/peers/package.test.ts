/** The package as users get it: installed outside the checkout, with none of the tools that built it. */
import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../bench/support/shared.ts";
import { scratchFolder } from "../support/programs.ts";

/** Its last three calls would compile if the types had decayed to `any`. */
const PROGRAM = `
import { readFileSync } from "node:fs";
import { openFeed } from "forewarn/firmware-bridge";
import { Monitor, type Verdict } from "forewarn/host";
import { compile, parsePool } from "forewarn/trainer";

const monitor = await Monitor.load(compile(parsePool("alarm hot: temp > 5")));
const engine = monitor.engine();
const verdicts: Verdict[] = [];
const frame = (_: string, values: Float32Array) => void verdicts.push(engine.step(values));
await (await openFeed({ input: "temps.csv" }, { signals: [{ name: "temp" }] }, { frame })).run();
console.log(verdicts.join(), (await Monitor.load(readFileSync("engine.fwm"))).description.lead);

// @ts-expect-error
export const wrongText = () => parsePool(1);
// @ts-expect-error
export const wrongFrame = () => engine.step("1");
// @ts-expect-error
export const wrongSource = () => openFeed({ input: 1 }, { signals: [] }, {});
`;

function run(cwd, program, ...args) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: "utf8" });
  expect(status, `${program} ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

const SOURCES = {
  // The checkout is built already, and building it again would disturb whatever else runs from it.
  "npm pack": (folder) => {
    const printed = run(ROOT, "npm", "pack", "--ignore-scripts", "--silent", "--pack-destination", folder);
    return join(folder, printed.trim().split("\n").at(-1));
  },
  // A repository of the files as they are now, whether committed or not.
  "a local git URL": (folder) => {
    const git = (...args) => run(ROOT, "git", "--git-dir", join(folder, "forewarn.git"), "--work-tree", ROOT, ...args);
    run(folder, "git", "init", "--quiet", "--bare", "forewarn.git");
    git("add", "--all");
    git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message", "Snapshot");
    return `git+file://${join(folder, "forewarn.git")}`;
  },
};

test.each(Object.keys(SOURCES))("installed from %s, both programs and all three entry points work", (name) => {
  const source = SOURCES[name](scratchFolder());
  const project = scratchFolder();
  const write = (file, text) => writeFileSync(join(project, file), text);
  const installed = (program, words) => run(project, join(project, "node_modules/.bin", program), ...words.split(" "));
  write("package.json", JSON.stringify({ type: "module", private: true }));
  run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source, "@types/node@20");
  expect(existsSync(join(project, "node_modules/assemblyscript"))).toBe(false);

  installed("forewarn", "simulate --units 6 --seizures 0 --signals 5 --out fleet.csv");
  installed("forewarn", "train fleet.csv --lead 30 --out engine.fwm --report report.html");
  expect(existsSync(join(project, "report.html"))).toBe(true);
  expect(installed("forewarn-host", "run --monitor engine.fwm --input fleet.csv")).toContain('"event":"alarm"');

  write("temps.csv", "temp\n1\n9\n");
  write("program.ts", PROGRAM);
  const options = "--strict --module nodenext --target es2023 --types node program.ts";
  run(project, join(ROOT, "node_modules/.bin/tsc"), ...options.split(" "));
  expect(run(project, process.execPath, "program.js")).toBe("ok,alarm 30\n");
});
