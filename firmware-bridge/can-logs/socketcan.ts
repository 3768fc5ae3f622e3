import { execFile, spawn } from "node:child_process";
import { promisify } from "node:util";
import { InputError } from "../../core/input-error.ts";
import type { Session } from "../links/link.ts";

const MAX_COMPLAINT_LENGTH = 200;
/** A child that lasts this long has opened its interface, though the bus may be quiet. */
const SETTLE_MS = 250;

const IP_TIMEOUT_MS = 10_000;

/** Why the interface must not be used, if so. Unless it is listen-only it acknowledges frames, though no program sends. */
async function objection(canInterface: string): Promise<string | undefined> {
  const query = "-details -oneline link show up type can".split(" ");
  const answer = await promisify(execFile)("ip", query, { timeout: IP_TIMEOUT_MS }).catch(() => undefined);
  if (!answer) return `${canInterface} is not known to be listen-only, as ip does not answer. Install iproute2`;
  const active = answer.stdout
    .split("\n")
    .flatMap((line) => (line.includes("LISTEN-ONLY") ? [] : (line.match(/(?<=^\d+: )[^:@]+/) ?? [])))
    .find((name) => canInterface === name || canInterface === "any");
  return active && `${active} is not listen-only. Take it down, and bring it up with listen-only on`;
}

/** SocketCAN, which Node cannot open itself. candump only ever receives. */
export function socketCanSession(canInterface: string, allowBusAck = false): Session {
  if (!/^\w[\w.-]{0,14}$/.test(canInterface))
    throw new InputError(`"${canInterface}" cannot be a CAN interface's name`);
  return async (receiver, signal) => {
    const reason = allowBusAck ? undefined : await objection(canInterface);
    if (signal.aborted) return;
    if (reason) return receiver.lost(`${reason}; or, if it may acknowledge frames, give --allow-bus-ack`);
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
