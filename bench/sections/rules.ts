/** The way from rule text to a monitor: parsing, checks and automata. */

import { seeded } from "../../core/random.ts";
import { compile } from "../../trainer/compiler/compile.ts";
import { checkPool } from "../../trainer/logic/checks/checks.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { race, report } from "../support/measure.ts";

/** Rules of the shapes that experts write, each on three of the signals. */
function ruleText(rules: number, signals: number): string {
  const random = seeded(rules);
  const below = (count: number) => Math.floor(random() * count);
  const lines = Array.from({ length: rules }, (_, at) => {
    const first = below(signals);
    const [p, q, r] = [0, 1 + below(3), 4 + below(3)].map((step) => `(s${(first + step) % signals} > ${below(1000)})`);
    const shapes = [
      `alarm r${at}: historically[0,${1 + below(9)}] ${p} && once[0,${below(300)}] !${q}`,
      `alarm r${at}: once[0,29] (${p} && historically[0,4] (${q} || !${r}))`,
      `alarm r${at}: (${p} since[0,${below(60)}] !${q}) && count[0,49] ${r} >= 3`,
      `alarm r${at}: window[30] (${p} until !${q})`,
      `require r${at}: always (${p} -> eventually[0,${1 + below(20)}] !${q})`,
    ];
    return shapes[at % shapes.length];
  });
  return lines.join("\n");
}

export async function run(): Promise<void> {
  for (const [rules, signals] of [
    [32, 14],
    [1000, 256],
    [1000, 14],
  ]) {
    const text = ruleText(rules, signals);
    const pool = parsePool(text);
    const times = await race(
      { parse: () => parsePool(text), check: () => checkPool(pool), compile: () => compile(pool) },
      3,
    );
    const subject = `${rules} rules over ${signals} signals`;
    report(`${subject}: parsing, against compiling`, times.parse / times.compile, "times");
    report(`${subject}: checking, against compiling`, times.check / times.compile, "times");
    report(`${subject}: all three`, (times.parse + times.check + times.compile) / 1e6, "ms");
  }
}
