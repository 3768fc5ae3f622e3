/** Readings from an MQTT broker: a JSON object a message, or a topic for each signal. It publishes nothing. */
import type { IClientOptions } from "mqtt";
import { formatHeading } from "../../core/names.ts";
import { isUnit } from "../../core/units.ts";
import type { Driver, LinkWatch } from "../driver/driver.ts";
import type { Framer } from "../frames/framer.ts";
import { LinesDecoder } from "../lines/decoder.ts";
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

/** One signal's value: bare, or as {"value": 4.1, "unit": "bar"}. Undefined for an object of several. */
function singleValue(text: string): { value: unknown; unit?: string } | undefined {
  if (!text.startsWith("{")) return { value: text.replace(/^"(.*)"$/, "$1") };
  if (!text.includes('"value"')) return undefined;
  try {
    const { value, unit, quality } = JSON.parse(text);
    const isBad = quality === false || /^(bad|uncertain|invalid)/i.test(quality);
    if (value === undefined) return undefined;
    return { value: isBad ? null : value, unit: typeof unit === "string" && isUnit(unit) ? unit : undefined };
  } catch {
    return undefined;
  }
}

export class MqttDriver implements Driver {
  readonly intervalMs: number | undefined;
  readonly reopenMs = REOPEN_MS;
  private readonly rows: LinesDecoder;
  private readonly topics: Topics;
  private readonly options: IClientOptions;

  constructor(
    private readonly framer: Framer,
    private readonly broker: Broker,
  ) {
    this.intervalMs = framer.source.periodMs;
    this.rows = new LinesDecoder(framer);
    this.topics = new Topics(broker.topic);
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
    return retained ? "a retained message may be of any age, and is not a reading" : "no message holds a wanted signal";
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
          if (!signal.aborted) watch.arrived(payload, () => this.read(topic, payload, retain));
        } catch (error) {
          watch.fail(error);
        }
      });
    });
    signal.removeEventListener("abort", stop);
    client.end(true);
    if (trouble) watch.lost(`${url}: ${trouble}`);
  }

  private read(topic: string, payload: Buffer, isRetained: boolean): void {
    const { framer, topics } = this;
    const unfit = isRetained ? "retained" : payload.length > MAX_MESSAGE_BYTES && "too-long";
    if (unfit) return void framer.drop(unfit);
    const text = payload.toString().trim();
    const single = singleValue(text);
    const { unit, signal } = topics.read(topic, single !== undefined);
    if (signal === undefined) this.row(text, unit);
    else if (framer.periodMs === undefined && framer.listener.frame) {
      framer.say(NEEDS_PERIOD);
      framer.drop("no-period");
    } else {
      const key = JSON.stringify(formatHeading({ name: signal, unit: single?.unit }));
      this.row(`{${key}:${single ? JSON.stringify(single.value) : text}}`, unit);
    }
  }

  private row(json: string, unit: string | undefined): void {
    const start = unit === undefined ? "{" : `{"unit":${JSON.stringify(unit)},`;
    this.rows.push(Buffer.from(`${start}${json.slice(1).replace(/[\r\n]/g, " ")}\n`));
  }
}
