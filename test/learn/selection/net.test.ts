import { expect, test } from "vitest";
import { goalOf } from "../../../trainer/evaluation/params.ts";
import { parsePool } from "../../../trainer/index.ts";
import { withNet } from "../../../trainer/learn/selection/net.ts";

test("with components, the net keeps a rule that foretells a part's failure, and loses one that alarms in sound running", () => {
  const signals = [{ name: "rumble" }, { name: "flicker" }];
  const lives = ["a", "b", "c"].flatMap((unit) => {
    const rows = Array.from({ length: 200 }, (_, frame) => [+(frame >= 90 && frame < 100), +(frame === 120)]);
    const frames = Float32Array.from(rows.flat());
    const pump = { unit, component: "pump", frameCount: 100 };
    return [
      { unit, frames, frameCount: 200, ending: "open" },
      { ...pump, frames: frames.subarray(0, 200), ending: "failed" },
      { ...pump, frames: frames.subarray(200), firstFrame: 100, ending: "open" },
    ];
  });
  const learned = { pool: parsePool("component pump\nalarm worn for pump: rumble > 0"), rounds: [], warnings: [] };
  const net = parsePool("alarm rumbles: rumble > 0\nalarm flickers: flicker > 0");
  const { pool } = withNet(
    learned,
    () => [{ pool: net }],
    { signals, components: ["pump"], lives },
    goalOf({ lead: 10 }),
  );
  expect(pool.rules.map(({ name }) => name)).toEqual(["worn", "rumbles"]);
});
