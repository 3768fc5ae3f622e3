import { execFile, spawn } from "node:child_process";
import { promisify } from "node:util";
import { InputError } from "../../core/input-error.ts";
import type { Session } from "./link.ts";

const MAX_COMPLAINT_LENGTH = 200;
/** A child that lasts this long has opened its interface, though the bus may be quiet. */
const SETTLE_MS = 250;

const IP_TIMEOUT_MS = 10_000;

/** The CAN controllers that are up and not listen-only. Such a one acknowledges frames, though no program sends. */
async function activeControllers(): Promise<string[]> {
  const query = "-details -oneline link show up type can".split(" ");
  const { stdout } = await promisify(execFile)("ip", query, { timeout: IP_TIMEOUT_MS });
  return stdout
    .split("\n")
    .flatMap((line) => (line.includes("LISTEN-ONLY") ? [] : (line.match(/(?<=^\d+: )[^:@]+/) ?? [])));
}

/** SocketCAN, which Node cannot open itself. candump only ever receives. */
export function candumpSession(canInterface: string): Session {
  if (!/^\w[\w.-]{0,14}$/.test(canInterface))
    throw new InputError(`"${canInterface}" cannot be a CAN interface's name`);
  return async (receiver, signal) => {
    const active = await activeControllers().catch(() => {
      receiver.problem(`ip (of iproute2) does not answer, so ${canInterface} is not known to be listen-only`);
      return [];
    });
    if (signal.aborted) return;
    const name = active.find((name) => canInterface === name || canInterface === "any");
    if (name) return receiver.lost(`${name} is not listen-only. Take it down, and bring it up with listen-only on`);
    // The filters ask for every data frame, and for error frames, which are counted.
    const child = spawn("candump", ["-L", "-d", `${canInterface},0:0,#FFFFFFFF`], {
      stdio: ["ignore", "pipe", "pipe"],
    });
    const stop = () => child.kill("SIGKILL");
    let complaint = "";
    child.stderr.on("data", (text) => {
      complaint = String(text).trim().slice(0, MAX_COMPLAINT_LENGTH);
    });
    child.on("error", (error) => {
      complaint = `${error.message} (candump is part of can-utils)`;
    });
    const closed = new Promise((resolve) => child.on("close", (code, killedBy) => resolve(code ?? killedBy)));
    let opened = false;
    const open = () => {
      if (!opened) receiver.opened();
      opened = true;
    };
    const settling = setTimeout(open, SETTLE_MS);
    signal.addEventListener("abort", stop);
    try {
      for await (const chunk of child.stdout) {
        open();
        receiver.data(chunk);
      }
      const ending = await closed;
      if (!signal.aborted) receiver.lost(`candump ${canInterface}: ${complaint || `ended (${ending})`}`);
    } finally {
      clearTimeout(settling);
      signal.removeEventListener("abort", stop);
      stop();
    }
  };
}
