/** The text cases, each through the definition and through the compiled monitor. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Monitor } from "../../host/runtime/monitor.ts";
import { compile } from "../../trainer/compiler/compile.ts";
import { checkPool } from "../../trainer/logic/checks/checks.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { UNKNOWN, verdictsOf } from "../support/definition.ts";
import { monitored } from "./proofs.ts";

/** Each case's title, its rule text, and its lines that begin with `mark`. */
function casesIn(file, mark) {
  const cases = readFileSync(new URL(`cases/${file}`, import.meta.url), "utf8")
    .split(/^== /m)
    .slice(1);
  return cases.map((text) => {
    const [title, ...lines] = text.split(/\r?\n/);
    const marked = lines.filter((line) => line.startsWith(mark));
    return [title, lines.filter((line) => !marked.includes(line)).join("\n"), marked.map((line) => line.slice(2))];
  });
}

test.each(casesIn("verdicts.txt", "|"))("%s", (_, text, lines) => {
  const rows = new Map(lines.map((line) => line.split(/ +/)).map(([name, ...cells]) => [name, cells]));
  const pool = parsePool(text);
  const monitor = Monitor.loadSync(compile(pool));
  const reading = ({ name, categories }, frame) => {
    const cell = rows.get(name)[frame];
    return categories && cell !== "?" ? monitor.code(name, cell) : Number(cell);
  };
  const expected = pool.rules.map(({ name }) =>
    Float32Array.from(rows.get(name), (cell) => (cell === "?" ? UNKNOWN : Number(cell))),
  );
  const frames = Float32Array.from(
    [...expected[0].keys()].flatMap((frame) => pool.signals.map((signal) => reading(signal, frame))),
  );
  expect(verdictsOf(pool, frames)).toEqual(expected);
  expect(monitored(monitor, frames)).toEqual(expected);
});

test.each(casesIn("mistakes.txt", "!"))("%s", (_, text, [message]) => {
  expect(() => {
    const pool = parsePool(text, "a.rules");
    checkPool(pool);
    compile(pool);
  }).toThrow(`a.rules:${message}`);
});
