/** A read-only web server: the status page, /status as JSON, /health and /metrics. */
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { type AddressInfo, isIP } from "node:net";
import { printable } from "../../core/cells.ts";
import { InputError } from "../../core/input-error.ts";
import type { HttpSettings } from "../config/config.ts";
import { log, printableJson } from "../health/log.ts";
import type { Status, StatusSource } from "../health/status.ts";

interface Reply {
  readonly code?: number;
  readonly type?: string;
  /** What a browser may load and run for it. */
  readonly policy?: string;
  readonly body: string;
}

const MAX_CONNECTIONS = 32;
const TIMEOUT_MS = 10_000;

const PAGES: Record<string, (source: StatusSource) => Reply | Promise<Reply>> = {
  "/": async (source) => ({ type: "text/html", ...(await import("./page/page.ts")).statusPage(source) }),
  "/status": (source) => ({ type: "application/json", body: printableJson(source.status()) }),
  "/health": (source) => healthReply(source.status()),
  "/metrics": async (source) => {
    const { metricsText } = await import("./metrics.ts");
    return { type: "text/plain; version=0.0.4", body: await metricsText(source.status()) };
  },
};

function healthReply({ healthy, problems, sources }: Status): Reply {
  if (!healthy) return { code: 503, body: `${problems.map(printable).join("\n")}\n` };
  return { body: sources.some(({ recordsOnly }) => recordsOnly) ? "ok: only recording, with no monitor\n" : "ok\n" };
}

export async function serveHttp({ port, host }: HttpSettings, source: StatusSource): Promise<void> {
  const local = /^(127\.|::1$|localhost$)/.test(host);
  const server = createServer({ requestTimeout: TIMEOUT_MS, headersTimeout: TIMEOUT_MS }, async (request, response) => {
    const answer = await reply(request, source, local).catch(failed);
    const { code = 200, type = "text/plain", policy = "default-src 'none'", body } = answer;
    response.writeHead(code, {
      "content-type": `${type}; charset=utf-8`,
      "content-security-policy": policy,
      "x-content-type-options": "nosniff",
      "cache-control": "no-store",
    });
    response.end(body);
  });
  server.maxConnections = MAX_CONNECTIONS;
  server.setTimeout(TIMEOUT_MS).listen(port, host);
  await once(server, "listening").catch(({ code }) => {
    throw new InputError(`http: cannot listen on ${host} port ${port} (${code})`);
  });
  server.on("error", (error) => log(`http: ${error.message}`));
  log(`status page at http://${isIP(host) === 6 ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/`);
}

/** A page that cannot be made, as when its code cannot be read from the disk, must not stop the monitoring. */
function failed({ message }: Error): Reply {
  log(`http: ${message}`);
  return { code: 500, body: "This page cannot be made. The host's log says why.\n" };
}

async function reply(
  { method, url = "", headers }: IncomingMessage,
  source: StatusSource,
  local: boolean,
): Promise<Reply> {
  // A web site can point a name of its own at loopback, and so read it through a browser.
  const name = (headers.host ?? "localhost").replace(/:\d+$/, "").replace(/^\[(.*)\]$/, "$1");
  if (local && name !== "localhost" && !isIP(name)) return { code: 403, body: "Use localhost or an address.\n" };
  if (method !== "GET" && method !== "HEAD") return { code: 405, body: "This server is read-only.\n" };
  const [path] = url.split("?");
  return Object.hasOwn(PAGES, path) ? PAGES[path](source) : { code: 404, body: "There is no such page.\n" };
}
