import { expect, test } from "vitest";
import { seeded } from "../../core/random.ts";
import { compile } from "../../trainer/compiler/compile.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { forewarn, forewarnHost } from "../support/programs.ts";
import { saved } from "./reading.ts";

const POOL = parsePool(`
alarm hot: historically[0,2] (oil > 50)
alarm retries: count[0,9] (event == "E7") >= 3
alarm vented: once[0,3] (open > 0.5) && previously (oil < 20)
`);

/** Forty units at random, with every kind of cell that both programs must read alike, and gaps in their times. */
function messyRows() {
  const random = seeded(1);
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const rarely = (odd, usual) => (random() < 0.04 ? odd : usual);
  const minutes = Array(40).fill(0);
  return Array.from({ length: 4000 }, () => {
    const unit = Math.floor(random() * minutes.length);
    minutes[unit] += rarely(90, pick(2, 5, 7));
    const time = new Date(Date.UTC(2024, 0, 20, 0, minutes[unit])).toISOString().slice(0, 16);
    const oil = rarely(
      pick("", "NaN", "Bad", "#N/A", "Calibrating", "99\0", "9\x009", "\x1b99"),
      (random() * 100).toFixed(2),
    );
    const failed = unit % 10 === 0 && minutes[unit] < 500 ? "1" : rarely("TRUE", pick("0", ""));
    const event = pick("E7", "e7", "E2", "ok", "", "7");
    return [`pump ${unit}`, time, oil, event, rarely("true", "FALSE"), failed, rarely("yes", "no")];
  });
}

function alarmsOf({ stdout, stderr, status }) {
  expect(status, stderr).toBe(0);
  const events = stdout.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  const alarms = events.filter(({ event }) => event === "alarm");
  return alarms.map((alarm) => JSON.stringify({ ...alarm, id: undefined, time: undefined })).sort();
}

test.each([
  ["a frame a row", ",", ".", undefined],
  ["decimal commas and a period", ";", ",", 600_000],
])("replay and a host raise the same alarms from a messy file, with %s", (_, separator, mark, periodMs) => {
  const header = ["Unit", "time", "OIL [kPa]", "event", "open", "failed", "repaired"];
  const lines = [header, ...messyRows()].map((row) => row.join(separator).replaceAll(".", mark));
  const [data, monitor] = saved({
    "data.csv": `\uFEFF${lines.join("\r\n")}\r\n`,
    "pool.fwm": compile({ ...POOL, periodMs }),
  });
  const replayed = alarmsOf(forewarn(["replay", monitor, data, "--json"]));
  expect(replayed.length).toBeGreaterThan(200);
  expect(alarmsOf(forewarnHost(["run", "--monitor", monitor, "--input", data]))).toEqual(replayed);
});
