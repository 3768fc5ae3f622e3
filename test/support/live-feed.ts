import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFailed, onTestFinished } from "vitest";
import { openFeed } from "../../firmware-bridge/index.ts";
import { recorder } from "./feeds.ts";

/** A feed that runs until the test ends, and all that it has said. */
export async function liveFeed(source, signals, columns = undefined) {
  const { heard, listener } = recorder();
  const feed = await openFeed(source, { signals, columns }, listener);
  const running = feed.run();
  onTestFinished(() => {
    feed.close();
    return running;
  });
  return { feed, ...heard };
}

/** A program that runs until the test ends. `done` gives its exit status, and `output` what it has printed. */
export function background(command, ...args) {
  const child = spawn(command, args);
  const program = { child, output: "", log: "", done: once(child, "close").then(([status]) => status) };
  child.stdout.on("data", (text) => {
    program.output += text;
  });
  child.stderr.on("data", (text) => {
    program.log += text;
  });
  onTestFailed(() => console.error(program.log));
  onTestFinished(() => {
    child.kill("SIGKILL");
    return program.done;
  });
  return program;
}

/** Debian's packages belong to the system's Python. */
export const python = (script, ...args) => background("/usr/bin/python3", "-u", "-c", script, ...args);

export { freePort } from "../../bench/free-port.ts";
