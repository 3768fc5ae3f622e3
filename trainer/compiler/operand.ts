/** Writes sixteen literals in the form that the module gathers into one vector. */
import { OperandField, VECTOR_BYTES } from "../../assembly/layout.ts";
import { FALSE, isNegated, isVariable, type Literal, nodeOf } from "./graph.ts";
import type { RecordWriter, TableWriter } from "./table-writer.ts";

/** Where 16 bytes of the rail hold all the literals, or -1. Constants mask everything away, so any byte serves them. */
export function windowOf(table: TableWriter, literals: readonly Literal[]): number {
  const bytes = literals.filter(isVariable).map((literal) => table.placeOf(nodeOf(literal)) >> 3);
  const window = Math.max(VECTOR_BYTES - 1, ...bytes) - (VECTOR_BYTES - 1);
  return bytes.every((byte) => byte >= window) ? window : -1;
}

/** Lanes beyond the literals are false. */
export function writeOperand(table: TableWriter, record: RecordWriter, at: number, literals: readonly Literal[]): void {
  const window = windowOf(table, literals);
  record.words(at + OperandField.Window, window);
  for (let lane = 0; lane < VECTOR_BYTES; lane++) {
    const literal = literals[lane] ?? FALSE;
    const bit = table.placeOf(nodeOf(literal));
    const mask = isVariable(literal) ? 1 << (bit & 7) : 0;
    record.bytes[at + OperandField.Masks + lane] = mask;
    record.bytes[at + OperandField.Expected + lane] = isNegated(literal) ? 0 : mask || 1;
    if (window < 0) record.bytes.writeUInt16LE(bit >> 3, at + OperandField.Picks + 2 * lane);
    else if (mask) record.bytes[at + OperandField.Picks + lane] = (bit >> 3) - window;
  }
}
