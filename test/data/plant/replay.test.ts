import { expect, test } from "vitest";
import { compile } from "../../../trainer/compiler/compile.ts";
import { parsePool } from "../../../trainer/logic/syntax/parse.ts";
import { forewarn, forewarnHost } from "../../support/programs.ts";
import { saved } from "../reading.ts";
import { at, dated } from "./plant.ts";

const POOL = parsePool(`
period 1h
columns [time, unit, event]
role unit: unit
role time: time
role component: part
signal hot: of event, event "HOT"
component seal
component pump
alarm leak for seal: once[0,9] (hot > 0)
alarm worn for pump: once[0,9] (hot > 0)
`);

function told({ stdout, stderr, status }) {
  expect(status, stderr).toBe(0);
  const events = stdout.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  return events.flatMap(({ event, frame, component, at }) => (component ? [[event, component, frame, at]] : []));
}

test("a part that is replaced starts afresh alone, in a replay of logs and on a gateway", () => {
  const [monitor, events, log, feed] = saved({
    "pool.fwm": compile(POOL),
    "events.csv": dated("time,unit,event / @0,A,START / @1,A,HOT / @6,A,HOT"),
    "log.csv": dated("time,unit,part / @2,A,seal / @4,A,seal"),
    "feed.csv": dated("time,unit,event,part / @0,A,START, / @1,A,HOT, / @2,A,,seal / @4,A,,seal / @6,A,HOT,"),
  });
  const expected = [
    ["alarm", "seal", 2, `${at(1)}.000Z`],
    ["alarm", "pump", 2, `${at(1)}.000Z`],
    ["failure", "seal", 3, undefined],
    ["failure", "seal", 5, undefined],
    ["alarm", "seal", 7, `${at(6)}.000Z`],
  ];
  expect(told(forewarn(["replay", monitor, events, "--failures", log, "--json"]))).toEqual(expected);
  expect(told(forewarnHost(["run", "--monitor", monitor, "--input", feed]))).toEqual(expected);
  const { stdout } = forewarn(["replay", monitor, events, "--failures", log, "--frames"]);
  const verdicts = stdout
    .trim()
    .split("\n")
    .map((line) => line.split(",").slice(4).join());
  expect(verdicts).toEqual(["leak,worn", "0,0", "1,1", "1,1", "0,1", "0,1", "0,1", "1,1"]);
});

test.each([[[]], [["--frames"]], [["--json"]]])("replay %j prints no control byte of the data", (flags) => {
  const [monitor, data] = saved({
    "pool.fwm": compile(parsePool('alarm odd: mode != "a"')),
    "data.csv": 'unit,mode\n"P\x1b[2J\x9b\x7f1",\x1b[31mb\n',
  });
  const { stdout, stderr } = forewarn(["replay", monitor, data, ...flags]);
  expect(stdout).toContain("[2J");
  expect(stdout + stderr).not.toMatch(/(?!\n)\p{Cc}/u);
});

test("a replay names a category that training never saw", () => {
  const pool = parsePool('signal mode: categories ["run"]\nlearned alarm odd: x > 99 && mode == "run"');
  const [monitor, data] = saved({ "pool.fwm": compile(pool), "data.csv": "x,mode\n1,run\n2,Purge\n3,run\n" });
  expect(forewarn(["replay", monitor, data]).stdout).toMatch(/"Purge" never seen/);
});
