/** What atoms and connectives mean within one frame, as conditions on that frame's readings. */

import { type Atom, type Comparison, chainOf, type Formula, type Pool } from "../syntax/syntax.ts";
import { ALWAYS, type Condition, type Diagrams, NEVER, numberOf } from "./diagram.ts";

export type Temporal = Exclude<Formula, Atom | { kind: "constant" }>;

/** Each frame has this many variables, and an older frame's come after a newer one's. */
export const FRAME_VARIABLES = 1 << 22;

const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);

/** A number's position among the 32-bit floats, which is all that a comparison sees of it. */
function rankOf(value: number): number {
  float[0] = value;
  return floatBits[0] < 0 ? -(floatBits[0] & 0x7fffffff) : floatBits[0];
}

/** A comparison of an integer with `value`, made from `atMost`. */
export function compared(
  diagrams: Diagrams,
  comparison: Comparison,
  value: number,
  atMost: (limit: number) => Condition,
): Condition {
  const [below, upTo] = [() => atMost(Math.ceil(value) - 1), () => atMost(Math.floor(value))];
  if (comparison === "<") return below();
  if (comparison === "<=") return upTo();
  if (comparison === ">") return diagrams.not(upTo());
  if (comparison === ">=") return diagrams.not(below());
  const equal = diagrams.choose(below(), NEVER, upTo());
  return comparison === "==" ? equal : diagrams.not(equal);
}

export class Propositions {
  private readonly variables = new Map<string, number>();
  private readonly codes = new Map<string, number>();

  constructor(
    readonly diagrams: Diagrams,
    readonly pool: Pool,
    /** The values that a signal or channel can take, where that is to be taken into account. */
    private readonly rangeOf?: (name: string) => readonly [number, number],
  ) {}

  /** The variable that `key` stands for, `lag` frames ago. The first variable of each frame is never given out. */
  variable(key: string, lag: number): number {
    return lag * FRAME_VARIABLES + 1 + numberOf(this.variables, key);
  }

  /** The formula `lag` frames ago, where `temporal` gives the meaning of its outermost temporal parts. */
  condition(formula: Formula, lag: number, temporal: (part: Temporal) => Condition): Condition {
    const { diagrams } = this;
    const inner = (part: Formula) => this.condition(part, lag, temporal);
    diagrams.spend(1);
    switch (formula.kind) {
      case "constant":
        return formula.value ? ALWAYS : NEVER;
      case "compare":
        return this.compare(formula.name, lag, formula.comparison, rankOf(formula.value));
      case "category":
        return this.compare(formula.name, lag, formula.comparison, numberOf(this.codes, formula.value));
      case "band":
        return this.band(formula.name, lag, formula.band);
      case "not":
        return diagrams.not(inner(formula.operand));
      case "implies":
        return diagrams.choose(inner(formula.left), inner(formula.right), ALWAYS);
      case "and":
      case "or":
        return this.joined(formula.kind, chainOf(formula).map(inner));
      default:
        return temporal(formula);
    }
  }

  /** By halves, since joining a long chain link by link takes quadratic time. */
  joined(kind: "and" | "or", parts: readonly Condition[]): Condition {
    if (parts.length <= 1) return parts[0] ?? (kind === "and" ? ALWAYS : NEVER);
    const half = parts.length >> 1;
    return this.diagrams[kind](this.joined(kind, parts.slice(0, half)), this.joined(kind, parts.slice(half)));
  }

  private compare(name: string, lag: number, comparison: Comparison, rank: number): Condition {
    const variable = this.variable(`reading ${name}`, lag);
    const [least, greatest] = this.rangeOf?.(name).map(rankOf) ?? [];
    const atMost = (limit: number) =>
      limit < least ? NEVER : limit >= greatest ? ALWAYS : this.diagrams.atMost(variable, limit);
    return compared(this.diagrams, comparison, rank, atMost);
  }

  private band(name: string, lag: number, band: number): Condition {
    const cuts = this.pool.bands.find((bands) => bands.name === name)?.cuts ?? [];
    const above = band > 0 ? this.compare(name, lag, ">=", rankOf(cuts[band - 1])) : ALWAYS;
    const below = band < cuts.length ? this.compare(name, lag, "<", rankOf(cuts[band])) : ALWAYS;
    return this.diagrams.and(above, below);
  }
}
