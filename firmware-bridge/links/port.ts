/**
 * An open serial port. serialport opens and configures it, but its stream is not used: that takes the empty read of a
 * pulled device for "try again", and so spins and leaks without ever reporting the loss.
 */
import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, readSync, statSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import type { SerialPort } from "serialport";
import { InputError } from "../../core/input-error.ts";
import type { Source } from "../source/source.ts";
import { DEFAULT_BAUD } from "./link.ts";

export type PortSettings = Pick<Source, "baud" | "parity" | "stopBits">;
type Binding = typeof SerialPort.binding;
type Handle = Awaited<ReturnType<Binding["open"]>>;

const STTY_TIMEOUT_MS = 2000;
const READ_BYTES = 16 * 1024;
const FULL_BUFFER_WAIT_MS = 2;
const NOTHING = Buffer.alloc(0);

/** Loaded on first use, without its parsers, and by `require`, which takes several megabytes less than `import`. */
function serialBinding(): Binding {
  const serialport: typeof import("serialport") = createRequire(import.meta.url)("serialport/dist/serialport.js");
  return serialport.SerialPort.binding;
}

/** The bytes that a non-blocking call moved; undefined if it would have had to wait. */
function unlessBusy(move: () => number): number | undefined {
  try {
    return move();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EAGAIN" || code === "EINTR") return undefined;
    throw error;
  }
}

const LOCKS = "/proc/locks";

/**
 * Whether another program holds the port. serialport finds that out only after it has changed the port's settings.
 * Opening it ourselves to ask would not do: until it is set up, a terminal echoes what it receives.
 */
function isLocked(path: string): boolean {
  if (!existsSync(path) || !existsSync(LOCKS)) return false;
  const { dev, ino } = statSync(path);
  const [major, minor] = [(dev >> 8) & 0xfff, (dev & 0xff) | ((dev >> 12) & 0xfff00)];
  const device = [major, minor].map((part) => part.toString(16).padStart(2, "0")).join(":");
  return new RegExp(`^\\d+: FLOCK .* ${device}:${ino} `, "m").test(readFileSync(LOCKS, "latin1"));
}

/** With HUPCL, closing drops DTR, and opening again resets an Arduino. serialport can set it, but never clears it. */
function clearHupcl(path: string): Promise<unknown> {
  const args = [process.platform === "linux" ? "-F" : "-f", path, "-hupcl"];
  return new Promise((resolve) => execFile("stty", args, { timeout: STTY_TIMEOUT_MS }, resolve));
}

export class Port {
  private readonly buffer = Buffer.allocUnsafeSlow(READ_BYTES);

  private constructor(
    private readonly handle: Handle,
    private readonly settled: Promise<unknown> | undefined,
  ) {}

  static async open(path: string, { baud = DEFAULT_BAUD, parity = "none", stopBits = 1 }: PortSettings): Promise<Port> {
    if (isLocked(path)) throw new InputError("another program is using it", { file: path });
    const opening = serialBinding().open({ path, baudRate: baud, parity, stopBits, hupcl: false });
    const handle = await opening.catch(({ message }: Error) => {
      throw new InputError(message.replace(/^Error:? |, cannot open .*/g, ""), { file: path });
    });
    return new Port(handle, "poller" in handle ? clearHupcl(path) : undefined);
  }

  /** The bytes that are already here, if any, valid until the next read. Throws once the port is lost or closed. */
  readNow(): Buffer {
    if (!("poller" in this.handle)) return NOTHING;
    const count = unlessBusy(() => readSync(this.descriptor(), this.buffer, 0, READ_BYTES, null));
    if (count === 0) throw new Error("the device hung up");
    return count === undefined ? NOTHING : this.buffer.subarray(0, count);
  }

  /** As `readNow`, once there is something to read. */
  async read(): Promise<Buffer> {
    const { handle, buffer } = this;
    // Windows has no poller, and its reads report a lost device.
    if (!("poller" in handle)) return buffer.subarray(0, (await handle.read(buffer, 0, READ_BYTES)).bytesRead);
    this.descriptor();
    const failure = await new Promise((resolve) => handle.poller.once("readable", resolve));
    const chunk = this.readNow();
    if (failure && chunk.length === 0) throw new Error("the device hung up");
    return chunk;
  }

  async write(bytes: Uint8Array): Promise<void> {
    if (!("poller" in this.handle)) return this.handle.write(Buffer.from(bytes));
    // The poller cannot wait for reading and writing at once.
    for (let sent = 0; sent < bytes.length; ) {
      const count = unlessBusy(() => writeSync(this.descriptor(), bytes, sent));
      if (count) sent += count;
      else await sleep(FULL_BUFFER_WAIT_MS);
    }
  }

  /** Discards what has not been read. */
  async setBaud(baudRate: number): Promise<void> {
    await this.settled;
    await this.handle.update({ baudRate });
  }

  /** Waits until what was written has left. */
  drain(): Promise<void> {
    return this.handle.drain();
  }

  /** Never fails: a port that is gone is as closed as it can be. */
  async close(): Promise<void> {
    await this.settled;
    if (this.handle.isOpen) await this.handle.close().catch(() => {});
  }

  private descriptor(): number {
    if (this.handle.fd === null) throw new Error("the port is closed");
    return this.handle.fd;
  }
}

/** Device nodes that are there only if something is plugged in or switched on. */
const LIKELY_PORT = /^(ttyUSB|ttyACM|ttyAMA|ttymxc|rfcomm|serial\d|cu\.)/;

/** serialport asks udevadm, which a small gateway may not have. */
export async function listPorts(): Promise<{ path: string; manufacturer?: string; serialNumber?: string }[]> {
  return serialBinding()
    .list()
    .catch(() => readdirSync("/dev").flatMap((name) => (LIKELY_PORT.test(name) ? [{ path: `/dev/${name}` }] : [])));
}
