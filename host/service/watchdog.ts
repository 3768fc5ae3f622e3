/**
 * Tells systemd that the host is up, and that its event loop still turns. Node has no datagram Unix sockets, so a child
 * does. Before v246, systemd drops a message whose sender has already exited, so every beat says both things.
 */
import { execFile } from "node:child_process";
import { log } from "../health/log.ts";

const BEATS_PER_TIMEOUT = 6;
const FIRST_PAUSE_MS = 250;
const MAX_PAUSE_MS = 60_000;

export function startWatchdog(): void {
  const longestPauseMs = Number(process.env.WATCHDOG_USEC) / 1000 / BEATS_PER_TIMEOUT || MAX_PAUSE_MS;
  let complained = false;
  const beat = (pauseMs: number) => {
    execFile("systemd-notify", ["READY=1", "WATCHDOG=1"], { timeout: 10_000 }, (error) => {
      if (error && !complained) log(`systemd cannot be notified: ${error.message}`);
      complained ||= error !== null;
    });
    setTimeout(beat, pauseMs, Math.min(2 * pauseMs, longestPauseMs)).unref();
  };
  beat(Math.min(FIRST_PAUSE_MS, longestPauseMs));
}
