/** The serial link, on real ptys. */
import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test, vi } from "vitest";
import { seeded } from "../../core/random.ts";
import { openFeed } from "../../firmware-bridge/index.ts";
import { Port } from "../../firmware-bridge/links/port.ts";
import { named } from "../support/feeds.ts";
import { background, liveFeed, python } from "../support/live-feed.ts";
import { forewarnHost, HOST } from "../support/programs.ts";
import { ptyPair, until } from "../support/pty.ts";

function heapAfterCollecting() {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  return process.memoryUsage().heapUsed;
}

async function shareOfCore(durationMs) {
  const before = process.cpuUsage();
  await sleep(durationMs);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / durationMs;
}

const flood = (port, line) => background("sh", "-c", 'exec yes "$1" > "$2"', "sh", line, port);

test("a port that is missing at the start, then pulled in traffic 20 times, is read again each time", async () => {
  const cable = await ptyPair({ plugged: false });
  const links = [];
  const values = new Set();
  const columns = { names: ["a", "b"] };
  const listener = { frame: (_, frame) => values.add(frame.join()), link: (up, reason) => links.push(reason ?? up) };
  const source = { serial: cable.gateway, silenceMs: 3_600_000 };
  const feed = await openFeed(source, { signals: named("a", "b"), columns }, listener);
  const running = feed.run();
  onTestFinished(() => feed.close() ?? running);
  await until(() => links.length === 1);
  expect(links).toEqual([`${cable.gateway}: No such file or directory`]);

  const heaps = [];
  for (let pull = 1; pull <= 20; pull++) {
    await cable.plug();
    await until(() => links.length === 2 * pull);
    const { frames } = feed.status();
    const sender = flood(cable.device, "12345,67890");
    await until(() => feed.status().frames > frames + 5000);
    await cable.unplug();
    await until(() => links.length === 2 * pull + 1);
    await sender.done;
    if (pull % 5 === 0) heaps.push(heapAfterCollecting());
  }
  expect([...values]).toEqual(["12345,67890"]);
  expect(heaps.at(-1) - heaps[0]).toBeLessThan(1_000_000);
  await sleep(500);
  // The fault that this guards against is a spin, which takes 40% of a core.
  expect(await shareOfCore(2000)).toBeLessThan(0.05);
});

test("a line that was under way when the port opened is not taken for a whole one", async () => {
  const cable = await ptyPair();
  const open = Port.open;
  vi.spyOn(Port, "open").mockImplementationOnce(async (...settings) => {
    const port = await open(...settings);
    await writeFile(cable.device, "34,5\n1234,5\n");
    await new Promise((resolve) => port.handle.poller.once("readable", resolve));
    return port;
  });
  const { frames, feed } = await liveFeed({ serial: cable.gateway }, named("a", "b"), { names: ["a", "b"] });
  await until(() => frames.length > 0);
  expect([frames, feed.status().dropped]).toEqual([[["1", 1234, 5]], { torn: 1 }]);
});

test("a megabyte of noise makes no frame, is reported, and does not stop the lines after it", async () => {
  const cable = await ptyPair();
  const { feed, frames, links, problems } = await liveFeed({ serial: cable.gateway }, named("oil", "rpm"));
  await until(() => links.length > 0);
  const random = seeded(1);
  await writeFile(
    cable.device,
    Uint8Array.from({ length: 1_000_000 }, () => random() * 256),
  );
  await until(() => links.length > 1);
  expect(problems.at(-1)).toMatch(/^bytes arrive, but nothing can be read: .* noise/);
  await writeFile(cable.device, "\noil,rpm\n3,1500\n");
  await until(() => feed.status().up);
  expect(frames).toEqual([["1", 3, 1500]]);
  expect(links).toEqual(["up", "bytes arrive, but nothing can be read", "up"]);
});

/** A Lawicel adapter on a quiet bus, which prints each command. */
const LAWICEL = `
import os, sys
port = os.open(sys.argv[1], os.O_RDWR)
command = b""
while True:
    command += os.read(port, 1)
    if command.endswith(b"\\r"):
        print(command.decode().strip(), end=" ")
        os.write(port, {b"V\\r": b"V1013\\r", b"v\\r": b"\\a"}.get(command, b"\\r"))
        command = b""`;

test("a silent adapter is told, and is closed and opened again", async () => {
  const cable = await ptyPair();
  const adapter = python(LAWICEL, cable.device);
  const source = { serial: cable.gateway, protocol: "slcan", periodMs: 100, silenceMs: 2500 };
  const { links } = await liveFeed(source, named("EngineSpeed"));
  await until(() => adapter.output.includes("S5 L C C V v S5 L"));
  expect(links.slice(0, 2)).toEqual(["up", expect.any(String)]);
});

test("an adapter is closed when its reader is stopped", async () => {
  const cable = await ptyPair();
  const adapter = python(LAWICEL, cable.device);
  const flags = ["--serial", cable.gateway, "--protocol", "slcan", "--for", "1h"];
  const probe = background(process.execPath, HOST, "probe", ...flags);
  await until(() => adapter.output.endsWith("L "));
  probe.child.kill("SIGTERM");
  await probe.done;
  await until(() => adapter.output.endsWith("L C "));
});

test("a port is left as it is by a second reader, and does not hang up on closing", async () => {
  const cable = await ptyPair();
  const settings = () => String(execFileSync("stty", ["-F", cable.gateway, "-a"]));
  execFileSync("stty", ["-F", cable.gateway, "hupcl"]);
  await liveFeed({ serial: cable.gateway, baud: 9600, stopBits: 2 }, named("a"));
  await until(() => settings().includes("-hupcl"));
  const before = settings();
  const { stderr } = forewarnHost(["probe", "--serial", cable.gateway, "--for", "1s"]);
  expect(stderr).toContain("another program is using it");
  expect(settings()).toBe(before);
});
