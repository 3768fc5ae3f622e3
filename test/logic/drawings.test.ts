import { expect, test } from "vitest";
import { drawingsOf, poolDot, svgOf } from "../../trainer/logic/rendering/drawings.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";

const POOL = parsePool(String.raw`
channel rul = 60 + (if x > 1 then -5 unknown 0 else 7)
tree "<b>&lt;\\N": if window[9] (x > 5 until x < 3) then alarm else ok
require answered: always (x > 1 -> eventually[0,100] (y > 1))
`);

test("each tree and automaton has a drawing, with its tests on it", () => {
  const drawings = drawingsOf(POOL);
  expect(drawings.map(({ title }) => title)).toEqual([
    "rul",
    String.raw`tree "<b>&lt;\\N"`,
    "require answered",
    "window[9] ((x > 5) until (x < 3))",
  ]);
  expect(drawings[0].dot).toContain("[label=unknown, style=dashed]");
  expect(drawings[2].dot).toContain('n0 -> n1 [label="x > 1 && !(y > 1)"]');
  expect(drawings[2].dot).toContain("62 more states");
  // That x is not also below 3 goes without saying.
  expect(drawings[3].dot).toContain('n0 -> n0 [label="x > 5"]');
});

test("Graphviz shows a name as text, whatever it holds", async () => {
  const [svg] = await svgOf([poolDot(POOL)]);
  expect(svg).toContain(String.raw`>tree &quot;&lt;b&gt;&amp;lt;\\N&quot;</text>`);
});
