/** The commands on a monitor and data so small that every answer can be worked out by hand. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkOutputs, loadMonitor } from "../../trainer/commands/files.ts";
import { fileOf } from "../support/monitors.ts";
import { forewarn, scratchFolder, TRAINER } from "../support/programs.ts";

const RULES = `
signal oil: hold 0
channel left = 10 - temp
estimate left
alarm hot: historically[0,1] (temp > 5)
alarm dry: oil < 1
`;
const DATA = `unit,temp,oil,failed
=cmd(),1,2,0
=cmd(),6,,0
=cmd(),7,2,0
=cmd(),8.5,0,1
B,1,2,0
B,2,2,0
`;

function desk() {
  const cwd = scratchFolder();
  const write = (name, content) => writeFileSync(join(cwd, name), content);
  write("data.csv", DATA);
  write("engine.fwm", fileOf(RULES));
  return {
    cwd,
    write,
    read: (name) => readFileSync(join(cwd, name)),
    run: (words, input) => forewarn(words.split(" "), { cwd, input }),
  };
}

test("inspect prints text that compiles to the same file, even when Windows saves it as UTF-16", () => {
  const { run, write, read } = desk();
  write("pool.rules", Buffer.from(`\ufeff${run("inspect engine.fwm").stdout.replaceAll("\n", "\r\n")}`, "utf16le"));
  const facts = JSON.parse(run("compile pool.rules --out again.fwm --json").stdout);
  expect(read("again.fwm")).toEqual(read("engine.fwm"));
  expect(facts).toMatchObject({ formulas: 2, largestFormula: 2, indexTerms: 0, trees: 0, warnings: [] });
});

test("replay --frames gives unlatched verdicts, empty where unknown, and keeps a unit's name from running", () => {
  expect(desk().run("replay engine.fwm data.csv --frames").stdout).toBe(`unit,frame,alarm,rul,hot,dry
'=cmd(),1,0,9,0,0
'=cmd(),2,,4,0,
'=cmd(),3,1,3,1,0
'=cmd(),4,1,1.5,1,1
B,1,0,9,0,0
B,2,0,8,0,0
`);
});

test("replay tells people of each alarm, and of a time when the monitor was blind", () => {
  const { stdout } = desk().run("replay engine.fwm data.csv");
  expect(stdout).toMatch(/=cmd\(\) +4 +failed +2 +2 +blind +.*oil/);
  expect(stdout).toMatch(/failed +3 +1 +alarm hot +Rule hot fired. Temp has been above 5 for 2 frames: 7, and rising./);
  expect(stdout).toMatch(/B +2 +running +- +- +no alarm/);
});

test("replay reads standard input, and gives the time of an alarm where the rows have dates", () => {
  const input = "time,temp,oil\n2024-03-01 10:20,1,2\n2024-03-01 11:20,1,0\n";
  expect(desk().run("replay engine.fwm - --period 1h", input).stdout).toMatch(/2 +2024-03-01 11:00:00 +- +alarm dry/);
});

test("evaluate --monitor gives the lead and the estimate's error", () => {
  const results = JSON.parse(desk().run("evaluate data.csv --monitor engine.fwm --lead 3 --json").stdout);
  expect(results).toMatchObject({ failures: 1, late: 1, misses: 0, leadError: 2, survivors: 1, falseAlarms: 0 });
  expect(results.unknownShare).toBe(1 / 6);
  expect(results.remainingLife.error).toBe(Math.sqrt((6 ** 2 + 2 ** 2 + 2 ** 2 + 1.5 ** 2) / 4));
});

test.each([
  ["train data.csv --lead 2 --out data.csv", "data.csv: this file is already in use"],
  ["simulate data.csv --out data.csv", "data.csv: this file is already in use"],
  ["compile data.csv --out engine.fwm", "data.csv:1:1: "],
])("%s is refused in a line, and changes no file", (words, reason) => {
  const { run, cwd, read } = desk();
  const { status, stderr } = run(words);
  expect(stderr).toContain(reason);
  expect([status, stderr.trim().split("\n").length]).toEqual([2, 1]);
  expect(readdirSync(cwd)).toEqual(["data.csv", "engine.fwm"]);
  expect([read("data.csv"), read("engine.fwm")]).toEqual([Buffer.from(DATA), Buffer.from(fileOf(RULES))]);
});

test("files that cannot serve are refused before any work is done", () => {
  const { cwd } = desk();
  expect(() => checkOutputs([join(cwd, "nowhere/new.fwm")], [])).toThrow("no such file");
  expect(() => checkOutputs([cwd], [])).toThrow("this is a folder");
  expect(() => loadMonitor(join(cwd, "data.csv"))).toThrow("data.csv: this is not a monitor");
});

test("replay stops quietly when its reader leaves", async () => {
  const { cwd, write } = desk();
  write("long.csv", `temp,oil\n${"1,2\n".repeat(100_000)}`);
  const child = spawn(process.execPath, [TRAINER, "replay", "engine.fwm", "long.csv", "--frames"], { cwd });
  child.stdout.once("data", () => child.stdout.destroy());
  const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
  expect([status, stderr.join("")]).toEqual([0, ""]);
});
