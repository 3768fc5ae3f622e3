/** The main job through a real pty: the alarms of `run --serial` are those of `replay`. */
import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { forewarn, scratchFolder } from "../support/programs.ts";
import { ptyPair } from "../support/pty.ts";
import { eventsIn, launchHost, site } from "../support/running-host.ts";
import { sharedPath, sharedTest } from "../support/shared.ts";

const alarmsOf = (events) => events.filter(({ event }) => event === "alarm");

async function expectSameAlarms(data, leastUnits) {
  const monitor = join(scratchFolder(), "engine.fwm");
  expect(forewarn(["train", data, "--lead", "30", "--out", monitor]).status).toBe(0);
  const replayed = alarmsOf(eventsIn(forewarn(["replay", monitor, data, "--json"]).stdout));
  expect(new Set(replayed.map(({ unit }) => unit)).size).toBeGreaterThanOrEqual(leastUnits);

  const cable = await ptyPair();
  const host = await launchHost(["--monitor", monitor, "--serial", cable.gateway]).ready();
  await writeFile(cable.device, readFileSync(data));
  await host.until(() => alarmsOf(host.events).length >= replayed.length);
  expect(await host.stop("SIGTERM")).toBe(0);
  expect(alarmsOf(host.events)).toEqual(replayed);
}

sharedTest("FD001 through a serial port gives the alarms of replay, for all 100 engines", () =>
  expectSameAlarms(sharedPath("data/cmapss/train_FD001.txt"), 100),
);

test("a made-up fleet through a serial port gives the alarms of replay", async () => {
  const data = join(scratchFolder(), "fleet.csv");
  forewarn(["simulate", "--units", "40", "--out", data]);
  await expectSameAlarms(data, 30);
});

test("the order and units of a port's header outlast a kill", async () => {
  const cable = await ptyPair();
  const rules = 'columns [oil, rpm]\nsignal oil: unit "kPa"\nalarm low: oil < 100\nalarm fast: rpm > 2000';
  const place = site(rules, { sources: [{ serial: cable.gateway }] });
  const first = await place.start();
  await writeFile(cable.device, "rpm,oil [bar]\n1500,4\n");
  await first.took(1);
  await first.ask({ command: "flush" });
  await first.stop("SIGKILL");
  const second = await place.start();
  await writeFile(cable.device, "1500,4\n2500,4\n");
  await second.took(2);
  await second.stop("SIGTERM");
  expect(second.story()).toEqual(["alarm 1@3 fast"]);
});
