import fc from "fast-check";
import { expect, test } from "vitest";
import { combination, gram, productsWith, sortedPresent } from "../../core/columns.ts";
import { seeded } from "../../core/random.ts";

const dot = (left, right) => [...left].reduce((total, value, at) => total + value * right[at], 0);

/** Small whole numbers, whose sums are exact in any order. Shapes vary, so that each call meets what the last left. */
function forColumns(check) {
  const shapes = [fc.nat(), fc.integer({ min: 1, max: 70 }), fc.integer({ min: 0, max: 40 })];
  const property = fc.property(...shapes, (seed, count, rows) => {
    const random = seeded(seed);
    const vector = (length) => Float64Array.from({ length }, () => Math.floor(19 * random()) - 9);
    check(
      Array.from({ length: count }, () => vector(rows)),
      vector,
    );
  });
  fc.assert(property, { seed: 1 });
}

test.each([Float32Array, Float64Array])("products and combinations of %o are those of the definition", (Type) => {
  forColumns((doubles, vector) => {
    const columns = doubles.map((column) => Type.from(column));
    const [own, weights] = [vector(columns[0].length), vector(columns.length)];
    const rows = [...own.keys()].map((row) => columns.map((column) => column[row]));
    expect([...productsWith(own, columns)]).toEqual(columns.map((column) => dot(column, own)));
    expect([...combination(columns, weights)]).toEqual(rows.map((row) => dot(row, weights)));
  });
});

test("a Gram matrix has the product of each pair of columns", () => {
  forColumns((columns) => {
    const expected = columns.map((one) => columns.map((other) => dot(one, other)));
    expect(gram(columns).map((row) => [...row])).toEqual(expected);
  });
  expect(gram([])).toEqual([]);
});

test("missing values in one call do not reach the next", () => {
  const missing = new Float64Array(100_000).fill(Number.NaN);
  expect([...productsWith(missing, [missing, missing])]).toEqual([Number.NaN, Number.NaN]);
  expect([...productsWith(Float64Array.of(1, 2, 3), [Float32Array.of(4, 5, 6)])]).toEqual([32]);
});

test("readings sort as the built-in sort has them, less the missing ones", () => {
  const agrees = (values) => {
    expect(sortedPresent(values)).toEqual(values.filter((value) => !Number.isNaN(value)).sort());
  };
  agrees(Float32Array.of(0, Number.NaN, -0, Infinity, -1, -Infinity));
  fc.assert(fc.property(fc.float32Array({ maxLength: 200, size: "max" }), agrees), { seed: 1 });
});
