/** How a program's errors are told. Exit status: 0 done, 2 bad usage or input, 1 anything else. */
import { getSystemErrorMap } from "node:util";
import { InputError } from "./input-error.ts";

/** System errors that mean that the user named the wrong path. */
const WRONG_PATH = new Set(["ENOENT", "EACCES", "EISDIR", "ENOTDIR", "EEXIST", "ELOOP", "ENAMETOOLONG"]);

/** A failure that is neither the user's nor a bug. It is printed with no stack trace, and the exit status is 1. */
export class Failure extends Error {}

/** Prints the error, and sets the exit status. */
export function reportError(program: string, error: unknown): void {
  const mistake = describeMistake(error);
  console.error(`${program}: ${mistake ?? describeFailure(error)}`);
  process.exitCode = mistake ? 2 : 1;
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

/** `forewarn replay ... | head` has done its job when the reader leaves. */
export function exitOnClosedPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== "EPIPE") console.error(`Cannot write the output: ${error.message}`);
  process.exit(error.code === "EPIPE" ? 0 : 1);
}
