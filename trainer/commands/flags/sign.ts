import type { Argv } from "yargs";
import { examples, monitorFile, text } from "./shared.ts";

export const signCommand = {
  command: "sign <monitor>",
  describe: "Sign a monitor, for gateways that have the public key",
  builder: (parser: Argv) =>
    parser
      .positional("monitor", monitorFile)
      .option("key", { ...text, demandOption: true, describe: "The private key" })
      .example(examples({ "Write engine.fwm.sig": "sign engine.fwm --key plant.key" })),
};
