import { expect, test } from "vitest";
import { spreadOf } from "../../../trainer/learn/features/spread.ts";

test("a spread leaves out missing readings and distant codes, and keeps a long tail", () => {
  const body = Array.from({ length: 100 }, (_, at) => at % 10);
  expect(spreadOf(Float32Array.of(...body, -9999, -9999, Number.NaN, 20, 50))).toMatchObject({ low: 0, high: 50 });
});
