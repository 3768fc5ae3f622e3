/** The real processes that the gateway's benchmark measures. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface, type Interface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { ROOT } from "../support/shared.ts";

export class NodeProcess {
  readonly child: ChildProcessWithoutNullStreams;
  /** Its standard error so far. */
  log = "";
  readonly #lines: Interface;

  constructor(args: readonly string[]) {
    this.child = spawn(process.execPath, args);
    this.child.stderr.pipe(process.stderr);
    this.child.stderr.on("data", (text) => {
      this.log += text;
    });
    this.#lines = createInterface(this.child.stdout);
  }

  /** Resolves at the next line that holds `text`. */
  printed(text: string): Promise<void> {
    return new Promise((resolve, reject) => {
      const ended = () => reject(new Error(`the process ended without printing ${text}`));
      const listener = (line: string) => {
        if (!line.includes(text)) return;
        this.#lines.off("line", listener).off("close", ended);
        resolve();
      };
      this.#lines.on("line", listener).on("close", ended);
    });
  }

  get residentMegabytes(): number {
    return Number(/VmRSS:\s*(\d+)/.exec(this.#proc("status"))?.[1]) / 1024;
  }

  /** Of all its threads, counted in Linux's ticks of 10 ms. */
  get cpuSeconds(): number {
    const [user, system] = this.#proc("stat").split(") ")[1].split(" ").slice(11);
    return (Number(user) + Number(system)) / 100;
  }

  async stop(): Promise<void> {
    if (this.child.kill()) await once(this.child, "exit");
  }

  #proc(file: string): string {
    return readFileSync(`/proc/${this.child.pid}/${file}`, "utf8");
  }
}

export async function startBareNode(): Promise<NodeProcess> {
  const node = new NodeProcess(["-e", "process.stdout.write('ready\\n'); setInterval(() => {}, 1e6)"]);
  await node.printed("ready");
  return node;
}

export async function startHost(args: readonly string[]): Promise<NodeProcess> {
  const host = new NodeProcess([join(ROOT, "dist/host/main.js"), "run", ...args]);
  await host.printed('"ready"');
  return host;
}

export interface Cable {
  readonly device: string;
  readonly port: string;
  cut(): void;
}

/** Two ptys, joined by socat. */
export async function layCable(folder: string): Promise<Cable> {
  const [device, port] = [join(folder, "device"), join(folder, "port")];
  const socat = spawn("socat", [`pty,raw,echo=0,link=${device}`, `pty,raw,echo=0,link=${port}`], { stdio: "ignore" });
  while (socat.exitCode === null && !(existsSync(device) && existsSync(port))) await sleep(5);
  return { device, port, cut: () => socat.kill() };
}
