import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../../core/input-error.ts";
import { seeded } from "../../../core/random.ts";
import { compile } from "../../../trainer/compiler/compile.ts";
import { measureParts } from "../../../trainer/logic/syntax/measure.ts";
import { parsePool } from "../../../trainer/logic/syntax/parse.ts";
import { printPool } from "../../../trainer/logic/syntax/print.ts";
import { learn } from "./learning.ts";

/** Each is named after a channel that the learner would like to make. */
const SIGNALS = {
  wear: (share, random) => share + 0.1 * random(),
  age: (share) => share,
  rul: () => 7,
  regime: (_, random) => Math.floor(2 * random()),
  pattern: () => Number.NaN,
  wear_z: (share, random) => (random() < 0.7 ? Number.NaN : share),
  rul_line: (share, random) => 1e28 * (share + random()),
  rul_sum: (share, random) => 1e-25 * (share + random()),
  causes: (share, random) => (random() < 0.1 * share ? Math.round(1 / random() ** 3) : 0),
  mode: (share) => Math.floor(1.99 * share),
};

const fleets = fc
  .record({
    names: fc.subarray(Object.keys(SIGNALS), { minLength: 1, maxLength: 4 }),
    lives: fc.array(
      fc.tuple(fc.integer({ min: 1, max: 60 }), fc.constantFrom("failed", "failed", "open", "repaired")),
      {
        minLength: 1,
        maxLength: 30,
        size: "max",
      },
    ),
    seed: fc.nat(),
  })
  .map(({ names, lives, seed }) => {
    const random = seeded(seed);
    const framesOf = (count) =>
      Float32Array.from({ length: count * names.length }, (_, at) =>
        SIGNALS[names[at % names.length]](Math.floor(at / names.length) / count, random),
      );
    return {
      signals: names.map((name) => ({ name, ...(name === "mode" && { categories: ["new", "old"] }) })),
      columns: { names },
      lives: lives.map(([frameCount, ending], unit) => ({
        unit: `${unit}`,
        frames: framesOf(frameCount),
        frameCount,
        ending,
      })),
    };
  });

test("any fleet gives a pool within the budget that reads back the same, or is refused with the reason", () => {
  const holds = (fleet, lead, maxFormulas) => {
    try {
      const { pool } = learn(fleet, { lead, maxFormulas });
      expect(printPool(pool)).not.toMatch(/NaN|Infinity/);
      expect(compile(parsePool(printPool(pool)))).toEqual(compile(pool));
      expect(measureParts(pool).wear?.formulas ?? 0).toBeLessThanOrEqual(maxFormulas);
    } catch (error) {
      if (!(error instanceof InputError && /too short|nothing could be learned/.test(error.message))) throw error;
    }
  };
  const [leads, budgets] = [fc.constantFrom(1, 2, 5, 12, 100), fc.constantFrom(1, 2, 4, 32)];
  fc.assert(fc.property(fleets, leads, budgets, holds), { seed: 1, numRuns: 25, endOnFailure: true });
});
