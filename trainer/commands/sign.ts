import type { CommandModule } from "yargs";
import { writeWhole } from "../../host/whole-file.ts";

export const signCommand: CommandModule<object, { monitor: string; key: string }> = {
  command: "sign <monitor>",
  describe: "Sign a monitor, for gateways that have the public key",
  builder: (parser) =>
    parser
      .positional("monitor", { type: "string", demandOption: true, describe: "The signature goes in MONITOR.sig" })
      .option("key", { type: "string", demandOption: true, requiresArg: true, describe: "The private key" })
      .example("$0 sign engine.fwm --key plant.key", ""),
  async handler({ monitor, key }) {
    const [{ sign }, { readKey }, { admission, readMonitorFile, signaturePath }] = await Promise.all([
      import("node:crypto"),
      import("../../host/signature.ts"),
      import("../../host/service/release.ts"),
    ]);
    const admit = await admission(undefined);
    const { bytes } = admit(readMonitorFile(monitor));
    writeWhole(signaturePath(monitor), sign(null, bytes, readKey(key, "private")));
    console.error(`Wrote ${signaturePath(monitor)}. Keep it beside the monitor.`);
  },
};
