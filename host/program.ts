/** What both programs do around their commands. */
import { createRequire } from "node:module";
import yargs, { type Argv } from "yargs";
import { InputError } from "../firmware-bridge/input-error.ts";
import { exitOnClosedPipe, reportError } from "./failure.ts";

/** Parses the process's arguments, runs the command that `addCommands` registered, and sets the exit status. */
export async function runProgram(name: string, addCommands: (parser: Argv) => Argv): Promise<void> {
  process.stdout.on("error", exitOnClosedPipe);
  process.stderr.on("error", () => {});
  const parser = yargs(process.argv.slice(2))
    .scriptName(name)
    .version(createRequire(import.meta.url)("forewarn/package.json").version)
    .detectLocale(false)
    .alias("help", "h")
    .wrap(Math.min(process.stdout.columns ?? 100, 120))
    .strict()
    .demandCommand(1, "Name a command.")
    .recommendCommands()
    .check(refuseNaN, true)
    .exitProcess(false)
    .fail((message, error) => {
      throw error && error.name !== "YError" ? error : new InputError(`${message}\nSee ${name} --help.`);
    });
  try {
    await addCommands(parser).parseAsync();
  } catch (error) {
    reportError(name, error);
  }
}

/** yargs lets a number option that is no number through, as NaN. */
function refuseNaN(options: Record<string, unknown>): true {
  const bad = Object.keys(options).find((key) => [options[key]].flat().some(Number.isNaN));
  if (bad) throw new InputError(`--${bad} takes a number`);
  return true;
}
