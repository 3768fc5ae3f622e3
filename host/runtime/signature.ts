/** A monitor's signature is the 64 bytes of Ed25519 over its whole file, kept beside it as NAME.sig. Keys are PEM. */
import { createPrivateKey, createPublicKey, type KeyObject, verify } from "node:crypto";
import { InputError } from "../../core/input-error.ts";
import { readWhole } from "../../core/whole-file.ts";

export function readKey(file: string, kind: "public" | "private"): KeyObject {
  const pem = readWhole(file).toString();
  // Node would derive the public key from a private one, which must never be left on a gateway.
  if (pem.includes(`BEGIN ${kind.toUpperCase()} KEY`)) {
    try {
      const key = kind === "public" ? createPublicKey(pem) : createPrivateKey(pem);
      if (key.asymmetricKeyType === "ed25519") return key;
    } catch {
      // OpenSSL's reasons would tell a user less than the message below.
    }
  }
  throw new InputError(`this is not an Ed25519 ${kind} key. Make a pair with forewarn keygen`, { file });
}

export function checkSignature(bytes: Uint8Array, signature: Uint8Array | undefined, key: KeyObject): void {
  if (!signature) throw new InputError("this monitor is not signed, and a public key is configured. Use forewarn sign");
  if (!verify(null, bytes, key, signature)) {
    throw new InputError("the signature is wrong: the monitor has changed, or was signed with another key");
  }
}
