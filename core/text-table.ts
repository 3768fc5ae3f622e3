/** A small table for people, whether it goes to a terminal or a page. */
export interface HeadedRows {
  readonly header: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

/** Rows of cells as lines of text, in columns. */
export function textTable(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => {
      widths[column] = Math.max(widths[column] ?? 0, cell.length);
    });
  }
  const line = (row: readonly string[]) => row.map((cell, column) => cell.padEnd(widths[column])).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
