import type { CommandModule } from "yargs";
import { printableJson } from "../health/log.ts";
import type { Status } from "../health/status.ts";
import { askHost } from "./client.ts";
import { type HostArguments, hostOptions } from "./options.ts";
import { statusText } from "./status-text.ts";

export const statusCommand: CommandModule<object, HostArguments & { json?: boolean }> = {
  command: "status",
  describe: "Show each engine's remaining life, alarms and signals",
  builder: (parser) =>
    parser
      .options({ ...hostOptions, json: { type: "boolean", describe: "Print it all as JSON" } })
      .example("$0 status --state state", ""),
  async handler(argv) {
    const status = (await askHost(argv, { command: "status" })) as Status;
    console.log(argv.json ? printableJson(status) : statusText(status));
  },
};
