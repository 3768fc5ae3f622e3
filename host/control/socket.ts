/**
 * The control socket: one line of JSON each way on each connection. It is also the state folder's lock.
 * A host first listens on a socket of its own there, and only then looks for another that answers. Of two that start
 * together at least one sees the other, and one that was killed leaves nothing that could keep the next out.
 * Where the state folder takes no socket, as it is read-only or full, a spare folder in memory stands in for it.
 */
import { once } from "node:events";
import { closeSync, existsSync, lstatSync, mkdirSync, openSync, readdirSync, rm, statSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describeMistake, Failure } from "../../core/failure.ts";
import { InputError } from "../../core/input-error.ts";
import { log } from "../health/log.ts";

const SOCKET_NAME = /^host-\w+\.sock$/;
const MAX_REQUEST_BYTES = 128 << 20;
const MAX_CONNECTIONS = 16;
const IDLE_MS = 10 * 60_000;

/** The shipped systemd unit's `RuntimeDirectory`. */
const UNIT_RUNTIME_FOLDER = "/run/forewarn";

type Reply = { readonly result: unknown } | { readonly error: string; readonly mistake: boolean };

/** A socket's address holds about 100 bytes, so on Linux the folder is reached through a descriptor. */
function shortPath(folder: string, descriptor: number): string {
  return process.platform === "linux" ? `/proc/self/fd/${descriptor}` : folder;
}

function spareFolder(root: string, folder: string): string {
  const { dev, ino } = statSync(folder);
  return join(root, `forewarn-${dev}-${ino}`);
}

/** Anyone can make a folder in /tmp, so a spare one there counts only if it is the state folder's owner's, or this user's. */
function isTrusted(spare: string, folder: string): boolean {
  const stats = lstatSync(spare, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return false;
  return dirname(spare) === UNIT_RUNTIME_FOLDER || [statSync(folder).uid, process.getuid?.()].includes(stats.uid);
}

/** The sockets of every host that has had this state folder, alive or not. */
function socketsOf(folder: string): { place: string; name: string }[] {
  const roots = new Set([process.env.RUNTIME_DIRECTORY ?? UNIT_RUNTIME_FOLDER, tmpdir()]);
  const spares = [...roots]
    .map((root) => spareFolder(root, folder))
    .filter((spare) => existsSync(spare) && isTrusted(spare, folder));
  return [folder, ...spares].flatMap((place) =>
    readdirSync(place).flatMap((name) => (SOCKET_NAME.test(name) ? [{ place, name }] : [])),
  );
}

/** Undefined if nobody listens there. */
async function dial(place: string, name: string): Promise<Socket | undefined> {
  const descriptor = openSync(place, "r");
  const socket = connect(join(shortPath(place, descriptor), name));
  try {
    await once(socket, "connect");
    return socket;
  } catch (error) {
    if (["ECONNREFUSED", "ENOENT", "ECONNRESET"].includes((error as NodeJS.ErrnoException).code ?? ""))
      return undefined;
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

async function listen(server: Server, place: string, name: string): Promise<void> {
  // Changing the mode afterwards would leave a moment in which anyone could connect.
  const umask = process.umask(0o177);
  server.listen(join(shortPath(place, openSync(place, "r")), name));
  process.umask(umask);
  await once(server, "listening");
}

async function listenInSpare(server: Server, folder: string, name: string): Promise<void> {
  const spare = spareFolder(process.env.RUNTIME_DIRECTORY ?? tmpdir(), folder);
  mkdirSync(spare, { recursive: true, mode: 0o700 });
  if (!isTrusted(spare, folder)) throw new Failure(`${spare} is another user's`);
  await listen(server, spare, name);
}

/** Makes the folder if need be, locks it, and answers requests until the function that it returns is called. */
export async function serve<Request>(folder: string, answer: (request: Request) => unknown): Promise<() => void> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const own = `host-${process.pid}_${Math.random().toString(36).slice(2, 8)}.sock`;
  const server = createServer({ allowHalfOpen: true }, (socket) => void converse(socket, answer));
  server.maxConnections = MAX_CONNECTIONS;
  await listen(server, folder, own)
    .catch(() => listenInSpare(server, folder, own))
    .catch(({ message }) => log(`there is no control socket, so commands cannot reach this host: ${message}`));
  for (const { place, name } of socketsOf(folder).filter(({ name }) => name !== own)) {
    const other = await dial(place, name);
    if (other) {
      other.destroy();
      server.close();
      throw new InputError("another host is using this state folder", { file: folder });
    }
    rm(join(place, name), () => {});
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
  for (const { place, name } of socketsOf(folder)) {
    const socket = await dial(place, name);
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
