/** Kills, torn records, a full disk, a pulled cable and a frozen terminal, with real processes and ptys. */
import { spawn } from "node:child_process";
import { appendFileSync, closeSync, constants, openSync, readdirSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { seeded } from "../../core/random.ts";
import { ask } from "../../host/control/socket.ts";
import { expectPrintedOnce, standingIn, standingOf } from "../support/latching.ts";
import { forewarnHost, HOST } from "../support/programs.ts";
import { ptyPair, until } from "../support/pty.ts";
import { brief, eventsIn, site } from "../support/running-host.ts";

const HOT = "alarm hot: x > 5";
const UNITS = ["a", "b", "c", "d", "e", "f"];

/** Writes to a pty without ever blocking. What does not fit is lost, as on a wire. */
function sender(path) {
  const device = openSync(path, constants.O_WRONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
  onTestFinished(() => closeSync(device));
  return (line) => {
    try {
      writeSync(device, `${line}\n`);
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
    }
  };
}

/** Leaves part of a record at the end of the newest file, as a power cut in the middle of a write does. */
function tear(folder, random, torn) {
  const name = readdirSync(folder)
    .filter((file) => !file.endsWith(".end"))
    .sort()
    .at(-1);
  // The host mends a file before it writes there again, so none has two torn ends.
  if (!name || torn.has(name)) return;
  if (name.endsWith(".frames")) torn.add(name);
  appendFileSync(join(folder, name), readFileSync(join(folder, name)).subarray(0, 1 + Math.floor(random() * 15)));
}

test("200 kills lose no published alarm or ack, raise none twice, and the host always restarts", async () => {
  const random = seeded(7);
  const pick = () => UNITS[Math.floor(random() * UNITS.length)];
  const cable = await ptyPair();
  const place = site(HOT, { sources: [{ serial: cable.gateway }] });
  const send = sender(cable.device);
  const traffic = setInterval(
    () => send(JSON.stringify({ unit: pick(), x: random() * 10, failed: random() < 0.02 })),
    1,
  );
  onTestFinished(() => clearInterval(traffic));
  const published = [];
  const confirmed = [];
  const torn = new Set();
  let startMs = 0;

  for (let kill = 0; kill < 200; kill++) {
    const began = performance.now();
    const host = place.launch();
    // One kill in five comes during start-up and recovery.
    if (kill % 5 === 4) await sleep(startMs * (0.5 + random() / 2));
    else {
      await host.ready();
      startMs = performance.now() - began;
      const confirmedBefore = confirmed.length;
      while (!host.child.killed) {
        const unit = pick();
        const answer = await host.until(() => host.child.killed || host.ask({ command: "ack", unit }).catch(() => []));
        if (!answer[0]?.startsWith("Acknowledged")) continue;
        confirmed.push(unit);
        // Counting from the first acknowledgement gives each run something to lose, however slow the machine.
        if (confirmed.length === confirmedBefore + 1) setTimeout(() => host.child.kill("SIGKILL"), random() * 80);
      }
    }
    expect(await host.stop("SIGKILL")).toBeNull();
    published.push(...host.events);
    if (kill % 3 === 2) for (const folder of ["journal", "lives"]) tear(join(place.state, folder), random, torn);
  }

  clearInterval(traffic);
  const last = await place.start();
  const status = await last.status();
  await last.stop("SIGTERM");
  published.push(...last.events);
  const journal = eventsIn(forewarnHost(["events", "--state", place.state]).stdout);
  expect(journal.map(({ id }) => id)).toEqual(journal.map((_, index) => index + 1));
  expect(journal.filter(({ event }) => event === "fault")).toEqual([]);
  expectPrintedOnce(published, journal);
  expect(published.filter(({ event }) => event === "alarm").length).toBeGreaterThan(100);
  for (const unit of UNITS) {
    const acks = journal.filter((event) => event.event === "ack" && event.unit === unit);
    expect(acks.length).toBeGreaterThanOrEqual(confirmed.filter((name) => name === unit).length);
  }
  expect(standingOf(status)).toEqual(standingIn(journal.slice(0, status.lastEventId)));
});

test("when files can grow no more, alarms are still published, and the host starts again", async () => {
  const place = site(HOT);
  const host = await place.start({ through: ["sh", "-c", 'trap "" XFSZ; ulimit -f 2; exec "$@"', "sh"] });
  const units = Array.from({ length: 50 }, (_, unit) => unit);
  host.send(
    "unit,x",
    Array(2000).fill("0,0"),
    units.map((unit) => `${unit},9`),
  );
  await host.until(() => host.story().length === units.length);
  expect((await host.status()).problems.join()).toMatch(/recorder cannot be written.*journal cannot be written/);
  expect(await host.stop()).toBe(0);
  const again = await place.start();
  expect(again.events.at(-1).id).toBeGreaterThan(host.events.at(-1).id);
});

test("a missing port and a pulled cable are blind, and the engine goes on afterwards", async () => {
  const cable = await ptyPair({ plugged: false });
  const host = site(HOT, { sources: [{ serial: cable.gateway }] }).launch();
  await host.until(() => host.events.length > 0);
  for (const [round, line] of ['{"x":0}', '{"x":9}'].entries()) {
    await cable.plug();
    await host.until(async () => (await host.status()).sources[0].up);
    appendFileSync(cable.device, `${line}\n`);
    await host.took(round + 1);
    await cable.unplug();
    await host.until(async () => (await host.status()).engines[0].health === "blind");
  }
  await host.stop("SIGTERM");
  expect(host.events.map(brief)).toEqual(["blind", "ready", "blind", "restored", "alarm 1@2 hot", "blind"]);
});

test("a terminal that nobody reads does not stop the monitoring", async () => {
  const terminal = await ptyPair();
  const { config, state } = site(HOT, { recorderMegabytes: 10 });
  const screen = openSync(terminal.gateway, constants.O_WRONLY | constants.O_NOCTTY);
  const host = spawn(process.execPath, [HOST, "run", "--config", config], { stdio: ["pipe", screen, screen] });
  onTestFinished(() => void host.kill("SIGKILL"));
  closeSync(screen);
  const status = async () => (await ask(state, { command: "status" }).catch(() => undefined))?.result;
  host.stdin.write(`unit,x\n${Array.from({ length: 2000 }, (_, unit) => `${unit},9\n`).join("")}`);
  await until(async () => (await status())?.engines.length === 2000);
  host.stdin.write("last,9\n");
  await until(async () => (await status()).engines.length === 2001);
  await until(async () => (await status()).outputs[0].waiting > 0);
});
