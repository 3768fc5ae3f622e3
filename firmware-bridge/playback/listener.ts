/** A TCP port that a host connects to, played on as a serial port is. A host that comes again is taken up. */
import { once } from "node:events";
import { createServer, type Server, type Socket } from "node:net";
import { PassThrough } from "node:stream";
import { InputError } from "../../core/input-error.ts";
import { parseAddress } from "../links/tcp.ts";
import type { Outlet } from "./script.ts";

const NOTHING = Buffer.alloc(0);

export class Listener implements Outlet {
  private readonly received = new PassThrough();
  private socket: Socket | undefined;

  private constructor(private readonly server: Server) {
    server.on("connection", (socket) => {
      this.socket?.destroy();
      this.socket = socket.setNoDelay().on("error", () => {});
      socket.pipe(this.received, { end: false });
    });
  }

  static async open(address: string): Promise<Listener> {
    const server = createServer().listen(parseAddress(address));
    const listener = new Listener(server);
    await once(server, "listening").catch((error: Error) => {
      throw new InputError(`cannot listen on ${address}: ${error.message}`);
    });
    return listener;
  }

  async ready(): Promise<Socket> {
    while (!this.socket?.writable) await once(this.server, "connection");
    return this.socket;
  }

  readNow(): Buffer {
    return this.received.read() ?? NOTHING;
  }

  async read(): Promise<Buffer> {
    if (this.received.readableLength === 0) await once(this.received, "readable");
    return this.readNow();
  }

  async write(bytes: Uint8Array): Promise<void> {
    const socket = await this.ready();
    await new Promise((resolve) => socket.write(bytes, resolve));
  }

  async close(): Promise<void> {
    this.socket?.destroySoon();
    this.server.close();
  }
}
