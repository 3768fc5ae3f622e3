/** Reads an asset register, the same table that training took: a row for each unit. */
import { isMissing } from "../../core/cells.ts";
import { InputError } from "../../core/input-error.ts";
import { checkText, numbersOf, readTable } from "../../firmware-bridge/source/small-table.ts";
import { textRows } from "../../table/cells/rows.ts";
import { readLayout } from "../../table/layout/layout.ts";
import { findRoles } from "../../table/roles.ts";
import type { Register, RegisterCell } from "./config.ts";

export async function readRegisterFile(file: string): Promise<Register> {
  const bytes = await readTable(file);
  const layout = readLayout(bytes, file, {});
  const unitColumn = findRoles(layout, file, {}).unit;
  if (unitColumn === undefined) throw new InputError('no column names the units. Head one "unit"', { file });
  const readNumber = numbersOf(layout.sample, layout.separator);
  const register = new Map<string, Register[string]>();
  for (const { cells, line } of textRows(bytes, layout.head.length, layout.separator)) {
    const place = { file, line: layout.bodyLine + line - 1 };
    const unit = checkText(cells[unitColumn] ?? "", place);
    if (!unit) continue;
    if (register.has(unit)) throw new InputError(`${unit} has a row already`, place);
    const values = layout.headings.flatMap(({ name }, column) => {
      const text = cells[column] ?? "";
      return isMissing(text) ? [] : [[name, cellOf(text, () => readNumber(text, column, place))]];
    });
    register.set(unit, Object.fromEntries(values));
  }
  return Object.fromEntries(register);
}

function cellOf(text: string, readNumber: () => number | undefined): RegisterCell {
  try {
    return { text, number: readNumber() ?? Number.NaN };
  } catch (doubt) {
    if (!(doubt instanceof InputError)) throw doubt;
    return { text, number: Number.NaN, doubt };
  }
}
