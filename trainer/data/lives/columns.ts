/** The columns that a monitor remembers of its training data, by which it reads a later file or feed. */
import type { Signal } from "../../../core/signal.ts";
import type { Columns } from "../../../host/runtime/description.ts";
import { FLAG_ROLES, flagOf } from "../../../table/flags.ts";
import type { Table } from "../read/columns/table.ts";
import type { DataOptions } from "../read/options.ts";
import { flagTag } from "./rows/spans.ts";

/** Long format is remembered as the wide table that it stands for, which is what a live feed sends. */
export function columnsOf(table: Table, signals: readonly Signal[], options: DataOptions): Columns {
  const { roles, time } = table;
  const flags = FLAG_ROLES.map((role) => roles[role]?.name ?? roles.tag?.words[flagTag(table, role, options)]);
  const [failed, repaired] = FLAG_ROLES.map((role, at) => {
    const { value } = flagOf(role, options) ?? {};
    return flags[at] && value !== undefined ? `${flags[at]}=${value}` : flags[at];
  });
  const read = signals.flatMap(({ name, of, fixed, ageOf }) => (fixed || ageOf ? [] : (of ?? name)));
  const wide = [roles.unit?.name, time?.heading.name, ...new Set(read), ...flags].flatMap((name) => name || []);
  const tagPattern = options.tagPattern ?? options.monitor?.columns?.tagPattern;
  const named = {
    unit: roles.unit?.name,
    time: time?.remembered,
    failed,
    repaired,
    component: roles.component?.name,
    tagPattern,
  };
  return {
    names: roles.value || tagPattern ? wide : table.names,
    ...Object.fromEntries(Object.entries(named).filter(([, name]) => name)),
  };
}
