/** Plays one unit's rows, and the rows and events that are joined to them, through the sampler that a gateway uses. */
import { periodAt } from "../../../../firmware-bridge/frames/periods.ts";
import { type Emit, Sampler, type Sampling } from "../../../../firmware-bridge/frames/sampler.ts";
import { wordOf } from "../../read/columns/column.ts";
import type { Table } from "../../read/columns/table.ts";
import type { Timeline } from "../history/timeline.ts";
import type { Joined } from "../rows/join.ts";
import { type Span, shareFrame } from "../rows/spans.ts";
import type { Offer } from "../signals/offers.ts";

const NO_ROWS = new Uint32Array(0);

type Take = (slot: number, value: number) => void;
type RowReader = (row: number, take: Take) => void;

/** What all the units of a timeline share. */
export interface Playlist {
  readonly timeline: Timeline;
  readonly sampling: Sampling;
  /** Milliseconds for each 1 of the timeline's times. */
  readonly stepMs: number;
  readonly read: RowReader;
  readonly readings: readonly (Joined & { readonly read: RowReader })[];
  /** Each with the slot of every row's event, for each of its columns. */
  readonly events: readonly (Joined & { readonly slots: readonly Int32Array[] })[];
}

/** `offers` are those of each slot, in any table. */
export function rowReader(table: Table, offers: readonly (readonly Offer[])[]): RowReader {
  const own = offers.flatMap((each, slot) =>
    each.filter((offer) => offer.table === table).map((offer) => ({ ...offer, slot })),
  );
  const { tag } = table.roles;
  const byTag = (tag?.words ?? [""]).map((): typeof own => []);
  for (const offer of own) byTag[offer.tag ?? 0].push(offer);
  return (row, take) => {
    for (const { slot, column } of byTag[tag ? wordOf(tag.values[row]) : 0]) {
      if (!Number.isNaN(column.values[row])) take(slot, column.values[row]);
    }
  };
}

/** A place in the rows of another table. */
class Cursor<Source extends Joined> {
  private at = 0;
  private readonly rows: Uint32Array;

  constructor(
    readonly source: Source,
    unit: string,
  ) {
    this.rows = source.rows.get(unit) ?? NO_ROWS;
  }

  get time(): number {
    return this.at < this.rows.length ? this.source.times[this.rows[this.at]] : Number.POSITIVE_INFINITY;
  }

  next(): number {
    return this.rows[this.at++];
  }
}

export class Player {
  readonly sampler: Sampler;
  /** How many rows of the span have been read. */
  rowsRead = 0;
  private readonly readings: Cursor<Playlist["readings"][number]>[];
  private readonly events: Cursor<Playlist["events"][number]>[];
  /** With no period, the readings of one time are put together here. */
  private readonly row: Float64Array;
  private isRowOpen = false;
  private time = Number.NaN;
  private readonly take: Take;

  constructor(
    private readonly playlist: Playlist,
    unit: string,
    emit: Emit,
  ) {
    const { sampling } = playlist;
    this.sampler = new Sampler(sampling, emit);
    this.readings = playlist.readings.map((source) => new Cursor(source, unit));
    this.events = playlist.events.map((source) => new Cursor(source, unit));
    this.row = new Float64Array(sampling.periodMs ? 0 : sampling.signals.length).fill(Number.NaN);
    const putInRow: Take = (slot, value) => {
      this.row[slot] = value;
    };
    this.take = sampling.periodMs ? (slot, value) => this.sampler.add(slot, value) : putInRow;
  }

  /** The unit's spans come in order. Joined readings outside them are left out, as are those after a life's end. */
  play({ rows, ending }: Span): void {
    const { timeline, read } = this.playlist;
    const { times, table, hasReadings } = timeline;
    const [start] = this.periodAround(times?.[rows[0]] ?? 0);
    for (const cursor of this.readings) while (cursor.time < start) cursor.next();
    for (this.rowsRead = 0; this.rowsRead < rows.length; this.rowsRead++) {
      const row = rows[this.rowsRead];
      const time = times?.[row] ?? Number.NaN;
      const isTie = time === this.time && this.rowsRead > 0;
      this.readJoined(time);
      if (time !== this.time || (isTie && !shareFrame(table, row, rows[this.rowsRead - 1]))) this.moveTo(time);
      if (hasReadings) read(row, this.take);
    }
    const [, end] = this.periodAround(this.time);
    if (ending === "open") this.readJoined(end);
    this.queueEvents(end);
    this.commitRow();
    this.sampler.flush();
    this.time = Number.NaN;
  }

  /** The first and last time of the period that holds a time. */
  private periodAround(time: number): [number, number] {
    const { stepMs, sampling } = this.playlist;
    if (!sampling.periodMs) return [time, time];
    const [period, length] = [periodAt(time * stepMs, sampling.periodMs), sampling.periodMs / stepMs];
    return [period * length, (period + 1 - 1e-5) * length];
  }

  private readJoined(lastTime: number): void {
    for (let cursor = earliest(this.readings, lastTime); cursor; cursor = earliest(this.readings, lastTime)) {
      if (cursor.time !== this.time) this.moveTo(cursor.time);
      cursor.source.read(cursor.next(), this.take);
    }
  }

  private moveTo(time: number): void {
    this.commitRow();
    this.queueEvents(time);
    this.time = time;
    this.isRowOpen = true;
    this.sampler.advance(time * this.playlist.stepMs);
  }

  /** With a period the row is empty, and only says that the machine was heard. */
  private commitRow(): void {
    if (!this.isRowOpen) return;
    this.isRowOpen = false;
    this.sampler.addRow(this.row);
    if (this.row.length > 0) this.row.fill(Number.NaN);
  }

  private queueEvents(lastTime: number): void {
    for (let cursor = earliest(this.events, lastTime); cursor; cursor = earliest(this.events, lastTime)) {
      const [timeMs, row] = [cursor.time * this.playlist.stepMs, cursor.next()];
      for (const slots of cursor.source.slots) if (slots[row] >= 0) this.sampler.events.add([slots[row], 1, timeMs]);
    }
  }
}

function earliest<Each extends Cursor<Joined>>(cursors: readonly Each[], lastTime: number): Each | undefined {
  let first: Each | undefined;
  for (const cursor of cursors) if (cursor.time <= lastTime && !(first && first.time <= cursor.time)) first = cursor;
  return first;
}
