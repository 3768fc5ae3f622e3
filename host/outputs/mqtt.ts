/** Events to an MQTT broker at QoS 1, straight from the journal. TOPIC/status is a retained "online" or "offline". */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { hostname } from "node:os";
import { createSecureContext } from "node:tls";
import type { IClientOptions, MqttClient } from "mqtt";
import { InputError } from "../../core/input-error.ts";
import type { MqttSettings } from "../config/config.ts";
import { log } from "../service/faults.ts";
import type { Outbox } from "../service/outbox.ts";
import type { Cursor } from "../store/cursor.ts";
import type { Entry } from "../store/journal.ts";
import { Output, RETRY_MS } from "./output.ts";

/** At most this many events are in the client's memory, and so at most this many can arrive twice. */
const IN_FLIGHT = 16;
const RETAINED = { qos: 1, retain: true } as const;

export interface Broker {
  readonly url: string;
  readonly topic: string;
  readonly options: IClientOptions;
}

/** Reads and checks the credentials, and connects to nothing. */
export function describeBroker(settings: MqttSettings): Broker {
  const { url, username, topic = `forewarn/${hostname().replace(/[^\w.-]/g, "_")}` } = settings;
  const read = (path: string | undefined) => (path === undefined ? undefined : readFileSync(path));
  const tls = { ca: read(settings.caFile), cert: read(settings.certFile), key: read(settings.keyFile) };
  if (tls.ca && !tls.ca.includes("BEGIN CERTIFICATE")) throw new InputError("mqtt.caFile: is not a PEM certificate");
  try {
    if (tls.cert) createSecureContext(tls);
  } catch (error) {
    throw new InputError(`mqtt.certFile and mqtt.keyFile: are not a PEM pair (${(error as Error).message})`);
  }
  const password =
    read(settings.passwordFile)
      ?.toString()
      .replace(/\r?\n$/, "") ?? settings.password;
  const options: IClientOptions = {
    ...tls,
    clientId: settings.clientId ?? topic.replaceAll("/", "-"),
    username,
    // With DEBUG set, the library prints its options and the strings that it sends, but not the bytes.
    password: password === undefined ? undefined : Buffer.from(password),
    log: () => {},
    will: { topic: `${topic}/status`, payload: Buffer.from("offline"), ...RETAINED },
    keepalive: 30,
    reconnectPeriod: RETRY_MS,
    reconnectOnConnackError: true,
    // Otherwise it keeps 65,536 small buffers.
    writeCache: false,
  };
  return { url, topic, options };
}

export class MqttOutput extends Output {
  readonly #client: MqttClient;
  readonly #topic: string;
  #lastTrouble = "";

  constructor(outbox: Outbox, cursor: Cursor, { url, topic, options }: Broker) {
    super("mqtt", outbox, cursor);
    const { connect }: typeof import("mqtt") = createRequire(import.meta.url)("mqtt");
    this.#topic = topic;
    this.#client = connect(url, options)
      .on("connect", () => {
        this.#lastTrouble = "";
        log("connected to the MQTT broker");
        this.#client.publish(`${topic}/status`, "online", RETAINED);
      })
      .on("error", (error) => this.#tell(error.message || String((error as NodeJS.ErrnoException).code)))
      .on("offline", () => this.#tell(this.#lastTrouble || "no connection"));
  }

  protected get open(): boolean {
    return this.#client.connected;
  }

  protected async deliver(entries: readonly Entry[]): Promise<void> {
    for (let first = 0; first < entries.length; first += IN_FLIGHT) {
      const batch = entries.slice(first, first + IN_FLIGHT);
      if (!this.open) await new Promise((resolve) => this.#client.once("connect", resolve));
      // If the link drops now, the client sends these again, in order, when it is back.
      await Promise.all(batch.map(({ json }) => this.#client.publishAsync(`${this.#topic}/events`, json, { qos: 1 })));
      this.delivered(batch);
    }
  }

  override async close(): Promise<void> {
    if (this.open) await this.#client.publishAsync(`${this.#topic}/status`, "offline", RETAINED).catch(() => {});
    await this.#client.endAsync(!this.open);
  }

  #tell(trouble: string): void {
    if (trouble !== this.#lastTrouble)
      log(`the MQTT broker cannot be reached (${trouble}). Events wait in the journal`);
    this.#lastTrouble = trouble;
  }
}
