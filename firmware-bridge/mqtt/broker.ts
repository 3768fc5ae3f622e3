/** Connecting to an MQTT broker, to read from it or to publish. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createSecureContext } from "node:tls";
import type { IClientOptions, MqttClient } from "mqtt";
import { InputError } from "../../core/input-error.ts";
import type { Broker } from "../source/options.ts";

/** Reads and checks the credentials, and connects to nothing. */
export function clientOptions(broker: Broker): IClientOptions {
  const { url, version = "5", clientId, username } = broker;
  if (!/^(mqtts?|wss?):\/\/[^@]+$/.test(url) || !URL.canParse(url)) {
    throw new InputError("the broker's URL must be like mqtts://broker:8883, with no credentials in it");
  }
  const read = (path: string | undefined) => (path === undefined ? undefined : readFileSync(path));
  const tls = { ca: read(broker.caFile), cert: read(broker.certFile), key: read(broker.keyFile) };
  if (tls.ca && !/^(mqtts|wss):/.test(url)) throw new InputError("a certificate needs a URL of mqtts:// or wss://");
  if (tls.ca && !tls.ca.includes("BEGIN CERTIFICATE")) throw new InputError("mqtt.caFile: is not a PEM certificate");
  try {
    if (tls.cert) createSecureContext(tls);
  } catch (error) {
    throw new InputError(`mqtt.certFile and mqtt.keyFile: are not a PEM pair (${(error as Error).message})`);
  }
  const password =
    read(broker.passwordFile)
      ?.toString()
      .replace(/\r?\n$/, "") ?? broker.password;
  return {
    ...tls,
    ...(clientId === undefined ? {} : { clientId }),
    protocolVersion: version === "5" ? 5 : 4,
    username,
    // With DEBUG set, the library prints its options and the strings that it sends, but not the bytes.
    password: password === undefined ? undefined : Buffer.from(password),
    log: () => {},
    // Otherwise it keeps 65,536 small buffers.
    writeCache: false,
  };
}

/** The library is loaded on first use, by `require`, which takes less memory than `import`. */
export function connectBroker(url: string, options: IClientOptions): MqttClient {
  const { connect }: typeof import("mqtt") = createRequire(import.meta.url)("mqtt");
  return connect(url, options);
}
