import { writeWhole } from "../../core/whole-file.ts";
import { command, examples, monitorFile, text } from "./flags.ts";

export const signCommand = command({
  command: "sign <monitor>",
  describe: "Sign a monitor, for gateways that have the public key",
  builder: (parser) =>
    parser
      .positional("monitor", monitorFile)
      .option("key", { ...text, demandOption: true, describe: "The private key" })
      .example(examples({ "Write engine.fwm.sig": "sign engine.fwm --key plant.key" })),
  async handler({ monitor, key }) {
    const [{ sign }, { readKey }, { admission, readMonitorFile, signaturePath }] = await Promise.all([
      import("node:crypto"),
      import("../../host/runtime/signature.ts"),
      import("../../host/store/monitor-file.ts"),
    ]);
    const admit = await admission(undefined);
    const { bytes } = admit(readMonitorFile(monitor));
    writeWhole(signaturePath(monitor), sign(null, bytes, readKey(key, "private")));
    console.error(`Wrote ${signaturePath(monitor)}. Keep it beside the monitor.`);
  },
});
