import type { TableOptions } from "../../table/options.ts";
import { mappingFinder } from "../frames/routes.ts";
import type { Source, Wanted } from "../source/source.ts";

/** What a source and its wanted signals say about a table, in the terms that the trainer's reader takes too. */
export function tableOptions(source: Source, { signals, columns }: Wanted): TableOptions {
  const mappingOf = mappingFinder(source);
  const needed = signals.flatMap(({ name, optional, range, code }) => {
    const { from = name, unit } = mappingOf(name);
    return optional ? [] : { name: from, range: unit === undefined ? range : undefined, categories: code && [] };
  });
  const { tagPattern, decimal, timeUnit, dateOrder, dateFormat, timeZone } = source;
  return {
    columns: source.columns,
    tagPattern,
    decimal,
    timeUnit,
    dateOrder,
    dateFormat,
    timeZone,
    monitor: { signals: needed, columns },
  };
}
