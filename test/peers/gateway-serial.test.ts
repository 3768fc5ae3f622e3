/** The main job through a real pty: the alarms of `run --serial` are those of `replay`. */
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { forewarn, forewarnHost, scratchFolder, TRAINER } from "../support/programs.ts";
import { ptyPair, until } from "../support/pty.ts";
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

test.each([
  ["lines", []],
  ["slcan", ["--dbc"]],
  ["modbus", ["--registers"]],
])("with no monitor, %s is recorded and exported", async (protocol, describedBy) => {
  const cable = await ptyPair();
  const folder = scratchFolder();
  const [state, map] = [join(folder, "state"), join(folder, "map")];
  const made = describedBy.flatMap(() => ["--describe", map]);
  const play = [
    "simulate",
    "--units",
    "1",
    "--protocol",
    protocol,
    "--serial",
    cable.device,
    "--interval",
    "50ms",
    ...made,
  ];
  const device = spawn(process.execPath, [TRAINER, ...play], { stdio: "ignore" });
  onTestFinished(() => void device.kill());
  await until(() => made.length === 0 || (existsSync(map) && readFileSync(map).length > 0));
  const source = ["--serial", cable.gateway, "--protocol", protocol, ...describedBy.flatMap((flag) => [flag, map])];
  const host = await launchHost([...source, "--period", "100ms", "--state", state], { state }).ready();
  await host.took(5);
  const [header, ...rows] = forewarnHost(["export", "--state", state]).stdout.trimEnd().split("\n");
  const column = header.split(",").indexOf("oil_pressure [kPa]");
  expect(Number(rows[4].split(",")[column])).toBeGreaterThan(200);
});

test("a CPU without SSE4.1 gets a plain message, and a status at which systemd does not restart it", async () => {
  const host = site("alarm hot: x > 5").launch({ through: ["qemu-x86_64", "-cpu", "qemu64"] });
  const unit = readFileSync(new URL("../../host/forewarn-host.service", import.meta.url), "utf8");
  expect(unit).toContain(`RestartPreventExitStatus=${await host.stop()}\n`);
  expect(host.log).toMatch(/^forewarn-host: this CPU cannot run the monitor.*\n$/);
});
