import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { scratchFolder } from "./programs.ts";

/** Waits until `check` returns something truthy. The limit only ends a test that has failed. */
export const until = (check) => vi.waitUntil(check, { timeout: 100_000, interval: 5 });

/** Two joined ptys, as a cable between a device and a gateway. It can be pulled out and plugged in again. */
export async function ptyPair({ plugged = true } = {}) {
  const folder = scratchFolder();
  const [device, gateway] = [join(folder, "device"), join(folder, "gateway")];
  let socat = null;
  const cable = {
    device,
    gateway,
    async plug() {
      socat = spawn("socat", [`pty,raw,echo=0,link=${device}`, `pty,raw,echo=0,link=${gateway}`], { stdio: "ignore" });
      await until(() => existsSync(device) && existsSync(gateway));
    },
    async unplug() {
      const leaving = socat;
      socat = null;
      if (leaving?.kill()) await new Promise((resolve) => leaving.once("exit", resolve));
    },
  };
  onTestFinished(cable.unplug);
  if (plugged) await cable.plug();
  return cable;
}
