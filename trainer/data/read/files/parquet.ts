/** A Parquet file as CSV, a row group at a time. */
import { buffer } from "node:stream/consumers";
import { type DecodedArray, parquetMetadata, parquetRead, parquetSchema, type SchemaElement } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { shortenFloat32 } from "../../../../core/cells.ts";
import { InputError } from "../../../../core/input-error.ts";
import { csvChunks } from "./csv.ts";

export async function* parquetAsCsv(chunks: AsyncIterable<Buffer>, path: string): AsyncGenerator<Buffer> {
  try {
    const file = Uint8Array.from(await buffer(chunks)).buffer;
    const metadata = parquetMetadata(file);
    const elements = parquetSchema(metadata).children.map(({ element }) => element);
    const spellers = elements.map(spellerOf);
    yield* csvChunks([elements.map(({ name }) => name)]);
    let rowStart = 0;
    for (const group of metadata.row_groups) {
      const rowCount = Number(group.num_rows);
      const columns = new Map<string, DecodedArray[]>(elements.map(({ name }) => [name, []]));
      await parquetRead({
        ...{ file, metadata, compressors, rowStart, rowEnd: rowStart + rowCount },
        onChunk: ({ columnName, columnData }) => columns.get(columnName)?.push(columnData),
      });
      yield* csvChunks(rowsOf([...columns.values()].map(cellsOf), spellers, rowCount));
      rowStart += rowCount;
    }
  } catch (error) {
    throw new InputError(`this is no readable Parquet file (${(error as Error).message})`, { file: path });
  }
}

type Speller = (cell: unknown) => unknown;

function cellsOf(pieces: readonly DecodedArray[]): ArrayLike<unknown> {
  return pieces.length === 1
    ? pieces[0]
    : ([] as unknown[]).concat(...pieces.map((piece) => (Array.isArray(piece) ? piece : Array.from<unknown>(piece))));
}

function* rowsOf(columns: readonly ArrayLike<unknown>[], spellers: readonly Speller[], rowCount: number) {
  for (let row = 0; row < rowCount; row++) yield columns.map((cells, column) => spellers[column](cells[row]));
}

/** A timestamp is by a wall clock, as pandas' are by default, unless the file says that it is in UTC. */
function spellerOf({ type, logical_type: logical, converted_type: converted }: SchemaElement): Speller {
  if (type === "FLOAT") return (cell) => (Number.isFinite(cell) ? shortenFloat32(cell as number) : undefined);
  const isUtc = logical?.type === "TIMESTAMP" ? logical.isAdjustedToUTC : converted?.startsWith("TIMESTAMP");
  const length = converted === "DATE" || logical?.type === "DATE" ? "yyyy-mm-dd".length : isUtc ? undefined : -1;
  return (cell) => (cell instanceof Date ? cell.toISOString().slice(0, length) : cell);
}
