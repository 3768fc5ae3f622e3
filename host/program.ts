/** What both programs do around their commands. Exit status: 0 done, 2 bad usage or input, 1 anything else. */
import { createRequire } from "node:module";
import { getSystemErrorMap } from "node:util";
import yargs, { type Argv } from "yargs";
import { InputError } from "../firmware-bridge/input-error.ts";

/** System errors that mean that the user named the wrong path. */
const WRONG_PATH = new Set(["ENOENT", "EACCES", "EISDIR", "ENOTDIR", "EEXIST", "ELOOP", "ENAMETOOLONG"]);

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
    const mistake = describeMistake(error);
    console.error(`${name}: ${mistake ?? describeFailure(error)}`);
    process.exitCode = mistake ? 2 : 1;
  }
}

/** A failure that is neither the user's nor a bug. It is printed with no stack trace, and the exit status is 1. */
export class Failure extends Error {}

/** `forewarn replay ... | head` has done its job when the reader leaves. */
export function exitOnClosedPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== "EPIPE") console.error(`Cannot write the output: ${error.message}`);
  process.exit(error.code === "EPIPE" ? 0 : 1);
}

/** The message for an error that the user can put right, or undefined for any other. */
export function describeMistake(error: unknown): string | undefined {
  if (error instanceof InputError) return error.message;
  const { code = "", errno = 0, path, message } = error as NodeJS.ErrnoException;
  if (!WRONG_PATH.has(code)) return undefined;
  return path ? `${path}: ${getSystemErrorMap().get(errno)?.[1] ?? code}` : message;
}

function describeFailure(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error instanceof Failure || "syscall" in error ? error.message : (error.stack ?? error.message);
}

/** yargs lets a number option that is no number through, as NaN. */
function refuseNaN(options: Record<string, unknown>): true {
  const bad = Object.keys(options).find((key) => [options[key]].flat().some(Number.isNaN));
  if (bad) throw new InputError(`--${bad} takes a number`);
  return true;
}
