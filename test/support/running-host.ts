import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { ask } from "../../host/control/socket.ts";
import { fileOf } from "./monitors.ts";
import { HOST, scratchFolder } from "./programs.ts";
import { until } from "./pty.ts";

export const eventsIn = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Events in short, as in "alarm 7@12 hot". */
export const brief = ({ event, unit, frame, rule }) =>
  [event, unit && `${unit}@${frame}`, rule].filter(Boolean).join(" ");

/** A scratch folder with a monitor of these rules and a config file, which by default reads standard input. */
export function site(rules, { sources = [{ input: "-" }], ...settings } = {}) {
  const folder = scratchFolder();
  const write = (name, content) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const monitor = write("engine.fwm", typeof rules === "string" ? fileOf(rules) : rules);
  // A slow machine must not pass for a silent engine.
  const patient = sources.map((source) => ({ silence: "1h", ...source }));
  const keys = { monitor: "engine.fwm", state: "state", sources: patient, ...settings };
  const config = write("gateway.json", JSON.stringify(keys));
  const state = join(folder, "state");
  const launch = (options) => launchHost(["--config", config], { state, ...options });
  return { folder, monitor, config, state, write, launch, start: (options) => launch(options).ready() };
}

/** A real `forewarn-host run`, which is killed when the test ends. `through` is a command to run it under. */
export function launchHost(args, { state, read = true, through = [], program = HOST, env = {} } = {}) {
  const [command, ...rest] = [...through, process.execPath, program, "run", ...args];
  const child = spawn(command, rest, { env: { ...process.env, ...env } });
  const closed = once(child, read ? "close" : "exit");
  child.stdin.on("error", () => {});
  child.stderr.on("data", (chunk) => {
    host.log += chunk;
  });
  let unfinished = "";
  const host = {
    child,
    events: [],
    log: "",
    listen: () =>
      child.stdout.setEncoding("utf8").on("data", (chunk) => {
        // A kill can cut the last line short.
        const lines = (unfinished + chunk).split("\n");
        unfinished = lines.pop();
        for (const line of lines) host.events.push(JSON.parse(line));
      }),
    /** Of engines only. */
    story: () => host.events.filter(({ unit }) => unit !== undefined).map(brief),
    send: (...lines) => child.stdin.write(`${lines.flat().join("\n")}\n`),
    ask: async (request) => (await ask(state, request))?.result,
    status: () => host.ask({ command: "status" }),
    until: (check) =>
      until(() => {
        if (child.exitCode !== null) throw new Error(`the host has exited with ${child.exitCode}: ${host.log}`);
        return check();
      }),
    /** Waits until the sources have made this many frames since the start. */
    took: (count) =>
      host.until(async () => (await host.status())?.sources.reduce((sum, { frames }) => sum + frames, 0) >= count),
    async ready() {
      await host.until(() => host.events.some(({ event }) => event === "ready"));
      return host;
    },
    /** With no signal, it ends the input. Gives the exit status. */
    async stop(signal) {
      if (signal) child.kill(signal);
      else child.stdin.end();
      return (await closed)[0];
    },
  };
  if (read) host.listen();
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await closed;
  });
  return host;
}
