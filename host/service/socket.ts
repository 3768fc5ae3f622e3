/**
 * The control socket: one line of JSON each way on each connection. It is also the state folder's lock.
 * A host first listens on a socket of its own there, and only then looks for another that answers. Of two that start
 * together at least one sees the other, and one that was killed leaves nothing that could keep the next out.
 */
import { once } from "node:events";
import { closeSync, mkdirSync, openSync, readdirSync, rmSync, statSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { describeMistake, Failure } from "../../core/failure.ts";
import { InputError } from "../../core/input-error.ts";

const SOCKET_NAME = /^host-\w+\.sock$/;
const MAX_REQUEST_BYTES = 128 << 20;
const MAX_CONNECTIONS = 16;
const IDLE_MS = 10 * 60_000;

type Reply = { readonly result: unknown } | { readonly error: string; readonly mistake: boolean };

/** A socket's address holds about 100 bytes, so on Linux the folder is reached through a descriptor. */
function shortPath(folder: string, descriptor: number): string {
  return process.platform === "linux" ? `/proc/self/fd/${descriptor}` : folder;
}

function socketsIn(folder: string): string[] {
  return readdirSync(folder).filter((name) => SOCKET_NAME.test(name));
}

/** Undefined if nobody listens there. */
async function dial(path: string): Promise<Socket | undefined> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
    return socket;
  } catch (error) {
    if (["ECONNREFUSED", "ENOENT", "ECONNRESET"].includes((error as NodeJS.ErrnoException).code ?? ""))
      return undefined;
    throw error;
  }
}

/** Makes the folder if need be, locks it, and answers requests until the function that it returns is called. */
export async function serve<Request>(folder: string, answer: (request: Request) => unknown): Promise<() => void> {
  if (statSync(folder, { throwIfNoEntry: false })?.isFile()) throw new InputError("is not a folder", { file: folder });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const reach = shortPath(folder, openSync(folder, "r"));
  const own = `host-${process.pid}_${Math.random().toString(36).slice(2, 8)}.sock`;
  const server = createServer({ allowHalfOpen: true }, (socket) => void converse(socket, answer));
  server.maxConnections = MAX_CONNECTIONS;
  // Changing the mode afterwards would leave a moment in which anyone could connect.
  const umask = process.umask(0o177);
  server.listen(join(reach, own));
  process.umask(umask);
  await once(server, "listening").catch(({ code }) => {
    throw new InputError(`the control socket cannot be made in this folder (${code})`, { file: folder });
  });
  for (const name of socketsIn(folder).filter((name) => name !== own)) {
    const other = await dial(join(reach, name));
    if (other) {
      other.destroy();
      server.close();
      throw new InputError("another host is using this state folder", { file: folder });
    }
    rmSync(join(folder, name), { force: true });
  }
  return () => server.close();
}

async function converse<Request>(socket: Socket, answer: (request: Request) => unknown): Promise<void> {
  socket.on("error", () => {}).setTimeout(IDLE_MS, () => socket.destroy());
  let reply: Reply;
  try {
    reply = { result: await answer(JSON.parse(await readAll(socket, MAX_REQUEST_BYTES))) };
  } catch (error) {
    const mistake = describeMistake(error);
    reply = { error: mistake ?? (error as Error).message, mistake: mistake !== undefined };
  }
  socket.end(`${JSON.stringify(reply)}\n`);
}

async function readAll(socket: Socket, maxBytes = Number.POSITIVE_INFINITY): Promise<string> {
  const chunks: Buffer[] = [];
  for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
    if (socket.bytesRead > maxBytes) throw new InputError(`a request has at most ${maxBytes >> 20} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** What the host that holds the folder answers; undefined if none does. */
export async function ask(folder: string, request: object): Promise<{ result: unknown } | undefined> {
  for (const name of socketsIn(folder)) {
    const descriptor = openSync(folder, "r");
    const socket = await dial(join(shortPath(folder, descriptor), name)).finally(() => closeSync(descriptor));
    if (!socket) continue;
    socket.setTimeout(IDLE_MS, () => socket.destroy()).end(`${JSON.stringify(request)}\n`);
    const text = await readAll(socket).catch(() => "");
    if (!text.endsWith("\n")) throw new Failure("the host did not answer. Use status to see whether it acted");
    const reply: Reply = JSON.parse(text);
    if ("error" in reply) throw reply.mistake ? new InputError(reply.error) : new Failure(reply.error);
    return reply;
  }
  return undefined;
}
