/** A read-only web server: the status page, /status as JSON, /health and /metrics. */
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { type AddressInfo, isIP } from "node:net";
import { InputError } from "../../core/input-error.ts";
import type { HttpSettings } from "../config/config.ts";
import { log } from "../service/faults.ts";
import type { Gateway } from "../service/gateway.ts";
import { type Status, statusOf } from "../service/status.ts";

interface Reply {
  readonly code?: number;
  readonly type?: string;
  readonly body: string;
}

const MAX_CONNECTIONS = 32;
const TIMEOUT_MS = 10_000;

const PAGES: Record<string, (status: Status) => Reply | Promise<Reply>> = {
  "/": async (status) => ({ type: "text/html", body: (await import("./page.ts")).statusPage(status) }),
  "/status": (status) => ({ type: "application/json", body: JSON.stringify(status) }),
  "/health": ({ healthy, problems }) => ({ code: healthy ? 200 : 503, body: `${problems.join("\n") || "ok"}\n` }),
  "/metrics": async (status) => {
    return { type: "text/plain; version=0.0.4", body: await (await import("./metrics.ts")).metricsText(status) };
  },
};

export async function serveHttp({ port, host }: HttpSettings, gateway: Gateway): Promise<void> {
  const local = /^(127\.|::1$|localhost$)/.test(host);
  const server = createServer({ requestTimeout: TIMEOUT_MS, headersTimeout: TIMEOUT_MS }, async (request, response) => {
    const { code = 200, type = "text/plain", body } = await reply(request, gateway, local);
    response.writeHead(code, {
      "content-type": `${type}; charset=utf-8`,
      "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'",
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

function reply(
  { method, url = "", headers }: IncomingMessage,
  gateway: Gateway,
  local: boolean,
): Reply | Promise<Reply> {
  // A web site can point a name of its own at loopback, and so read it through a browser.
  const name = (headers.host ?? "localhost").replace(/:\d+$/, "").replace(/^\[(.*)\]$/, "$1");
  if (local && name !== "localhost" && !isIP(name)) return { code: 403, body: "Use localhost or an address.\n" };
  if (method !== "GET" && method !== "HEAD") return { code: 405, body: "This server is read-only.\n" };
  const [path] = url.split("?");
  return Object.hasOwn(PAGES, path) ? PAGES[path](statusOf(gateway)) : { code: 404, body: "There is no such page.\n" };
}
