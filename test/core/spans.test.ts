import { expect, test } from "vitest";
import { spellSpan } from "../../core/spans.ts";

test.each([
  [1, {}, "1 frame"],
  [29, { frameUnit: "cycle" }, "29 cycles"],
  [[5, 9], { periodMs: 86_400_000 }, "5 to 9 days"],
  [1, { periodMs: 86_400_000 }, "1 day"],
  [[20, 40], { spacingMs: 600_000 }, "3.3 to 6.7 h"],
  [48, { periodMs: 3_600_000 }, "48 h"],
  [96, { periodMs: 3_600_000 }, "4 days"],
  [5, { periodMs: 100 }, "0.5 s"],
])("%j frames at %j are %s", (frames, pace, words) => expect(spellSpan(frames, pace)).toBe(words));
