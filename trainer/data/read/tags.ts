/** A historian has no unit column: each tag, such as "P-101.oil", names both the machine and the signal. */
import { InputError } from "../../../core/input-error.ts";
import { typedKey } from "../../../core/names.ts";
import { quoted, quotedList } from "../../../core/wording.ts";
import { MAX_COLUMNS } from "../../../table/cutter.ts";
import type { Layout } from "../../../table/layout.ts";
import { Column, MAX_UNITS, OVERFLOW, wordOf } from "./column.ts";
import type { Table } from "./table.ts";

const WILDCARDS: Record<string, string> = { "{unit}": "(?<unit>.+?)", "{signal}": "(?<signal>.+)", "*": ".*" };

/** The parts of each name, by a pattern such as "{unit}.{signal}"; undefined where it does not fit. */
function split(names: readonly string[], pattern: string, file: string) {
  if (pattern.split("{unit}").length !== 2 || pattern.split("{signal}").length !== 2) {
    throw new InputError('--tag-pattern takes {unit} and {signal} once each, as in "{unit}.{signal}"');
  }
  const source = pattern.replace(/\{unit\}|\{signal\}|[$()*+.?[\\\]^{|}]/g, (part) => WILDCARDS[part] ?? `\\${part}`);
  const parts = names.map((name) => name.match(`^${source}$`)?.groups);
  if (parts.some(Boolean)) return parts;
  throw new InputError(`${quoted(pattern)} fits none of ${quotedList(names.filter(Boolean), 5)}`, { file });
}

/** A wide table as one for each unit. Columns that do not fit the pattern, such as the time, are in all of them. */
export function layoutsByUnit(layout: Layout, pattern: string, file: string) {
  const names = layout.headings.map(({ name }) => name);
  const parts = split(names, pattern, file);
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
export function splitTags(table: Table, tags: Column, pattern: string): void {
  const parts = split(tags.words, pattern, table.parts[0].file);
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
