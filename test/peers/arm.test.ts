/** The bundle under qemu-user, on the Nodes that .ci/arm-node unpacks, against this machine's results. */
import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { seeded } from "../../core/random.ts";
import { printPool } from "../../trainer/logic/syntax/print.ts";
import { chance } from "../logic/formulas.ts";
import { randomPool } from "../logic/proofs.ts";
import { EVERY_RECORD, fileOf, monitorOf, noisyFrames } from "../support/monitors.ts";
import { forewarn, scratchFolder } from "../support/programs.ts";

function onArm(qemu, cpu, architecture) {
  const root = fileURLToPath(new URL(`../../.peers/node-${architecture}`, import.meta.url));
  expect(existsSync(root), "run .ci/arm-node").toBe(true);
  return [qemu, "-cpu", cpu, "-L", root, join(root, "usr/bin/node")];
}

const MACHINES = [
  ["ARMv7", "qemu-arm", "cortex-a7", "armhf"],
  ["ARM64", "qemu-aarch64", "cortex-a53", "arm64"],
];

/** Prints every verdict and channel, from a whole run and from single steps. */
const LIBRARY_USER = `
  import { readFileSync } from "node:fs";
  import { Monitor } from "./dist/host/runtime/monitor.js";
  for (const name of process.argv.slice(2)) {
    const monitor = Monitor.loadSync(readFileSync(name + ".fwm"));
    const frames = new Float32Array(new Uint8Array(readFileSync(name + ".frames")).buffer);
    const whole = monitor.engine().trace(frames, monitor.description.channels.map(({ name }) => name));
    for (const results of [whole.status, whole.rules, whole.unknown, ...whole.channels]) console.log(results.join());
    const [engine, width] = [monitor.engine(), monitor.signals.length];
    for (let at = 0; at < frames.length; at += width) {
      console.log(engine.step(frames.subarray(at, at + width)), engine.rules.join(), engine.unknown.join());
    }
  }`;

function bundled() {
  const bundle = join(scratchFolder(), "bundle");
  expect(forewarn(["bundle", "--out", bundle]).status).toBe(0);
  const run = ([program, ...args]) => spawnSync(program, args, { cwd: bundle, encoding: "utf8", maxBuffer: 1 << 28 });
  return { run, write: (name, content) => writeFileSync(join(bundle, name), content) };
}

test.each(MACHINES)("on %s, the library gives x64's results for every kind of record", (_, ...machine) => {
  const { run, write } = bundled();
  const random = randomPool(chance(1), 150, { pastBounds: [0, 1, 3, 20, 260, 400], windows: [1, 5, 17, 40] });
  const texts = [EVERY_RECORD, printPool(random), "alarm long: once[0,400] (x > 1.5)\nalarm frost: x < 0"];
  const names = texts.flatMap((text, pool) =>
    [0, 0.01, 0.3].map((missing) => {
      const name = `${pool}-${missing}`;
      write(`${name}.fwm`, fileOf(text));
      write(`${name}.frames`, noisyFrames(monitorOf(text), 600, seeded(pool), missing));
      return name;
    }),
  );
  write("user.mjs", LIBRARY_USER);
  const [here, there] = [[process.execPath], onArm(...machine)].map((node) => run([...node, "user.mjs", ...names]));
  expect([here.status, there.status, there.stderr]).toEqual([0, 0, ""]);
  expect(there.stdout.split("\n")).toEqual(here.stdout.split("\n"));
});

test.each(MACHINES)("on %s, a missing reading does not freeze its neighbour", (_, ...machine) => {
  const { run, write } = bundled();
  write("m.fwm", fileOf("alarm low_oil: oil < 150\nalarm hot: temp > 100"));
  write("in.csv", "oil,temp\n400,80\n400,80\n90,\n90,\n");
  const { stdout } = run([...onArm(...machine), "dist/host/main.js", "run", "--monitor", "m.fwm", "--input", "in.csv"]);
  expect(stdout).toMatch(/"event":"alarm","unit":"1","frame":3,"rule":"low_oil"/);
});

test.runIf(process.arch === "x64")("a CPU without SSE4.1 gets a plain message", () => {
  const { run, write } = bundled();
  write("m.fwm", fileOf("alarm low_oil: oil < 150"));
  const host = ["dist/host/main.js", "run", "--monitor", "m.fwm", "--input", "/dev/null"];
  const { status, stderr } = run(["qemu-x86_64", "-cpu", "core2duo", process.execPath, ...host]);
  expect(status).not.toBe(0);
  expect(stderr).toMatch(/this CPU cannot run the monitor: it needs SSE4\.1/);
  expect(stderr).not.toMatch(/^\s+at /m);
});
