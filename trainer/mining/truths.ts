/**
 * Where candidate formulas hold, on lanes. This serves the search alone: channel values come from the WASM monitor,
 * and so do the results that are reported.
 */
import type { Atom, Formula } from "../logic/syntax.ts";
import type { Bits, Lanes } from "./lanes.ts";
import { and, atLeast, historically, not, once, or, since } from "./operators.ts";

/** What the atoms read. */
export interface Readings {
  /** A signal's or channel's values, one array for each life. */
  column(name: string): readonly Float32Array[];
  code(name: string, category: string): number;
}

/** Beyond this, the truths that are kept for reuse are dropped and made again. */
const MAX_KEPT_WORDS = 1 << 24;

export class Truths {
  private readonly spares: Bits[] = [];
  private readonly wanted = new WeakSet<Formula>();
  private readonly kept = [new Map<Formula, Bits>(), new Map<Formula, Bits>()];
  private readonly ranges = new Map<string, Bits>();

  constructor(
    readonly lanes: Lanes,
    private readonly readings: Readings,
  ) {}

  /** Where the formula is true, and neither false nor unknown. Valid until the next call. */
  of(formula: Formula): Bits {
    if ((this.kept[0].size + this.kept[1].size + this.ranges.size) * this.lanes.words > MAX_KEPT_WORDS) {
      for (const store of [...this.kept, this.ranges]) store.clear();
    }
    return this.evaluate(formula, false, 0);
  }

  /** Marks a formula that many candidates will contain, so that it is worked out once. */
  keep<Kept extends Formula>(formula: Kept): Kept {
    this.wanted.add(formula);
    return formula;
  }

  /**
   * Every operator but negation is monotone, so three-valued truth needs just two readings of a formula: with unknown
   * atoms as false, or, `leniently`, as true. Spare vectors below `depth` are in use.
   */
  private evaluate(formula: Formula, leniently: boolean, depth: number): Bits {
    const kept = this.kept[+leniently];
    const known = kept.get(formula);
    if (known) return known;
    if (!this.wanted.has(formula)) return this.apply(formula, leniently, depth, this.spare(depth));
    const bits = this.apply(formula, leniently, depth, this.lanes.blank());
    kept.set(formula, bits);
    return bits;
  }

  private apply(formula: Formula, leniently: boolean, depth: number, out: Bits): Bits {
    const { lanes } = this;
    if ("name" in formula) return this.atom(formula, leniently, out);
    if (formula.kind === "not") return not(lanes, this.evaluate(formula.operand, !leniently, depth + 1), out);
    const bounds = "bounds" in formula ? formula.bounds : undefined;
    if ("left" in formula) {
      const left = this.evaluate(formula.left, leniently, depth + 1);
      const right = this.evaluate(formula.right, leniently, depth + 2);
      if (formula.kind === "and") return and(left, right, out);
      if (formula.kind === "since" && bounds) return since(lanes, left, right, bounds, out, this.spare(depth + 3));
    } else if ("operand" in formula && bounds) {
      const operand = this.evaluate(formula.operand, leniently, depth + 1);
      if (formula.kind === "once") return once(lanes, operand, bounds, out);
      if (formula.kind === "historically") return historically(lanes, operand, bounds, out);
      if (formula.kind === "count" && formula.comparison === ">=") {
        return atLeast(lanes, operand, bounds, formula.value, out);
      }
    }
    throw new Error(`The miner makes no such "${formula.kind}" formula`);
  }

  private atom(atom: Atom, leniently: boolean, out: Bits): Bits {
    if (atom.kind === "band") throw new Error("The miner makes no bands");
    const { name, comparison } = atom;
    const value = atom.kind === "category" ? this.readings.code(name, atom.value) : Math.fround(atom.value);
    const present = this.between(name, -Infinity, Infinity);
    const low = comparison === "<=" || comparison === ">" ? -Infinity : value;
    const high = comparison === ">=" || comparison === "<" ? Infinity : value;
    const inside = this.between(name, low, high);
    const flip = comparison.endsWith("=") && comparison !== "!=" ? 0 : -1;
    for (let at = 0; at < out.length; at++) out[at] = (inside[at] ^ flip) & present[at];
    return leniently ? or(out, not(this.lanes, present, this.lanes.blank()), out) : out;
  }

  private between(name: string, low: number, high: number): Bits {
    const key = `${low} ${high} ${name}`;
    const bits = this.ranges.get(key) ?? this.lanes.between(this.readings.column(name), low, high);
    this.ranges.set(key, bits);
    return bits;
  }

  private spare(depth: number): Bits {
    this.spares[depth] ??= this.lanes.blank();
    return this.spares[depth];
  }
}
