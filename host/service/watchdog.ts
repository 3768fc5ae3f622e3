/** Tells systemd that the host is up, and then that its event loop still turns. Node has no datagram Unix sockets. */
import { execFile } from "node:child_process";
import { log } from "./faults.ts";

const BEATS_PER_TIMEOUT = 3;

export function startWatchdog(): void {
  let complained = false;
  const notify = (message: string) =>
    execFile("systemd-notify", [message], { timeout: 10_000 }, (error) => {
      if (error && !complained) log(`systemd cannot be notified: ${error.message}`);
      complained ||= error !== null;
    });
  notify("READY=1");
  const timeoutMs = Number(process.env.WATCHDOG_USEC) / 1000;
  if (timeoutMs > 0) setInterval(() => notify("WATCHDOG=1"), timeoutMs / BEATS_PER_TIMEOUT).unref();
}
