import type { Protocol } from "../driver/driver.ts";
import { type Broker, type Options, ROW_OPTIONS, type Settings } from "../source/options.ts";
import type { Source } from "../source/source.ts";

const { checksum: _, columns: __, ...CELL_OPTIONS } = ROW_OPTIONS;

const options = {
  mqtt: { type: "broker", link: true, describe: "URL of an MQTT broker to read from" },
  ...CELL_OPTIONS,
} as const satisfies Options;

export const mqtt = {
  options,
  usualOn: ["mqtt"],
  async load(framer) {
    const source: Source & Settings<typeof options> = framer.source;
    return new (await import("./driver.ts")).MqttDriver(framer, source.mqtt as Broker);
  },
} satisfies Protocol;
