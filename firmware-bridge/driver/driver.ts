/** What a kind of source must supply. It deals in readings, whether or not they come as a stream of bytes. */
import type { Framer } from "../frames/framer.ts";
import type { Options } from "../source/options.ts";
import type { Wanted } from "../source/source.ts";

export interface Protocol {
  /** Its settings, its links among them. One that belongs only to other protocols is refused. */
  readonly options: Options;
  /** The links on which it is taken unless another is named, if the other settings allow it. */
  readonly usualOn: readonly string[];
  /** The names of files that hold it. */
  readonly files?: RegExp;
  /** Its offers are a catalogue of all that might be sent, and so too many to record unasked. */
  readonly catalogued?: true;
  /** Imports its code, and checks its settings. It opens nothing. */
  load(framer: Framer): Promise<Driver>;
}

/** Hands one source's rows or readings to a framer's engines. */
export interface Driver {
  /** The wanted signals have changed. Throws before changing anything if it cannot give them. */
  plan(wanted: Wanted): void;
  /** One use of the source, until it ends, is lost or `signal` aborts. A live source gets another, for ever. */
  session(watch: LinkWatch, signal: AbortSignal): Promise<void>;
  /** What was seen, to explain why no reading came of it. */
  explain?(): string | undefined;
  /** How far apart its readings are expected to be, before they have shown it. */
  readonly intervalMs?: number;
  /** The least quiet after which a session is given up for a new one. By default, any silence will do. */
  readonly reopenMs?: number;
}

/** What a session tells the feed. */
export interface LinkWatch {
  opened(): void;
  /** Counts and times the data, and has it read. */
  arrived(data: Buffer, read: (data: Buffer) => void): void;
  /** If no reading comes, this is why. Undefined takes it back. If it `isCertain`, the link is down at once. */
  suspect(reason: string | undefined, isCertain?: boolean): void;
  lost(reason: string): void;
  /** Ends the feed with this error. */
  fail(error: unknown): void;
}
