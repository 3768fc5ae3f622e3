/** A gateway's export holds all that it has recorded, so a later one begins with lives that an earlier one has too. */

import type { Tally } from "../tally.ts";
import { FIRST_WORD } from "./column.ts";
import type { Table } from "./table.ts";

/** A recorder keeps this much of the start of every life. */
const OPENING_ROWS = 1024;

/** One unit's rows, export by export, without those that a later export has again. No life spans two exports. */
export function byExport(
  rows: Uint32Array,
  table: Table,
  endsLife: (row: number) => boolean,
  tally: Tally,
): Uint32Array[] {
  const exports = table.parts.map((part): Uint32Array => rows.filter((row) => table.partOf(row) === part));
  const endings = exports.map((own) => own.filter(endsLife).length);
  const isOutgrownBy = (one: number, other: number) =>
    (endings[other] - endings[one] || exports[other].length - exports[one].length || other - one) > 0;
  return exports
    .map((own, one) => {
      const isRepeatedFrom = (at: number) =>
        exports.some((later, other) => {
          const mayBeLater = other !== one && (at > 0 || isOutgrownBy(one, other));
          return mayBeLater && openAlike(own.subarray(at), later, table);
        });
      const cut = own.findIndex((_, at) => (at === 0 || endsLife(own[at - 1])) && isRepeatedFrom(at));
      if (cut < 0) return own;
      tally.add("Rows that a later export has too, read once", table.placeOf(own[cut]), own.length - cut);
      return own.subarray(0, cut);
    })
    .filter(({ length }) => length > 0);
}

/** By their numbers alone, as one export may have columns that the other lacks. */
function openAlike(first: Uint32Array, second: Uint32Array, { inputs }: Table): boolean {
  let isAlike = false;
  for (let at = 0; at < Math.min(first.length, second.length, OPENING_ROWS); at++) {
    for (const { values } of inputs) {
      const [one, other] = [values[first[at]], values[second[at]]];
      if (!(one < FIRST_WORD && other < FIRST_WORD)) continue;
      if (one !== other) return false;
      isAlike = true;
    }
  }
  return isAlike;
}
