/** Readings from an MQTT broker: a JSON object a message, or a topic for each signal. It publishes nothing. */
import type { IClientOptions } from "mqtt";
import { InputError } from "../../core/input-error.ts";
import { asReading, flatten, parseObject } from "../../table/records/records.ts";
import type { Driver, LinkWatch } from "../driver/driver.ts";
import type { Framer } from "../frames/framer.ts";
import { RecordReader } from "../lines/records.ts";
import type { Broker } from "../source/options.ts";
import type { Wanted } from "../source/source.ts";
import { clientOptions, connectBroker } from "./broker.ts";
import { Topics } from "./topics.ts";

const MAX_MESSAGE_BYTES = 65_536;
const CONNECT_MS = 5000;
/** A broker that has gone without a word is found by these pings, so a quiet one need not be left. */
const KEEP_ALIVE_S = 5;
const REOPEN_MS = 600_000;
const NEEDS_PERIOD = "signals on their own topics come at their own rates, so frames need a period, such as 1s";

export class MqttDriver implements Driver {
  readonly intervalMs: number | undefined;
  readonly reopenMs = REOPEN_MS;
  private readonly rows: RecordReader;
  private readonly topics: Topics;
  private readonly options: IClientOptions;

  constructor(
    private readonly framer: Framer,
    private readonly broker: Broker,
  ) {
    this.intervalMs = framer.source.periodMs;
    this.rows = new RecordReader(framer);
    this.topics = new Topics(broker.topic);
    if (this.topics.namesSignal && this.lacksPeriod) throw new InputError(NEEDS_PERIOD);
    // Every broker speaks 3.1.1, and it tells a subscriber all that 5 does.
    const credentials = clientOptions({ ...broker, version: broker.version ?? "3.1.1" });
    this.options = { ...credentials, keepalive: KEEP_ALIVE_S, connectTimeout: CONNECT_MS, reconnectPeriod: 0 };
  }

  plan(wanted: Wanted): void {
    this.rows.plan(wanted);
  }

  explain(): string | undefined {
    const { retained, "no-period": noPeriod } = this.framer.dropped;
    if (noPeriod) return NEEDS_PERIOD;
    const onlyRetained = retained ? "a retained message may be of any age, and is not a reading" : undefined;
    return this.rows.problem ?? onlyRetained ?? "no message holds a wanted signal";
  }

  async session(watch: LinkWatch, signal: AbortSignal): Promise<void> {
    const { url } = this.broker;
    const client = connectBroker(url, this.options);
    let stop = () => {};
    const trouble = await new Promise<string | undefined>((resolve) => {
      stop = () => resolve(undefined);
      signal.addEventListener("abort", stop);
      client.on("error", (error) => resolve(error.message || String((error as NodeJS.ErrnoException).code)));
      client.on("close", () => resolve("the connection is closed"));
      client.on("connect", () =>
        client.subscribe(this.topics.filter, (error) => {
          if (error) resolve(`the broker refuses the topic ${this.topics.filter}`);
          else watch.opened();
        }),
      );
      client.on("message", (topic, payload, { retain }) => {
        try {
          if (!signal.aborted) watch.arrived(payload, () => this.take(topic, payload, retain));
        } catch (error) {
          watch.fail(error);
        }
      });
    });
    signal.removeEventListener("abort", stop);
    client.end(true);
    if (trouble) watch.lost(`${url}: ${trouble}`);
  }

  private get lacksPeriod(): boolean {
    return this.framer.periodMs === undefined && this.framer.listener.frame !== undefined;
  }

  private take(topic: string, payload: Buffer, isRetained: boolean): void {
    const fault = isRetained ? "retained" : this.read(topic, payload);
    if (fault) this.framer.drop(fault);
  }

  /** Returns why the message is not a row, if it is not. */
  private read(topic: string, payload: Buffer): string | undefined {
    const { framer } = this;
    if (payload.length > MAX_MESSAGE_BYTES) return "too-long";
    const text = payload.toString().trim();
    const object = text.startsWith("{") ? parseObject(text) : undefined;
    if (!object && text.startsWith("{")) return "garbled";
    const isSingle = !object || asReading(object) !== undefined;
    const { unit, signal } = this.topics.read(topic, isSingle);
    // A bare wildcard may stand for a site, whose engines the messages name.
    const engineOf = (own: string) => (unit && own && own !== unit && !this.topics.namesUnit ? `${unit}/${own}` : unit);
    if (signal === undefined) return object ? this.rows.read(object, engineOf) : "garbled";
    if (!this.lacksPeriod)
      return this.rows.read(flatten({ [signal]: object ?? text.replace(/^"(.*)"$/, "$1") }), engineOf);
    framer.say(NEEDS_PERIOD);
    return "no-period";
  }
}
