/** Gives a table the units that its tags or headings name. */
import { InputError } from "../../../../core/input-error.ts";
import { typedKey } from "../../../../core/names.ts";
import { quoted, quotedList } from "../../../../core/wording.ts";
import { MAX_COLUMNS } from "../../../../table/cells/cutter.ts";
import type { Layout } from "../../../../table/layout/layout.ts";
import { tagSplitter } from "../../../../table/tag-pattern.ts";
import { Column, MAX_UNITS, OVERFLOW, wordOf } from "../columns/column.ts";
import type { Table } from "../columns/table.ts";
import type { DataOptions } from "../options.ts";

/** The parts of each name, where it fits. Undefined if no pattern applies. */
function split(names: readonly string[], options: DataOptions, file: string) {
  const splitter = tagSplitter(options);
  const parts = splitter && names.map(splitter);
  if (parts?.some(Boolean)) return parts;
  if (options.tagPattern === undefined) return undefined;
  throw new InputError(`${quoted(options.tagPattern)} fits none of ${quotedList(names.filter(Boolean), 5)}`, { file });
}

/** A wide table as one for each unit. Columns that do not fit the pattern, such as the time, are in all of them. */
export function layoutsByUnit(layout: Layout, options: DataOptions, file: string) {
  const names = layout.headings.map(({ name }) => name);
  const parts = split(names, options, file);
  if (!parts) return undefined;
  const layoutOf = (unit: string): Layout => {
    const isOwn = (column: number) => (parts[column]?.unit ?? unit) === unit;
    const headings = layout.headings.map((heading, column) =>
      isOwn(column) ? { ...heading, name: parts[column]?.signal ?? heading.name } : { name: "" },
    );
    const sample = layout.sample.map((row) => row.map((cell, column) => (isOwn(column) ? cell : "")));
    return { ...layout, headings, sample };
  };
  return [...new Set(parts.flatMap((part) => part?.unit ?? []))].map((name) => {
    const fields = [...parts.keys()].filter((column) => parts[column]?.unit === name);
    return { unit: { name, fields }, layout: layoutOf(name) };
  });
}

/** Gives long format its units. The rows of a tag that does not fit belong to none. */
export function splitTags(table: Table, tags: Column, options: DataOptions): void {
  const parts = split(tags.words, options, table.parts[0].file);
  if (!parts) return;
  const units = table.add(new Column("", undefined, true, MAX_UNITS), "unit");
  const signals = table.add(new Column(tags.name, undefined, true, MAX_COLUMNS, typedKey), "tag");
  const unitCells = parts.map((part) => units.intern(part?.unit ?? ""));
  const signalCells = parts.map((part, word) => signals.intern(part?.signal ?? tags.words[word]));
  for (let row = 0; row < table.rowCount; row++) {
    const word = wordOf(tags.values[row]);
    units.values[row] = unitCells[word];
    signals.values[row] = word === OVERFLOW ? tags.values[row] : signalCells[word];
  }
}
