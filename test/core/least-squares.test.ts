import fc from "fast-check";
import { expect, test } from "vitest";
import { gram } from "../../core/columns.ts";
import { covariances, dot, Surgeon, solver, times } from "../../core/least-squares.ts";
import { seeded } from "../../core/random.ts";

function problemOf(seed, size) {
  const random = seeded(seed);
  const vector = (length) => Float64Array.from({ length }, () => random() - 0.5);
  return { matrix: gram(Array.from({ length: size }, () => vector(3 * size))), values: vector(size) };
}

const forProblems = (check) => fc.assert(fc.property(fc.nat(), fc.integer({ min: 3, max: 12 }), check), { seed: 1 });

test("covariances are weighted, and a missing value counts as the mean", () => {
  const matrix = covariances(
    [
      [0, 4, Number.NaN],
      [1, 5, 2],
    ],
    [3, 1, 4],
  );
  for (const value of matrix.flatMap((row) => [...row])) expect(value).toBeCloseTo(1.5);
});

test("solving undoes multiplying", () => {
  forProblems((seed, size) => {
    const { matrix, values } = problemOf(seed, size);
    for (const [at, value] of solver(matrix)(times(matrix, values)).entries()) expect(value).toBeCloseTo(values[at], 8);
  });
});

test("the surgeon leaves the best fit without the dropped unknowns, at the cost that it foretold", () => {
  forProblems((seed, size) => {
    const { matrix, values } = problemOf(seed, size);
    const pruned = values.slice();
    const surgeon = new Surgeon(matrix, pruned);
    const cost = surgeon.costOf([0, 1]);
    surgeon.remove([0, 1]);
    const change = pruned.map((value, at) => value - values[at]);
    const slopes = times(matrix, change);
    expect(dot(change, slopes)).toBeCloseTo(cost, 8);
    for (const zero of [pruned[0], pruned[1], ...slopes.slice(2)]) expect(zero).toBeCloseTo(0, 8);
  });
});
