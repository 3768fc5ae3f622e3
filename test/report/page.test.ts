import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { runTrial } from "../../trainer/evaluation/trial.ts";
import { goalOf } from "../../trainer/evaluation/wishes.ts";
import { reportHtml } from "../../trainer/index.ts";
import { lanesOf } from "../../trainer/report/lanes.ts";
import { livesToShow } from "../../trainer/report/lives.ts";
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
  ...{ columns: { names: [] }, endings: [], dropped: [], remarks: [] },
};

test("of 6,000 lives, 300 are shown, and a rare kind of outcome is among them", () => {
  const lives = Array.from({ length: 5999 }, (_, unit) => lifeOf(String(unit), 5, undefined, "open"));
  const shown = livesToShow(trialOf([...lives, lifeOf("last", 5, 2, "open")]));
  expect([shown.length, shown[0].life.unit, shown[0].grade]).toEqual([300, "last", "false alarm"]);
});

test("a life of 100,000 frames is thinned, and keeps a spike of one frame", () => {
  const life = lifeOf("1", 100_000, 54_321);
  const { sensors, rules } = lanesOf(monitor, fleetOf([life]), life, 50_000);
  expect(sensors[0].line.length).toBeLessThanOrEqual(220);
  expect(sensors[0].line).toContainEqual([54_321, 9]);
  expect(rules[0].spans).toEqual([[54_321, 54_321]]);
});
