/** Long format: puts the rows of one unit and time together as one wide row, with a further column for each tag. */
import { type Heading, readHeadings, typedKey } from "../../core/names.ts";
import { type Cells, MAX_COLUMNS } from "../../table/cells/cutter.ts";
import { FLAG_ROLES, type FlagRole, isPoorQuality, OPC_GOOD } from "../../table/flags.ts";
import { type Roles, TIME_ROLES } from "../../table/roles.ts";
import type { TagSplitter } from "../../table/tag-pattern.ts";
import { MAX_ENGINES } from "../frames/framer.ts";
import { withUnit } from "./columns.ts";

/** When a wide row is handed on: with the next time, which is certain; once it has every tag; or at each reading. */
export type Haste = "next time" | "complete" | "at once";

export interface InstantReader {
  haste(): Haste;
  isTrue(role: FlagRole, text: string): boolean;
  readonly split: TagSplitter;
  signalsChanged(): void;
  read(row: Cells, machine: string | undefined): void;
  /** A row that seemed complete, and was read, has gained a tag that had never come before. */
  amend(row: Cells, machine: string | undefined): void;
}

class Instant implements Cells {
  readings = 0;
  isOpen = true;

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

/** A tag as it is written. */
interface Tag {
  /** Among the signals. */
  readonly position: number;
  readonly machine: string | undefined;
}

export class Instants {
  /** The signals seen so far, and the first unit that the rows of each have stated. */
  private readonly names: string[] = [];
  private readonly units: (string | undefined)[] = [];
  private readonly positions = new Map<string, number>();
  private readonly tags = new Map<string, Tag>();
  /** Each machine's last. */
  private readonly latest = new Map<string | undefined, Instant>();
  private readonly timeColumns: readonly number[];
  private isOpc: boolean;
  private haveSignalsChanged = false;
  /** Until a row has been handed on, there may be more signals to come. */
  private knowsSignals = false;

  constructor(
    private readonly roles: Roles,
    readonly width: number,
    sample: readonly (readonly string[])[],
    private readonly reader: InstantReader,
  ) {
    this.timeColumns = TIME_ROLES.flatMap((role) => roles[role] ?? []);
    this.isOpc = sample.some((row) => row[roles.quality ?? -1] === OPC_GOOD);
  }

  /** Their columns follow the table's own `width`. */
  get signals(): Heading[] {
    return readHeadings(this.names).map((heading, position) => ({ unit: this.units[position], ...heading }));
  }

  /** Returns why the row is of no use, if it is not. `engine` overrules its unit. */
  add(cells: Cells, engine?: string): string | undefined {
    const { roles, reader } = this;
    const tag = this.tagOf(textAt(cells, roles.tag));
    if (!tag) return "no-signals";
    const machine = tag.machine ?? engine ?? (roles.unit === undefined ? undefined : cells.text(roles.unit));
    const time = this.timeColumns.reduce((text, column) => `${text} ${cells.text(column)}`, "");
    const [column, value] = [this.width + tag.position, this.valueOf(cells, tag)];
    let instant = this.latest.get(machine);
    const isOfItsTime = instant?.time === time && (instant.isOpen || roles.time !== undefined);
    if (isOfItsTime && instant?.cells[column] === value && roles.time !== undefined) return "repeat";
    if (!instant || !isOfItsTime || instant.has(column) || (!instant.isOpen && reader.haste() === "at once")) {
      instant = this.begin(machine, new Instant(time, cells.texts().slice(0, this.width)));
    }
    instant.cells[column] = value;
    for (const role of FLAG_ROLES) {
      const flag = roles[role];
      if (flag !== undefined && reader.isTrue(role, cells.text(flag))) instant.cells[flag] = cells.text(flag);
    }
    const isComplete = ++instant.readings === this.names.length && this.knowsSignals;
    const haste = reader.haste();
    if (!instant.isOpen) reader.amend(this.announced(instant), machine);
    else if (haste === "at once" || (haste === "complete" && isComplete)) this.close(machine);
    return undefined;
  }

  end(): void {
    for (const machine of this.latest.keys()) this.close(machine);
    this.latest.clear();
  }

  private begin(machine: string | undefined, instant: Instant): Instant {
    this.close(machine);
    if (this.latest.size >= MAX_ENGINES) this.end();
    this.latest.set(machine, instant);
    return instant;
  }

  private close(machine: string | undefined): void {
    const instant = this.latest.get(machine);
    if (!instant?.isOpen) return;
    instant.isOpen = false;
    this.knowsSignals = true;
    this.reader.read(this.announced(instant), machine);
  }

  /** The reader must know of a signal before it meets one in a row. */
  private announced(instant: Instant): Instant {
    if (this.haveSignalsChanged) this.reader.signalsChanged();
    this.haveSignalsChanged = false;
    return instant;
  }

  private valueOf(cells: Cells, tag: Tag): string {
    const { roles, units } = this;
    const unit = textAt(cells, roles.measure);
    if (unit && !units[tag.position]) {
      units[tag.position] = unit;
      this.haveSignalsChanged = true;
    }
    const quality = textAt(cells, roles.quality);
    this.isOpc ||= quality === OPC_GOOD;
    if (isPoorQuality(quality, this.isOpc)) return "";
    return withUnit(textAt(cells, roles.value), unit === units[tag.position] ? undefined : unit);
  }

  /** Undefined for one that is empty, is past the limit, or does not fit the pattern that others do. */
  private tagOf(text: string): Tag | undefined {
    const { tags, positions, names } = this;
    if (tags.has(text) || !text) return tags.get(text);
    const parts = this.reader.split(text);
    const name = parts?.signal ?? text;
    const position = positions.get(typedKey(name)) ?? names.length;
    const [first] = tags.values();
    if (position >= MAX_COLUMNS || (!parts && first?.machine !== undefined)) return undefined;
    if (tags.size >= MAX_ENGINES) tags.clear();
    this.haveSignalsChanged ||= position === names.length;
    names[position] ??= name;
    positions.set(typedKey(name), position);
    return tags.set(text, { position, machine: parts?.unit }).get(text);
  }
}

function textAt(cells: Cells, column: number | undefined): string {
  return column === undefined ? "" : cells.text(column);
}
