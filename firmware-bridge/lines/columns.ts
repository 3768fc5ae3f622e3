/** What each column of a table or of records is to a feed: a role, or a signal on offer. */
import { type Heading, nameFinder } from "../../core/names.ts";
import { FLAG_ROLES, flagOf } from "../../table/flags.ts";
import type { Layout } from "../../table/layout/layout.ts";
import type { TableOptions } from "../../table/options.ts";
import type { Roles } from "../../table/roles.ts";
import type { Offer } from "../source/source.ts";

export interface Columns extends Pick<Layout, "headings" | "sample" | "separator"> {
  /** Whether they are only taken to be those of training, as no header names them. */
  readonly areAssumed?: boolean;
  /** Why the row being read is no data, if it is not. Slow. */
  aside?(): string | undefined;
}

export interface Casting {
  readonly headings: readonly Heading[];
  readonly roles: Roles;
  readonly offers: readonly Offer[];
  readonly offerColumns: readonly number[];
}

/** A cell of a column whose other rows are in another unit than its `own`, if that is given. */
export function withUnit(cell: string, own: string | undefined): string {
  return own && /\d$/.test(cell) ? `${cell} ${own}` : cell;
}

/** In long format the `tags` are further columns, and the only ones on offer. */
export function cast(
  own: readonly Heading[],
  given: Roles,
  options: TableOptions,
  tags: readonly Heading[] = [],
): Casting {
  const headings = [...own, ...tags];
  const roles = { ...given };
  const findTag = nameFinder(tags.map(({ name }) => name));
  for (const role of FLAG_ROLES) {
    const tag = findTag(flagOf(role, options)?.column ?? role);
    if (tag >= 0) roles[role] ??= own.length + tag;
  }
  const taken = new Set(Object.values(roles));
  const first = "tag" in roles ? own.length : 0;
  const offerColumns = [...headings.keys()].filter(
    (column) => column >= first && headings[column].name && !taken.has(column),
  );
  return { headings, roles, offers: offerColumns.map((column) => headings[column]), offerColumns };
}
