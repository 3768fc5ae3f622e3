import { runProgram } from "../../core/program.ts";
import { checkCommand } from "./check.ts";
import { decodeCommand } from "./decode.ts";
import { installCommand, rollbackCommand } from "./install.ts";
import {
  ackCommand,
  failureCommand,
  repairedCommand,
  retireCommand,
  shelveCommand,
  unshelveCommand,
} from "./operate.ts";
import { probeCommand } from "./probe.ts";
import { eventsCommand, exportCommand } from "./records.ts";
import { runCommand } from "./run.ts";
import { statusCommand } from "./status.ts";

export function runCommandLine(): Promise<void> {
  return runProgram("forewarn-host", (parser) =>
    parser
      .usage("$0 COMMAND\n\nRuns a compiled monitor on a gateway, and warns that an engine will fail.")
      .command(runCommand)
      .command(checkCommand)
      .command(statusCommand)
      .command(ackCommand)
      .command(shelveCommand)
      .command(unshelveCommand)
      .command(failureCommand)
      .command(repairedCommand)
      .command(retireCommand)
      .command(installCommand)
      .command(rollbackCommand)
      .command(exportCommand)
      .command(eventsCommand)
      .command(decodeCommand)
      .command(probeCommand),
  );
}
