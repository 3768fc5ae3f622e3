/** What both programs do around their commands. */
import { createRequire } from "node:module";
import yargs, { type Argv } from "yargs";
import { exitOnClosedPipe, reportError } from "./failure.ts";
import { InputError } from "./input-error.ts";

/** The published types lack this documented method. */
type Parser = Argv & { usageConfiguration(settings: object): Parser };

/** The second argument of a check. Its types call it the aliases, but it is all that the command has declared. */
interface Declared {
  readonly key: object;
  readonly array: readonly string[];
}

/** Parses the process's arguments, runs the command that `addCommands` registered, and sets the exit status. */
export async function runProgram(name: string, addCommands: (parser: Argv) => Argv): Promise<void> {
  process.stdout.on("error", exitOnClosedPipe);
  process.stderr.on("error", () => {});
  const args = process.argv.slice(2);
  const parser: Argv = (yargs(args) as Parser)
    .usageConfiguration({ "hide-types": true })
    .scriptName(name)
    .version(createRequire(import.meta.url)("forewarn/package.json").version)
    .detectLocale(false)
    .alias("help", "h")
    .wrap(Math.min(process.stdout.columns ?? 100, 120))
    .strict()
    .demandCommand(1, "Name a command.")
    .recommendCommands()
    .check((values, aliases) => {
      const declared = aliases as unknown as Declared;
      refuseOddValues(values, declared);
      // yargs lays out the help as each command starts, in case it fails. It is never shown then, so keep it short.
      for (const flag of Object.keys(declared.key)) parser.hide(flag);
      return true;
    }, true)
    .exitProcess(false)
    .fail((message, error) => {
      throw error && error.name !== "YError" ? error : new InputError(`${message}\nSee ${name} --help.`);
    });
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
function refuseOddValues(values: Record<string, unknown>, { key: names, array: lists }: Declared): void {
  for (const name of Object.keys(names)) {
    if ([values[name]].flat().some(Number.isNaN)) throw new InputError(`--${name} takes a number`);
    if (Array.isArray(values[name]) && !lists.includes(name)) throw new InputError(`--${name} can be given only once`);
  }
}
