/** What both programs do around their commands. */
import { createRequire } from "node:module";
import yargs, { type Argv } from "yargs";
import { exitOnClosedPipe, reportError } from "./failure.ts";
import { InputError } from "./input-error.ts";

/** The published types lack these methods. The second is internal, so package.json pins the version. */
type Parser = Argv & {
  usageConfiguration(settings: object): Parser;
  getInternalMethods(): { getUsageInstance(): { cacheHelpMessage(): void } };
};

/** Parses the process's arguments, runs the command that `addCommands` registered, and sets the exit status. */
export async function runProgram(name: string, addCommands: (parser: Argv) => Argv): Promise<void> {
  process.stdout.on("error", exitOnClosedPipe);
  process.stderr.on("error", () => {});
  const args = process.argv.slice(2);
  const parser = (yargs(args) as Parser)
    .usageConfiguration({ "hide-types": true })
    .scriptName(name)
    .version(createRequire(import.meta.url)("forewarn/package.json").version)
    .detectLocale(false)
    .alias("help", "h")
    .wrap(Math.min(process.stdout.columns ?? 100, 120))
    .strict()
    .demandCommand(1, "Name a command.")
    .recommendCommands()
    .check(refuseOddValues, true)
    .exitProcess(false)
    .fail((message, error) => {
      throw error && error.name !== "YError" ? error : new InputError(`${message}\nSee ${name} --help.`);
    });
  // yargs lays out the help as each command starts, in case it fails. That takes 50 ms, and is never shown here.
  (parser as Parser).getInternalMethods().getUsageInstance().cacheHelpMessage = () => {};
  try {
    addCommands(parser);
    if (args.length > 0) await parser.parseAsync();
    else {
      console.error(await parser.getHelp());
      process.exitCode = 2;
    }
  } catch (error) {
    reportError(name, error);
  }
}

/** yargs lets a number option that is no number through as NaN, and a flag that is given twice as a list. */
function refuseOddValues(values: Record<string, unknown>, declared: object): true {
  // Its types call the second argument the aliases, but it is all that the command has declared.
  const { key: names, array: lists } = declared as { key: object; array: string[] };
  for (const name of Object.keys(names)) {
    if ([values[name]].flat().some(Number.isNaN)) throw new InputError(`--${name} takes a number`);
    if (Array.isArray(values[name]) && !lists.includes(name)) throw new InputError(`--${name} can be given only once`);
  }
  return true;
}
