import { existsSync } from "node:fs";
import { InputError } from "../../core/input-error.ts";
import { writeWhole } from "../../core/whole-file.ts";
import { command, examples, text } from "./flags.ts";

export const keygenCommand = command({
  command: "keygen",
  describe: "Make a pair of keys for signing monitors",
  builder: (parser) =>
    parser
      .option("out", { ...text, default: "forewarn", describe: "Writes OUT.key and OUT.pub" })
      .example(examples({ "Write plant.key and plant.pub": "keygen --out plant" })),
  async handler({ out }) {
    const { generateKeyPairSync } = await import("node:crypto");
    const [privateFile, publicFile] = [`${out}.key`, `${out}.pub`];
    const file = [privateFile, publicFile].find((path) => existsSync(path));
    if (file) throw new InputError("this key is there already, and gateways may depend on it", { file });
    const { privateKey, publicKey } = generateKeyPairSync("ed25519");
    writeWhole(privateFile, privateKey.export({ type: "pkcs8", format: "pem" }), 0o600);
    writeWhole(publicFile, publicKey.export({ type: "spki", format: "pem" }));
    console.error(`Wrote ${privateFile}, which signs and stays secret, and ${publicFile}, which goes on the gateways.`);
  },
});
