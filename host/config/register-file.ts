/** Reads an asset register, the same table that training took: a row for each unit. */
import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { isMissing } from "../../core/cells.ts";
import { InputError } from "../../core/input-error.ts";
import { textChunks } from "../../table/bytes.ts";
import { textRows } from "../../table/cells/rows.ts";
import { readLayout } from "../../table/layout/layout.ts";
import { findRoles } from "../../table/roles.ts";
import type { Register } from "./config.ts";

export async function readRegisterFile(file: string): Promise<Register> {
  const bytes = Buffer.concat([await buffer(textChunks(createReadStream(file), file)), Buffer.from("\n")]);
  const layout = readLayout(bytes, file, {});
  const unitColumn = findRoles(layout, file, {}).unit;
  if (unitColumn === undefined) throw new InputError('no column names the units. Head one "unit"', { file });
  const register = new Map<string, Register[string]>();
  for (const { cells, line } of textRows(bytes, layout.head.length, layout.separator)) {
    const unit = cells[unitColumn];
    if (!unit) continue;
    if (register.has(unit))
      throw new InputError(`${unit} has a row already`, { file, line: layout.bodyLine + line - 1 });
    const values = layout.headings.map(({ name }, column) => [name, cells[column] ?? ""]);
    register.set(unit, Object.fromEntries(values.filter(([, cell]) => !isMissing(cell))));
  }
  return Object.fromEntries(register);
}
