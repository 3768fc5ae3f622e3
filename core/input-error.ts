/** Where in a user's file something was found. Lines and columns count from 1. */
export interface Place {
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
}

/** A mistake in what the user gave us. Both programs print its message with no stack trace, and exit with 2. */
export class InputError extends Error {
  override readonly name: string = "InputError";

  constructor(
    readonly reason: string,
    readonly place: Place = {},
  ) {
    const where = [place.file, place.line, place.column].filter((part) => part !== undefined).join(":");
    super(where ? `${where}: ${reason}` : reason);
  }
}
