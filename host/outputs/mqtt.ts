/** Events to an MQTT broker at QoS 1, straight from the journal. TOPIC/status is a retained "online" or "offline". */
import { hostname } from "node:os";
import type { IClientPublishOptions, MqttClient } from "mqtt";
import { clientOptions, connectBroker } from "../../firmware-bridge/mqtt/broker.ts";
import type { Broker } from "../../firmware-bridge/source/options.ts";
import type { Faults } from "../health/faults.ts";
import { log } from "../health/log.ts";
import type { Identity } from "../store/identity.ts";
import type { Entry } from "../store/journal/journal.ts";
import type { StateFolder } from "../store/state-folder.ts";
import { Output, RETRY_MS } from "./output.ts";

/** At most this many events are in the client's memory, and so at most this many can arrive twice. */
const IN_FLIGHT = 16;
/** Reason codes of MQTT 5, section 2.4. A broker of 3.1.1 answers a version that it lacks with 1. */
const RETAIN_NOT_SUPPORTED = 0x9a;
const UNSUPPORTED_VERSION = [1, 0x84];
const ONLY_OLD_VERSION = 'if it has only MQTT 3.1.1, set "version": "3.1.1" under "mqtt"';

export function topicOf({ topic }: Broker, { id, plainTopic }: Identity): string {
  return topic ?? `forewarn/${hostname().replace(/[^\w.-]/g, "_")}${plainTopic ? "" : `-${id}`}`;
}

export class MqttOutput extends Output {
  readonly #client: MqttClient;
  #topic: string;
  readonly #options: IClientPublishOptions;
  readonly #will: { topic: string; payload: Buffer; qos: 1; retain: boolean };
  /** Whether the broker or the network has said anything to this attempt to connect. */
  #answered = false;
  #refusesEvents = false;
  /** A broker may refuse by hanging up, so it is not asked again. */
  #refusesSubscription = false;

  constructor(
    private readonly folder: StateFolder,
    faults: Faults,
    private readonly broker: Broker,
  ) {
    super("mqtt", folder.outbox, folder.mqttCursor, faults);
    const { identity } = folder;
    this.#topic = topicOf(broker, identity);
    this.#options = { qos: 1, properties: { userProperties: { gateway: identity.id } } };
    this.#will = { topic: `${this.#topic}/status`, payload: Buffer.from("offline"), qos: 1, retain: true };
    this.#client = connectBroker(broker.url, {
      // A broker drops a client when another comes with the same id.
      clientId: `forewarn-${identity.id}`,
      ...clientOptions(broker),
      will: this.#will,
      keepalive: 30,
      reconnectPeriod: RETRY_MS,
      reconnectOnConnackError: true,
      resubscribe: false,
    })
      .on("connect", ({ properties }) => this.#connected(properties?.retainAvailable))
      .on("message", (_, status, { retain, properties }) => {
        // A retained status may be that of a gateway which has long gone.
        if (!retain) this.#heard(String(status), properties?.userProperties?.gateway);
      })
      .on("error", (error) => this.#failed(error))
      .on("disconnect", ({ reasonCode }) =>
        this.#tell(`the broker has disconnected it, with reason code ${reasonCode}`),
      )
      .on("close", () => this.#closed());
  }

  protected get open(): boolean {
    return this.#client.connected && !this.#refusesEvents;
  }

  protected async deliver(entries: readonly Entry[]): Promise<void> {
    for (let first = 0; first < entries.length; ) {
      if (!this.#client.connected) await new Promise((resolve) => this.#client.once("connect", resolve));
      const topic = `${this.#topic}/events`;
      const limit = Math.min(this.#client.serverProperties?.receiveMaximum ?? IN_FLIGHT, IN_FLIGHT);
      const batch = entries.slice(first, first + (this.#refusesEvents ? 1 : limit));
      try {
        // If the link drops now, the client sends these again, in order, when it is back.
        await Promise.all(batch.map(({ json }) => this.#client.publishAsync(topic, json, this.#options)));
      } catch (error) {
        this.#refusesEvents = true;
        const reason = `the broker refuses events on ${topic} (${(error as Error).message})`;
        this.trouble = reason;
        this.faults.begin("the MQTT topic", `${reason}. They wait in the journal`);
        throw error;
      }
      this.#refusesEvents = false;
      this.trouble = undefined;
      this.faults.end("the MQTT topic", 0);
      this.delivered(batch);
      first += batch.length;
    }
  }

  override async finish(): Promise<void> {
    await super.finish();
    const { connected } = this.#client;
    if (connected) await this.#sayStatus("offline");
    await this.#client.endAsync(!connected);
  }

  async #sayStatus(status: string): Promise<void> {
    const { topic, retain } = this.#will;
    await this.#client.publishAsync(topic, status, { ...this.#options, retain }).catch(({ message }) => {
      log(`the MQTT broker refuses ${topic} (${message})`);
    });
  }

  #connected(retainAvailable = true): void {
    this.#answered = true;
    this.#will.retain &&= retainAvailable;
    if (!this.#refusesEvents) this.trouble = undefined;
    log("connected to the MQTT broker");
    if (!this.#will.retain) log(`the MQTT broker refuses retained messages, so ${this.#will.topic} is not retained`);
    // Only MQTT 5 says whose a status is.
    if (this.#mayShareTopic && this.broker.version !== "3.1.1" && !this.#refusesSubscription) {
      this.#client.subscribe(this.#will.topic, (error) => {
        this.#refusesSubscription = Boolean(error);
      });
    }
    void this.#sayStatus("online");
  }

  get #mayShareTopic(): boolean {
    return this.broker.topic === undefined && this.folder.identity.plainTopic;
  }

  /** Subscribers would drop one gateway's events as repeats of another's, so of two on a topic the greater id leaves. */
  #heard(status: string, gateway: string | string[] | undefined): void {
    const { folder } = this;
    if (!this.#mayShareTopic || gateway === folder.identity.id || this.#client.disconnecting) return;
    if (status === "online" && gateway === undefined) return;
    if (status !== "online" || String(gateway) > folder.identity.id) return void this.#sayStatus("online");
    const shared = this.#topic;
    folder.keepIdentity({ ...folder.identity, plainTopic: false });
    this.#topic = topicOf(this.broker, folder.identity);
    this.#will.topic = `${this.#topic}/status`;
    const reason = `another gateway has the MQTT topic ${shared}, so this one has moved to ${this.#topic}`;
    this.faults.loss(reason);
    // It has no id, as those on that topic are now the other gateway's.
    const notice = JSON.stringify({ event: "fault", reason, time: new Date().toISOString() });
    // The will changes only with the connection.
    this.#client.publish(`${shared}/events`, notice, this.#options, () => this.#client.stream.destroy());
  }

  #failed({ message, code }: Error & { code?: number | string }): void {
    // A broker that hangs up on the first packet resets the connection, or just closes it.
    if (code === "ECONNRESET") return;
    this.#answered = true;
    if (code === RETAIN_NOT_SUPPORTED) this.#will.retain = false;
    else
      this.#tell(
        UNSUPPORTED_VERSION.includes(Number(code)) ? `${message}; ${ONLY_OLD_VERSION}` : message || String(code),
      );
  }

  #closed(): void {
    if (this.#client.disconnecting) return;
    if (this.#answered) this.#tell(this.trouble ?? "no connection");
    else if (this.broker.version !== "3.1.1") this.#tell(`it hangs up without an answer; ${ONLY_OLD_VERSION}`);
    else {
      // MQTT 3.1.1 has no code for refusing a retained will, so every other attempt is made without one.
      this.#will.retain = !this.#will.retain;
      this.#tell("it hangs up without an answer");
    }
    this.#answered = false;
  }

  #tell(trouble: string): void {
    if (trouble !== this.trouble) log(`the MQTT broker cannot be reached (${trouble}). Events wait in the journal`);
    this.trouble = trouble;
  }
}
