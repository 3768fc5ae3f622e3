/** Connecting to an MQTT broker, to read from it or to publish. */
import { createRequire } from "node:module";
import { createSecureContext } from "node:tls";
import type { IClientOptions, MqttClient } from "mqtt";
import { InputError } from "../../core/input-error.ts";
import { readWhole } from "../../core/whole-file.ts";
import { type Broker, checkBroker } from "../source/options.ts";

/** Reads and checks the credentials, and connects to nothing. */
export function clientOptions(broker: Broker): IClientOptions {
  const { version = "5", clientId, username } = checkBroker(broker);
  const read = (path: string | undefined) => (path === undefined ? undefined : readWhole(path));
  const tls = { ca: read(broker.caFile), cert: read(broker.certFile), key: read(broker.keyFile) };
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
