import fc from "fast-check";
import { expect, test } from "vitest";
import { sortedPresent } from "../../../trainer/learn/features/spread.ts";

test("readings sort as the built-in sort has them, less the missing ones", () => {
  const agrees = (values) => {
    expect(sortedPresent(values)).toEqual(values.filter((value) => !Number.isNaN(value)).sort());
  };
  agrees(Float32Array.of(0, Number.NaN, -0, Infinity, -1, -Infinity));
  fc.assert(fc.property(fc.float32Array({ maxLength: 200, size: "max" }), agrees), { seed: 1 });
});
