/**
 * Work on long columns, by assembly/algebra.ts. Copying them there costs little beside what SIMD saves, and WASM is
 * fast from its first call, where most of a short run would pass before JavaScript is.
 */
import { compileModule, PAGE_BYTES } from "./wasm.ts";

/** All of one type and length. */
export type Columns = readonly Float32Array[] | readonly Float64Array[];

type Kernel = (valueBytes: number, matrix: number, count: number, bytes: number, vector: number, out: number) => void;

interface Algebra {
  readonly memory: WebAssembly.Memory;
  readonly STRIDE_ROWS: WebAssembly.Global;
  readonly productsOf: Kernel;
  readonly combinationOf: Kernel;
  sortPresent(bytes: number): number;
}

const DOUBLE_BYTES = Float64Array.BYTES_PER_ELEMENT;
/** So many columns stay in the cache while all the others pass by. */
const TILE_COLUMNS = 32;
const SORTING_BYTES = 1024;

let compiled: WebAssembly.Module | undefined;
let loaded: Algebra | undefined;

/** With at least that much memory. Growing one would detach its buffer, and V8 would then slow every typed array. */
function algebraWith(bytes: number): Algebra {
  if (loaded && bytes <= loaded.memory.buffer.byteLength) return loaded;
  compiled ??= compileModule("algebra");
  const memory = new WebAssembly.Memory({ initial: Math.ceil((2 * bytes + 1) / PAGE_BYTES) });
  loaded = new WebAssembly.Instance(compiled, { env: { memory } }).exports as unknown as Algebra;
  return loaded;
}

/** Columns in the module's memory, with room for a vector and a result. Making the next one overwrites it. */
class Layout {
  readonly algebra: Algebra;
  readonly valueBytes: number;
  /** Of a column, with the zeros that fill its last stride. */
  readonly bytes: number;
  readonly vector: Float64Array;
  readonly out: Float64Array;

  constructor(columns: Columns) {
    const stride: number = algebraWith(0).STRIDE_ROWS.value;
    const [first = new Float64Array()] = columns;
    const rows = Math.ceil(first.length / stride) * stride;
    this.valueBytes = first.BYTES_PER_ELEMENT;
    this.bytes = rows * this.valueBytes;
    const [end, room] = [columns.length * this.bytes, Math.max(rows, columns.length)];
    this.algebra = algebraWith(end + 2 * room * DOUBLE_BYTES);
    const { memory } = this.algebra;
    const values = new (first instanceof Float64Array ? Float64Array : Float32Array)(memory.buffer);
    for (const [at, column] of columns.entries()) {
      values.set(column, at * rows);
      values.fill(0, at * rows + column.length, (at + 1) * rows);
    }
    this.vector = new Float64Array(memory.buffer, end, room);
    this.out = new Float64Array(memory.buffer, end + room * DOUBLE_BYTES, room);
  }
}

function multiply(kernel: "productsOf" | "combinationOf", columns: Columns, by: ArrayLike<number>): Float64Array {
  const { algebra, valueBytes, bytes, vector, out } = new Layout(columns);
  vector.fill(0, by.length).set(by);
  algebra[kernel](valueBytes, 0, columns.length, bytes, vector.byteOffset, out.byteOffset);
  return out;
}

/** For each column, the sum of its products with `own`. */
export function productsWith(own: Float64Array, columns: Columns): Float64Array {
  return multiply("productsOf", columns, own).slice(0, columns.length);
}

/** The weighted sum of one or more columns. */
export function combination(columns: Columns, weights: ArrayLike<number>): Float64Array {
  return multiply("combinationOf", columns, weights).slice(0, columns[0]?.length);
}

/** The sums of the products of each pair of columns, as the rows of a matrix. */
export function gram(columns: readonly Float64Array[]): Float64Array[] {
  const { algebra, valueBytes, bytes, out } = new Layout(columns);
  const matrix = columns.map(() => new Float64Array(columns.length));
  for (let left = 0; left < columns.length; left += TILE_COLUMNS) {
    for (let row = left; row < columns.length; row++) {
      const count = Math.min(TILE_COLUMNS, row - left + 1);
      algebra.productsOf(valueBytes, left * bytes, count, bytes, row * bytes, out.byteOffset);
      for (let at = 0; at < count; at++) matrix[row][left + at] = matrix[left + at][row] = out[at];
    }
  }
  return matrix;
}

/** Without the missing values. It is several times as fast as the built-in sort. */
export function sortedPresent(values: Float32Array): Float32Array {
  const { memory, sortPresent } = algebraWith(2 * values.byteLength + SORTING_BYTES);
  const floats = new Float32Array(memory.buffer);
  floats.set(values);
  return floats.slice(0, sortPresent(values.byteLength));
}
