/** Rows from a workbook, Parquet or records as CSV, so that they are then read as any other table. */
import type { DecimalMark } from "../../../../core/cells.ts";

const CHUNK_LENGTH = 1 << 20;

export function* csvChunks(rows: Iterable<readonly unknown[]>, mark: DecimalMark = "."): Generator<Buffer> {
  let text = "";
  for (const row of rows) {
    text += `${row.map((cell) => spell(cell, mark)).join(",")}\n`;
    if (text.length < CHUNK_LENGTH) continue;
    yield Buffer.from(text);
    text = "";
  }
  yield Buffer.from(text);
}

function spell(cell: unknown, mark: DecimalMark): string {
  if (typeof cell === "number" && mark === ",") return `"${String(cell).replace(".", mark)}"`;
  if (typeof cell === "string") return `"${cell.replaceAll('"', '""')}"`;
  return typeof cell === "object" && cell !== null ? "[object]" : String(cell ?? "");
}
