/** What a caller says to open a feed, and what it hears back. */
import type { Heading } from "../../core/names.ts";
import type { Gather, Signal } from "../../core/signal.ts";
import type { RememberedColumns } from "../../table/options.ts";
import type { BitField } from "./bit-field.ts";
import type { FRAME_OPTIONS, ROW_OPTIONS, Settings, STREAM_OPTIONS } from "./options.ts";

/** Where one wanted signal comes from, where its name is not enough. */
export interface Mapping {
  /** Its name in the source. */
  readonly from?: string;
  /** The unit in which the source sends it, if the source does not say or says wrong. */
  readonly unit?: string;
  /** It is only these bits of the source's signal. */
  readonly field?: BitField;
  readonly staleMs?: number;
  /** Values, in the source's unit, that this sensor sends when it has failed. */
  readonly invalid?: readonly number[];
}

/** Plain data, so that it can come from a config file. Each protocol adds settings of its own. */
export interface Source extends Settings<typeof FRAME_OPTIONS & typeof STREAM_OPTIONS & typeof ROW_OPTIONS> {
  /** By the wanted signal's name. */
  readonly signals?: Readonly<Record<string, Mapping>>;
  /** Events come on another source. */
  readonly eventsElsewhere?: boolean;
}

/** Unlike a port or a pipe, a file cannot be live. */
export function isFile({ input }: Source): boolean {
  return input !== undefined && input !== "-";
}

/** One value of the frames that the caller wants. */
export interface WantedSignal extends Heading, Pick<Signal, "gather" | "of" | "event" | "fixed" | "ageOf" | "range"> {
  /** Present for a category: the code of a text. If "" has a code, it means that no event happened. */
  readonly code?: (text: string) => number;
  /** Its absence is no problem, and text in it garbles no line. */
  readonly optional?: boolean;
  /** For an optional signal of unknown kind: the value of a cell that is not a number. NaN unless stated. */
  readonly codeOther?: (text: string) => number;
}

/** The columns of a line that comes with no header, and those that are not signals. */
export type LineColumns = RememberedColumns;

export interface Wanted {
  readonly signals: readonly WantedSignal[];
  readonly columns?: LineColumns;
  /** How far apart the rows of training were. */
  readonly spacingMs?: number;
  /** The condition of training, which the source's own replaces. */
  readonly running?: string;
}

/** A signal that the source can give. */
export interface Offer extends Heading {
  /** The texts that stand for its values, from a DBC's value table. */
  readonly labels?: ReadonlyMap<number, string>;
  /** Its own name, where `name` also holds its message's to tell it from another. */
  readonly shortName?: string;
  /** How to gather it unless told: the mean of a status word says nothing. */
  readonly gather?: Gather;
  /** It comes from a controller's list of faults, not from a sensor. */
  readonly diagnostic?: boolean;
}

/** The signals, each gathered as the offer that it is routed from says, unless it has its own way. */
export function gatheredAsOffered(
  signals: readonly WantedSignal[],
  offers: readonly Offer[],
  routes: readonly { readonly slot: number; readonly offer: number }[],
): WantedSignal[] {
  const gathers = new Map(routes.map(({ slot, offer }) => [slot, offers[offer].gather]));
  return signals.map((signal, slot) => ({ ...signal, gather: signal.gather ?? gathers.get(slot) }));
}

export type Quality = "ok" | "na" | "error";
export type EngineState = "running" | "stopped" | "silent";

/** Where in the data a reading stood. Reused. */
export interface Position {
  /** Counts from 1; 0 for Modbus. */
  line: number;
  /** NaN if the data gives none. */
  timeMs: number;
}

export interface FeedListener {
  /**
   * `frame` is reused, and in the order of the wanted signals. A flag is undefined if the data has no such column.
   * A period has the flags of its last row, and `ran` if it also holds a row with neither.
   */
  frame?(
    engine: string,
    frame: Float32Array,
    failed?: boolean,
    repaired?: boolean,
    startMs?: number,
    ran?: boolean,
    at?: () => string | number,
  ): void;
  /** The data says that one component's life has ended; or, after its last frame was made, the machine's. */
  lifeEnded?(engine: string, component: string | undefined, ending: "failed" | "repaired"): void;
  /** Whether an engine of this name was watched before a restart, so that a source can name it so again. */
  knows?(engine: string): boolean;
  /** Why an engine's frames cannot be trusted; undefined once they can again. */
  doubt?(engine: string, reason: string | undefined): void;
  /** Each reading before it is gathered, by its position among the wanted signals. NaN unless its quality is ok. */
  reading?(engine: string, slot: number, value: number, quality: Quality, position: Position): void;
  /** Each change: up once the source is open; down when it cannot be opened, is lost or gives no readings. */
  link?(up: boolean, reason?: string): void;
  /** Each change, and again after a frame that ends during a silence. An engine is running when first heard. */
  state?(engine: string, state: EngineState): void;
  /** A header, or a new fault code, has changed the source's signals. `feed.want` may be called here, ahead of the frames that follow. */
  offered?(offers: readonly Offer[]): void;
  /** Lines have a header that may be new, and is worth keeping for `feed.recall`. */
  header?(headings: readonly Heading[]): void;
  /** Something that a person should hear, such as a wanted signal that a live source lacks. Each is said once. */
  problem?(message: string): void;
  /** Awaited between the chunks of a file or pipe, so that a slow consumer can hold it back. */
  drain?(): Promise<void> | undefined;
}
