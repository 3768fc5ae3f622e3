/** The cells that are no readings but mark them: failed, repaired, and a historian's quality. */
import { parseFlag, parseNumber } from "../core/cells.ts";
import { columnFinder, typedKey } from "../core/names.ts";
import { isNumber } from "./cells/numbers.ts";
import type { TableOptions } from "./options.ts";

export const FLAG_ROLES = ["failed", "repaired"] as const;
export type FlagRole = (typeof FLAG_ROLES)[number];

/** The column or tag that marks failures or repairs, and the value that does so if it is not just true. */
export function flagOf(role: FlagRole, options: TableOptions): { column: string; value?: string } | undefined {
  const given = options[role] ?? options.monitor?.columns?.[role];
  // A heading may explain itself, as "failed (1=yes)" does.
  const [, column = given, value] = /^(.+?)=(?![^([]*[)\]])(.+)$/.exec(given ?? "") ?? [];
  return column === undefined ? undefined : { column: column.trim(), value: value?.trim() };
}

/** Reads the cells of the column or tag `name`; undefined for text that is neither true nor false. */
export function flagReader(role: FlagRole, name: string, options: TableOptions): (text: string) => boolean | undefined {
  const { column = "", value } = flagOf(role, options) ?? {};
  if (value === undefined || columnFinder([name])(column) < 0) return parseFlag;
  const keyOf = (text: string) => parseNumber(text.replace(",", ".")) ?? typedKey(text);
  const key = keyOf(value);
  // `export` and `simulate` write a 1 under the role's own name.
  const takesOne = name === role && !isNumber(value);
  return (text) => keyOf(text) === key || (takesOne && text === "1");
}

/** The qualities of OPC and of `forewarn-host decode` that say that a value is no reading. */
const POOR_QUALITY = /^(bad|na$|error|invalid|false)/i;
/** Where qualities are numbers and this is among them, they are OPC's, in which those below 64 are bad. */
export const OPC_GOOD = "192";

export function isPoorQuality(quality: string, isOpc: boolean): boolean {
  return POOR_QUALITY.test(quality) || (isOpc && Number.parseInt(quality, 10) < 64);
}
