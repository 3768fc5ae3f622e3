/**
 * Where candidate formulas hold, on lanes. This serves the search alone: channel values come from the WASM monitor,
 * and so do the results that are reported.
 */
import { categoryCode } from "../../../core/signal.ts";
import { type Atom, type Formula, opposite } from "../../logic/syntax/syntax.ts";
import type { Columns, Track } from "./columns.ts";
import { type Bits, fingerprint, type Lanes, popcount } from "./lanes.ts";
import { and, andNot, atLeast, historically, once, or, since } from "./operators.ts";

/** Beyond this, the truths that are kept for reuse are dropped and made again. */
const MAX_KEPT_WORDS = 1 << 24;

export class Truths {
  private readonly spares: Bits[] = [];
  private readonly wanted = new WeakSet<Formula>();
  private readonly kept = [new Map<Formula, Bits>(), new Map<Formula, Bits>()];
  private readonly tracks = new Map<string, Track[]>();
  private readonly ranges = new Map<string, Bits>();

  constructor(
    readonly lanes: Lanes,
    private readonly columns: Pick<Columns, "of" | "get">,
  ) {}

  /** Where the formula is true, and neither false nor unknown. Valid until the next call. */
  of(formula: Formula): Bits {
    if ((this.kept[0].size + this.kept[1].size + this.ranges.size) * this.lanes.words > MAX_KEPT_WORDS) {
      for (const store of [...this.kept, this.ranges]) store.clear();
    }
    return this.evaluate(formula, false, 0);
  }

  framesOf(formula: Formula): number {
    return framesIn(this.of(formula));
  }

  /** Whether it holds at most frames. */
  isUsual(formula: Formula): boolean {
    return 2 * this.framesOf(formula) > framesIn(this.lanes.alive);
  }

  /** Of an atom and its opposite, the one that is an event. */
  rarerOf(atom: Formula): Formula {
    return this.isUsual(atom) ? opposite(atom) : atom;
  }

  /** Keeps the first of those that hold at the same frames, and none that holds at all frames or at none. */
  distinct(atoms: readonly Atom[]): Atom[] {
    const prints = new Set([this.lanes.blank(), this.lanes.alive].map(fingerprint));
    return atoms.filter((atom) => prints.size < prints.add(fingerprint(this.of(this.keep(atom)))).size);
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
    if (formula.kind === "not") return andNot(lanes.alive, this.evaluate(formula.operand, !leniently, depth + 1), out);
    const bounds = "bounds" in formula ? formula.bounds : formula.kind === "previously" && { from: 1, to: 1 };
    if ("left" in formula) {
      const left = this.evaluate(formula.left, leniently, depth + 1);
      const right = this.evaluate(formula.right, leniently, depth + 2);
      if (formula.kind === "and") return and(left, right, out);
      if (formula.kind === "or") return or(left, right, out);
      if (formula.kind === "since" && bounds) return since(lanes, left, right, bounds, out, this.spare(depth + 3));
    } else if ("operand" in formula && bounds) {
      const operand = this.evaluate(formula.operand, leniently, depth + 1);
      if (formula.kind === "once" || formula.kind === "previously") return once(lanes, operand, bounds, out);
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
    const { signal } = this.columns.get(name);
    const value = atom.kind === "category" ? categoryCode(signal, atom.value) : Math.fround(atom.value);
    const present = this.between(name, -Infinity, Infinity);
    // Readings are 32-bit, so none lies between a value and this.
    const justAbove = value + Math.abs(value) * 1e-12 + Number.MIN_VALUE;
    const low = comparison === ">" || comparison === "<=" ? justAbove : value;
    const inside = this.between(name, low, comparison === "==" || comparison === "!=" ? value : Infinity);
    const negated = comparison === "<" || comparison === "<=" || comparison === "!=";
    // Where a reading is missing, it is neither inside nor outside.
    const decisive = negated === leniently ? inside : andNot(present, inside, out);
    if (leniently) return andNot(this.lanes.alive, decisive, out);
    out.set(decisive);
    return out;
  }

  private between(name: string, low: number, high: number): Bits {
    const key = `${low} ${high} ${name}`;
    const known = this.ranges.get(key);
    if (known) return known;
    const column = this.tracks.get(name) ?? this.columns.of(name, this.lanes.lives);
    const bits = this.lanes.between(column, low, high);
    this.tracks.set(name, column);
    this.ranges.set(key, bits);
    return bits;
  }

  private spare(depth: number): Bits {
    this.spares[depth] ??= this.lanes.blank();
    return this.spares[depth];
  }
}

function framesIn(bits: Bits): number {
  let frames = 0;
  for (let at = 0; at < bits.length; at++) frames += popcount(bits[at]);
  return frames;
}
