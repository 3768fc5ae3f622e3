/** A table whose headings, such as "P-101.oil", name the machine too: each of its rows is one for every machine. */
import { type Heading, typedKey } from "../../core/names.ts";
import type { Cells } from "../../table/cells/cutter.ts";
import type { TableOptions } from "../../table/options.ts";
import { findRoles } from "../../table/roles.ts";
import { tagSplitter } from "../../table/tag-pattern.ts";
import { type Columns, withUnit } from "./columns.ts";

/** One machine's view of the row that was last loaded. */
export class MachineCells implements Cells {
  /** For each column of a machine's table, its place in the whole row; and its unit, where that is not the first's. */
  readonly places: (number | undefined)[] = [];
  readonly otherUnits: (string | undefined)[] = [];
  /** The places that no other machine shares. */
  readonly own: number[] = [];
  private row: Cells | undefined;

  constructor(readonly name: string) {}

  /** False if the row says nothing of this machine. */
  load(row: Cells): boolean {
    this.row = row;
    return this.own.some((place) => !Number.isNaN(row.plainNumber(place)) || row.text(place) !== "");
  }

  *pick(rows: Iterable<readonly string[]>): Generator<string[]> {
    for (const row of rows) yield Array.from(this.places, (place) => row[place ?? -1] ?? "");
  }

  has(column: number): boolean {
    const place = this.places[column];
    return place !== undefined && Boolean(this.row?.has(place));
  }

  plainNumber(column: number): number {
    const place = this.places[column];
    return place === undefined || this.otherUnits[column] || !this.row ? Number.NaN : this.row.plainNumber(place);
  }

  text(column: number): string {
    const place = this.places[column];
    return place === undefined || !this.row ? "" : withUnit(this.row.text(place), this.otherUnits[column]);
  }

  texts(): string[] {
    return Array.from(this.places, (_, column) => this.text(column));
  }
}

/** The columns of one machine's rows with their roles, and the machines that stand side by side, if any do. */
export function arrange(whole: Columns, file: string | undefined, options: TableOptions) {
  const roles = findRoles(whole, file, options);
  const { columns, machines } = "tag" in roles ? { columns: whole, machines: [] } : splitByMachine(whole, options);
  return { columns, machines, roles: columns === whole ? roles : findRoles(columns, file, options) };
}

function splitByMachine(whole: Columns, options: TableOptions): { columns: Columns; machines: MachineCells[] } {
  const split = tagSplitter(options);
  const parts = whole.headings.map(({ name }) => split?.(name));
  const machines = [...new Set(parts.flatMap((part) => part?.unit ?? []))].map((name) => new MachineCells(name));
  if (machines.length === 0) return { columns: whole, machines };
  const headings: Heading[] = [];
  const firstPlaces: number[] = [];
  const columnsByKey = new Map<string, number>();
  for (const [place, heading] of whole.headings.entries()) {
    const { unit: owner, signal: name = heading.name } = parts[place] ?? {};
    const column = columnsByKey.get(typedKey(name)) ?? headings.length;
    columnsByKey.set(typedKey(name), column);
    headings[column] = { name, unit: headings[column]?.unit ?? heading.unit };
    firstPlaces[column] ??= place;
    for (const machine of machines.filter((each) => each.name === (owner ?? each.name))) {
      machine.places[column] = place;
      if (heading.unit !== headings[column].unit) machine.otherUnits[column] = heading.unit;
      if (owner !== undefined) machine.own.push(place);
    }
  }
  const sample = whole.sample.map((row) => firstPlaces.map((place) => row[place]));
  return { columns: { ...whole, headings, sample }, machines };
}
