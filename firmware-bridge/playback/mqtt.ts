/** Plays rows to an MQTT broker: an object each, or a message a signal if the topic has `{signal}`. */
import { Failure } from "../../core/failure.ts";
import { splitHeading } from "../../core/names.ts";
import { clientOptions, connectBroker } from "../mqtt/broker.ts";
import { Topics } from "../mqtt/topics.ts";
import type { Broker } from "../source/options.ts";
import { linesSpeaker } from "./lines.ts";
import type { Outlet, PlayedSignal, Speaker } from "./script.ts";

/** A record is a topic, a line break and the payload. */
export function mqttSpeaker(signals: readonly PlayedSignal[], { topic }: Broker): Speaker {
  const topics = new Topics(topic);
  const objects = linesSpeaker(signals, { json: true });
  return {
    say(row, timeMs) {
      const [object] = objects.say(row, timeMs);
      if (!topics.namesSignal) return [Buffer.from(`${topics.write(row.engine)}\n${object}`)];
      const { unit: _, ...cells } = JSON.parse(String(object));
      return Object.entries(cells).map(([heading, value]) => {
        const { name, unit } = splitHeading(heading);
        return Buffer.from(`${topics.write(row.engine, name)}\n${JSON.stringify(unit ? { value, unit } : value)}`);
      });
    },
  };
}

export async function openPublisher(broker: Broker): Promise<Outlet> {
  const client = connectBroker(broker.url, { ...clientOptions(broker), reconnectPeriod: 0 });
  const closed = new Promise<never>((_, reject) => {
    client.on("error", (error) => reject(new Failure(`${broker.url}: ${error.message || error.name}`)));
    client.on("close", () => reject(new Failure(`${broker.url}: the connection is closed`)));
  });
  await Promise.race([closed, new Promise((resolve) => client.once("connect", resolve))]);
  return {
    async write(record) {
      const at = record.indexOf("\n");
      // A fault on the wire may have spoilt the topic.
      const topic = record.toString("utf8", 0, Math.max(at, 0));
      if (!/^[^+#\p{C}]+$/u.test(topic)) return;
      await Promise.race([closed, client.publishAsync(topic, record.subarray(at + 1), { qos: 1 })]);
    },
    close: () => client.endAsync(true),
  };
}
