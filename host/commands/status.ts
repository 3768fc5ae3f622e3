import type { CommandModule } from "yargs";
import { textTable } from "../../core/text-table.ts";
import { headline, statusTables } from "../outputs/tables.ts";
import { printable } from "../service/faults.ts";
import type { Status } from "../service/status.ts";
import { askHost } from "./client.ts";
import { type HostArguments, hostOptions } from "./options.ts";

export const statusCommand: CommandModule<object, HostArguments & { json?: boolean }> = {
  command: "status",
  describe: "Show each engine's remaining life, alarms and signals",
  builder: (parser) =>
    parser
      .options({ ...hostOptions, json: { type: "boolean", describe: "Print it all as JSON" } })
      .example("$0 status --state state", ""),
  async handler(argv) {
    const status = (await askHost(argv, { command: "status" })) as Status;
    console.log(argv.json ? JSON.stringify(status) : describe(status));
  },
};

function describe(status: Status): string {
  const tables = statusTables(status).map(({ header, rows }) =>
    textTable([header, ...rows.map(({ cells }) => cells.map(printable))]),
  );
  return [printable(headline(status)), ...tables].join("\n\n");
}
