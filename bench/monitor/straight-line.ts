/** The baselines' common form: a pool of up to 32 rules as a list of steps, each operator a shift register. */
import { printFormula } from "../../trainer/logic/syntax/print.ts";
import { type Formula, formulasOf, operandsOf, type Pool } from "../../trainer/logic/syntax/syntax.ts";

export interface Step {
  readonly formula: Formula;
  /** Positions of earlier steps. Equal sub-formulas are one step, as they are in a table. */
  readonly operands: readonly number[];
  /** The register's bits that lie within the operator's bound. */
  readonly mask: number;
}

export function stepsOf(pool: Pool): { steps: Step[]; verdicts: number[] } {
  const steps: Step[] = [];
  const positions = new Map<string, number>();
  const add = (formula: Formula): number => {
    const text = printFormula(formula);
    const known = positions.get(text);
    if (known !== undefined) return known;
    const operands = operandsOf(formula).map(add);
    const mask = "bounds" in formula && formula.bounds ? 2 ** (formula.bounds.to + 1) - 1 : 0;
    positions.set(text, steps.length);
    return steps.push({ formula, operands, mask }) - 1;
  };
  return { verdicts: pool.rules.flatMap(formulasOf).map(add), steps };
}

function javaScriptFor({ formula, operands, mask }: Step, position: number, pool: Pool): string {
  const [p, q] = operands.map((operand) => `v${operand}`);
  const register = `r${position}`;
  switch (formula.kind) {
    case "compare": {
      const signal = pool.signals.findIndex(({ name }) => name === formula.name);
      return `+(frames[at + ${signal}] ${formula.comparison} ${Math.fround(formula.value)})`;
    }
    case "not":
      return `${p} ^ 1`;
    case "and":
      return `${p} & ${q}`;
    case "or":
      return `${p} | ${q}`;
    case "implies":
      return `(${p} ^ 1) | ${q}`;
    case "once":
      return `+((${register} = (${register} << 1 | ${p}) & ${mask}) !== 0)`;
    case "historically":
      return `+((${register} = (${register} << 1 | ${p}) & ${mask}) === ${mask})`;
    case "since":
      return `+((${register} = (${register} << 1 & -${p} | ${q}) & ${mask}) !== 0)`;
    default:
      throw new Error(`the baseline has no ${formula.kind}`);
  }
}

/** The pool as one generated function with no branches, its registers in local variables. */
export function straightLineJavaScript(pool: Pool): (frames: Float32Array) => Uint32Array {
  const { steps, verdicts } = stepsOf(pool);
  const width = pool.signals.length;
  return new Function(
    "frames",
    `const rules = new Uint32Array(frames.length / ${width});
    ${steps.map(({ mask }, position) => (mask ? `let r${position} = 0;` : "")).join("")}
    for (let frame = 0, at = 0; frame < rules.length; frame++, at += ${width}) {
      ${steps.map((step, position) => `const v${position} = ${javaScriptFor(step, position, pool)};`).join("\n")}
      rules[frame] = ${verdicts.map((verdict, rule) => `v${verdict} << ${rule}`).join(" | ")};
    }
    return rules;`,
  ) as (frames: Float32Array) => Uint32Array;
}
