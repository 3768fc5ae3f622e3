/** Data to be played as a device would send it, and what each protocol's speaker has in common. */

import { InputError } from "../../core/input-error.ts";
import type { Heading } from "../../core/names.ts";
import { list } from "../../core/wording.ts";
import { findRoutes } from "../frames/routes.ts";
import type { Offer } from "../source/source.ts";

export interface PlayedSignal extends Heading {
  /** Present for a category. A value is a position here. */
  readonly categories?: readonly string[];
}

export interface PlayedRow {
  readonly engine: string;
  /** In the order of the signals; NaN where there is no reading. */
  readonly values: ArrayLike<number>;
  readonly failed: boolean;
  readonly repaired: boolean;
}

export interface Speaker {
  /** The lines or frames that say a row. */
  say(row: PlayedRow, timeMs: number): Buffer[];
}

/** Where records are played to. */
export interface Outlet {
  write(record: Buffer): Promise<void>;
  /** Resolves once someone may be listening. */
  ready?(): Promise<unknown>;
  /** What the host sends: what is here already, and the next that comes. */
  readNow?(): Buffer;
  read?(): Promise<Buffer>;
  /** Waits until what was written has left. */
  drain?(): Promise<void>;
  close(): Promise<void>;
}

/** How one played signal becomes a value of the offer at this position. */
export interface Part {
  readonly offer: number;
  /** In the offer's unit; NaN for no reading. */
  value(row: PlayedRow): number;
}

/** The played signals that a DBC or a register map has a place for. `where` names it, in case there are none. */
export function castParts(signals: readonly PlayedSignal[], offers: readonly Offer[], where: string): Part[] {
  const { routes } = findRoutes(offers, signals, {});
  if (routes.length === 0) {
    const names = list(signals.map(({ name }) => name));
    throw new InputError(`${where} has none of the signals ${names}; --describe FILE makes up a layout that does`);
  }
  return routes.map(({ offer, slot, scale, offset, labels = new Map<number, string>() }) => {
    const byLabel = new Map([...labels].map(([value, label]) => [label, value]));
    const numbers = signals[slot].categories?.map((text) => byLabel.get(text) ?? Number.parseFloat(text));
    return {
      offer,
      value: ({ values }) => (numbers ? (numbers[values[slot]] ?? Number.NaN) : (values[slot] - offset) / scale),
    };
  });
}
