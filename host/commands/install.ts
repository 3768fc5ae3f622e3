import type { CommandModule } from "yargs";
import { tellHost } from "./client.ts";
import { type HostArguments, hostOptions } from "./options.ts";
import { text } from "./source-options.ts";

type OfSource = HostArguments & { source?: string };

const options = {
  ...hostOptions,
  source: { ...text, describe: "One source; needed where they run different monitors" },
} as const;

export const installCommand: CommandModule<object, OfSource & { monitor: string }> = {
  command: "install <monitor>",
  describe: "Swap a new monitor in, losing no frame and no history",
  builder: (parser) =>
    parser
      .options(options)
      .positional("monitor", { type: "string", demandOption: true, describe: "Its signature is read from MONITOR.sig" })
      .example("$0 install new.fwm --state state", ""),
  async handler({ monitor, source, ...host }) {
    const { readMonitorFile } = await import("../store/monitor-file.ts");
    const { file, bytes, signature } = readMonitorFile(monitor);
    const base64 = (data: Uint8Array) => Buffer.from(data).toString("base64");
    await tellHost(host, {
      command: "install",
      source,
      file,
      bytes: base64(bytes),
      signature: signature && base64(signature),
    });
  },
};

export const rollbackCommand: CommandModule<object, OfSource> = {
  command: "rollback",
  describe: "Go back to the monitor before the last install",
  builder: (parser) => parser.options(options).example("$0 rollback --state state", ""),
  handler: ({ source, ...host }) => tellHost(host, { command: "rollback", source }),
};
