import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { goalOf } from "../../trainer/evaluation/params.ts";
import { runTrial } from "../../trainer/evaluation/trial.ts";
import { reportHtml } from "../../trainer/index.ts";
import { testedLives } from "../../trainer/report/lives.ts";
import { lanesOf } from "../../trainer/report/timeline.ts";
import { monitorOf } from "../support/monitors.ts";

const HOSTILE = "</style></svg><b id=x>&'";
const monitor = monitorOf(`tree "${HOSTILE}": if "${HOSTILE}" > 5 then alarm else ok`);
const goal = goalOf({ lead: 3 });

function lifeOf(unit, frameCount, alarmFrame, ending = "failed") {
  const frames = Float32Array.from({ length: frameCount }, (_, at) => (at + 1 === alarmFrame ? 9 : at % 3));
  return { unit, frames, frameCount, ending };
}
const fleetOf = (lives) => ({ signals: monitor.description.signals, columns: { names: [] }, lives });
const trialOf = (lives) => runTrial([{ monitor, test: fleetOf(lives) }], goal);

test("names of files, units, signals and rules stay text", async () => {
  const notes = { ...NOTES, signals: [{ name: HOSTILE, missingShare: 0 }] };
  const study = { goal, heldOut: trialOf([lifeOf(HOSTILE, 20, 17), lifeOf("2", 20)]) };
  const page = await reportHtml({ sources: ["<b id=x>.csv"], notes, warnings: [HOSTILE], monitor, study });
  const { document } = parseHTML(page);
  expect(page).not.toContain("<b id=x");
  expect(document.querySelector("h1").textContent).toBe("Warned of 1 of 2 failures, typically 3 frames ahead");
  expect([...document.querySelectorAll(".life summary b")].map((name) => name.textContent)).toEqual([
    "Unit 2",
    `Unit ${HOSTILE}`,
  ]);
});

const NOTES = {
  ...{ files: 1, rows: 40, frames: 40, units: 2, failures: 2, repairs: 0, open: 0 },
  ...{ columns: { names: [] }, components: [], eventLogs: [], registers: [], endings: [], dropped: [], remarks: [] },
};

test("of 6,000 lives, 300 are shown, and a rare kind of outcome is among them", () => {
  const lives = Array.from({ length: 5999 }, (_, unit) => lifeOf(String(unit), 5, undefined, "open"));
  const shown = testedLives(trialOf([...lives, lifeOf("last", 5, 2, "open")])).filter(({ anchor }) => anchor);
  expect([shown.length, shown[0].life.unit, shown[0].grade]).toEqual([300, "last", "false alarm"]);
});

test("a life of 100,000 frames is thinned, and keeps a spike of one frame", () => {
  const life = lifeOf("1", 100_000, 54_321);
  const [alarm, sensor] = lanesOf(monitor, fleetOf([life]), life, { first: 1, last: 100_000, gauges: [{ signal: 0 }] });
  const { line } = sensor.marks.at(-1);
  expect(line.length).toBeLessThanOrEqual(200);
  expect(line).toContainEqual([54_321, 9]);
  expect(alarm.marks[0].blocks).toEqual([[54_320.5, 54_321.5]]);
});

async function pageOf(monitor, fleet) {
  const study = { goal, heldOut: runTrial([{ monitor, test: fleet }], goal) };
  return parseHTML(
    await reportHtml({ sources: ["a.csv"], notes: { ...NOTES, signals: [] }, warnings: [], monitor, study }),
  ).document;
}

test("every miss is listed with its life and date, however many there are", async () => {
  const day = (at) => Date.UTC(2024, 0, 1 + at);
  const lives = Array.from({ length: 400 }, (_, at) => ({
    ...lifeOf("P-102", 2),
    times: Float64Array.of(day(2 * at), day(2 * at + 1)),
  }));
  const document = await pageOf(monitor, { ...fleetOf(lives), dated: true });
  const listed = [...document.querySelectorAll("#errors li")].map((item) => item.textContent);
  expect(new Set(listed).size).toBe(400);
  expect(listed[2]).toBe("P-102, life 3: no alarm before the failure at 2024-01-06");
});

test("a timeline draws the sensor that raised the alarm, not the one that moved most, and tells its rule", async () => {
  const own = monitorOf("signal load\nsignal oil: usual 4\nalarm dry: oil < 3.5\nalarm wild: load > 9999");
  const frames = Float32Array.from({ length: 40 }, (_, at) => (at % 2 ? (at > 30 ? 3.4 : 4) : 20 * at));
  const lives = [{ unit: "1", frames, frameCount: 20, ending: "failed" }];
  const document = await pageOf(own, { signals: own.description.signals, columns: { names: [] }, lives });
  expect([...document.querySelectorAll(".life .lane b")].map((name) => name.textContent)).toEqual(["Alarm", "oil"]);
  expect(document.querySelector(".life .rule").textContent).toBe("The rule: Fires when oil is below 3.5.");
  expect(document.querySelector(".life .told").textContent).toContain("3.40 where 4.00 is normal");
});
