/** `simulate`, `decode` and `probe`, as users run them. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFile } from "../support/feeds.ts";
import { forewarn, forewarnHost, scratchFolder } from "../support/programs.ts";

const LOG = [
  "(10.250000) can0 0CF00400#FFFF84481400F084",
  "(10.500000) can0 18FEEE00#7EFF20FEFFFFFFFF",
  "not a frame",
  "(11.000000) can0 18FECA00#04FF64000101FFFF",
  "(11.500000) can0 0CF00400#FFFF84501400F084",
].join("\n");

test("decode prints each reading with its line, time and quality, and counts the rest", () => {
  const args = ["decode", "-", "--signals", "EngineSpeed", "oil_temp", "FuelTemp", "SPN100"];
  expect(forewarnHost(args, { input: LOG })).toMatchObject({
    status: 0,
    stdout: `line,time,signal,value,quality,unit
1,10.25,EngineSpeed,649,ok,can0:0
2,10.5,FuelTemp,,na,can0:0
2,10.5,OilTemp,,error,can0:0
4,11,SPN100,1,ok,can0:0
5,11.5,EngineSpeed,650,ok,can0:0
`,
    stderr: "forewarn-host: frames left out: 1 garbled\n",
  });
});

test("decode --period prints a frame a row, of the signals that have readings", () => {
  expect(forewarnHost(["decode", "-", "--period", "1s"], { input: LOG }).stdout).toBe(
    `unit,time [s],ActualTorque [%],EngineSpeed [rpm],CoolantTemp [degC],ActiveFaults,ProtectLamp,AmberWarningLamp,RedStopLamp,MalfunctionLamp,SPN100_FMI1
can0:0,10,7,649,86,,,,,,
can0:0,11,7,650,86,1,0,1,0,0,1
`,
  );
});

test("decode refuses a log that matches nothing, and lists what it holds", () => {
  const { status, stdout, stderr } = forewarnHost(["decode", scratchFile("car.log", "(1.0) can0 123#00\n")]);
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toContain("seen: can0 123 x1");
});

test("a log that PowerShell saved as UTF-16 is read", () => {
  const log = scratchFile("bus.log", Buffer.from(`\ufeff${LOG}`, "utf16le"));
  expect(forewarnHost(["decode", log]).stdout).toContain("1,10.25,EngineSpeed,649,ok");
});

test.each([
  ["4c4f474790000000", "BLF log. Convert it with python-can"],
  ["4d44462020202020", "MF4"],
  ["d4c3b2a102000400", "pcap"],
])("the binary log that starts %s is named", (start, words) => {
  const log = scratchFile("bus.bin", Buffer.from(start, "hex"));
  expect(forewarnHost(["decode", log])).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
});

test("data played as CAN with a made-up DBC decodes as it was", () => {
  const data = scratchFile("data.csv", "unit,oil (bar),mode,steady\na,2.5,idle,7\na,3.5,run,7\nb,,run,7\nb,4,idle,7\n");
  const [log, dbc] = ["bus.slcan", "made-up.dbc"].map((name) => join(scratchFolder(), name));
  expect(forewarn(["simulate", data, "--protocol", "slcan", "--describe", dbc, "--out", log]).stderr).toBe("");
  expect(readFileSync(log, "latin1")).toMatch(/^T18FF00008000020400000FFFF0000\r/);
  expect(forewarnHost(["decode", log, "--dbc", dbc, "--period", "1s"]).stdout).toBe(
    "unit,time [s],oil [bar],mode,steady\n0,0,2.5,idle,7\n1,2,,run,7\n0,1,3.5,run,7\n1,3,4,idle,7\n",
  );
});

test("probe shows every digit of a status word", () => {
  const { stdout } = forewarnHost(["probe", "--input", scratchFile("in.csv", "word,oil\n3221225481,4.1\n")]);
  expect(stdout).toMatch(/word +3221225481 .*\n.*oil +4\.1 /);
});

test("probe shows each signal's latest value and rate", () => {
  const { stdout } = forewarnHost(["probe", "--input", scratchFile("bus.log", LOG), "--protocol", "candump"]);
  expect(stdout).toMatch(/^can0:0 +EngineSpeed +650 +rpm +2 +0\.8$/m);
  expect(stdout).toMatch(/^can0:0 +OilTemp +error /m);
});
