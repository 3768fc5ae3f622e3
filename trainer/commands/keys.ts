/** `keygen` and `sign`. */
import { generateKeyPairSync, sign } from "node:crypto";
import { existsSync } from "node:fs";
import { InputError } from "../../core/input-error.ts";
import { writeWhole } from "../../core/whole-file.ts";
import { readKey } from "../../host/runtime/signature.ts";
import { admission, readMonitorFile, signaturePath } from "../../host/store/monitor-file.ts";

export function runKeygen({ out }: { out: string }): void {
  const [privateFile, publicFile] = [`${out}.key`, `${out}.pub`];
  const file = [privateFile, publicFile].find((path) => existsSync(path));
  if (file) throw new InputError("this key is there already, and gateways may depend on it", { file });
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  writeWhole(privateFile, privateKey.export({ type: "pkcs8", format: "pem" }), 0o600);
  writeWhole(publicFile, publicKey.export({ type: "spki", format: "pem" }));
  console.error(`Wrote ${privateFile}, which signs and stays secret, and ${publicFile}, which goes on the gateways.`);
}

export async function runSign({ monitor, key }: { monitor: string; key: string }): Promise<void> {
  const admit = await admission(undefined);
  const { bytes } = admit(readMonitorFile(monitor));
  writeWhole(signaturePath(monitor), sign(null, bytes, readKey(key, "private")));
  console.error(`Wrote ${signaturePath(monitor)}. Keep it beside the monitor.`);
}
