/** Long format: puts the rows of one unit and time together as one wide row, with a further column for each tag. */
import { type Heading, splitHeading, typedKey } from "../../core/names.ts";
import { type Cells, MAX_COLUMNS } from "../../table/cutter.ts";
import { FLAG_ROLES, type FlagRole, isPoorQuality, OPC_GOOD } from "../../table/flags.ts";
import type { Roles } from "../../table/roles.ts";
import { MAX_ENGINES } from "../frames/framer.ts";

/** When a wide row is handed on: with the next time, which is certain; once it has every tag; or at each reading. */
export type Haste = "next time" | "complete" | "at once";

export interface InstantReader {
  haste(): Haste;
  isTrue(role: FlagRole, text: string): boolean;
  tagsChanged(): void;
  read(row: Cells): void;
}

class Instant implements Cells {
  readings = 0;

  constructor(
    readonly time: string,
    readonly cells: (string | undefined)[],
  ) {}

  has(column: number): boolean {
    return this.cells[column] !== undefined;
  }

  plainNumber(): number {
    return Number.NaN;
  }

  text(column: number): string {
    return this.cells[column] ?? "";
  }

  texts(): string[] {
    return Array.from(this.cells, (cell) => cell ?? "");
  }
}

export class Instants {
  /** Those seen so far. Their columns follow the table's own `width`. */
  readonly tags: Heading[] = [];
  private readonly positions = new Map<string, number>();
  private readonly open = new Map<string, Instant>();
  private isOpc: boolean;
  private haveTagsChanged = false;
  /** Until a row has been handed on, there may be more tags to come. */
  private knowsTags = false;

  constructor(
    private readonly roles: Roles,
    readonly width: number,
    sample: readonly (readonly string[])[],
    private readonly reader: InstantReader,
  ) {
    this.isOpc = sample.some((row) => row[roles.quality ?? -1] === OPC_GOOD);
  }

  /** Returns why the row is of no use, if it is not. */
  add(cells: Cells): string | undefined {
    const { roles, reader } = this;
    const text = (column: number | undefined) => (column === undefined ? "" : cells.text(column));
    const position = this.positionOf(text(roles.tag), text(roles.measure));
    if (position === undefined) return "no-signals";
    const [unit, time, column] = [text(roles.unit), `${text(roles.date)} ${text(roles.time)}`, this.width + position];
    this.isOpc ||= text(roles.quality) === OPC_GOOD;
    const value = isPoorQuality(text(roles.quality), this.isOpc) ? "" : text(roles.value);
    const earlier = this.open.get(unit)?.time === time ? this.open.get(unit)?.cells[column] : undefined;
    if (earlier === value && roles.time !== undefined) return "repeat";
    if (earlier !== undefined || this.open.get(unit)?.time !== time) this.close(unit);
    if (this.open.size >= MAX_ENGINES) this.end();
    const instant = this.open.get(unit) ?? new Instant(time, cells.texts().slice(0, this.width));
    this.open.set(unit, instant);
    instant.cells[column] = value;
    for (const role of FLAG_ROLES) {
      const flag = roles[role];
      if (flag !== undefined && reader.isTrue(role, text(flag))) instant.cells[flag] = text(flag);
    }
    const isComplete = ++instant.readings === this.tags.length && this.knowsTags;
    if (reader.haste() === "at once" || (reader.haste() === "complete" && isComplete)) this.close(unit);
    return undefined;
  }

  end(): void {
    for (const unit of this.open.keys()) this.close(unit);
  }

  private close(unit: string): void {
    const instant = this.open.get(unit);
    if (!instant) return;
    this.open.delete(unit);
    this.knowsTags = true;
    if (this.haveTagsChanged) this.reader.tagsChanged();
    this.haveTagsChanged = false;
    this.reader.read(instant);
  }

  private positionOf(tag: string, measure: string): number | undefined {
    const { positions, tags } = this;
    let position = positions.get(tag);
    if (position === undefined) {
      if (!tag || positions.size >= 2 * MAX_COLUMNS) return undefined;
      position = positions.get(typedKey(tag)) ?? tags.length;
      positions.set(tag, position).set(typedKey(tag), position);
    }
    const known = tags[position];
    if (known && (!measure || measure === known.unit)) return position;
    // Readings that wait are in the old unit.
    if (known?.unit) this.end();
    tags[position] = { ...(known ?? splitHeading(tag)), ...(measure && { unit: measure }) };
    this.haveTagsChanged = true;
    return position;
  }
}
