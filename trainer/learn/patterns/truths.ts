/**
 * Where candidate formulas hold, on lanes. This serves the search alone: channel values come from the WASM monitor,
 * and so do the results that are reported.
 */
import { categoryCode } from "../../../core/signal.ts";
import { type Atom, type Formula, opposite } from "../../logic/syntax/syntax.ts";
import type { Columns } from "./columns.ts";
import { type Bits, fingerprint, type Lanes, popcount, type Truth } from "./lanes.ts";
import { and, andNot, atLeast, historically, once, or, since } from "./operators.ts";
import { lasting } from "./shapes.ts";
import type { Track } from "./tracks.ts";

/** Beyond this, the truths that are kept for reuse are dropped and made again. */
const MAX_KEPT_WORDS = 1 << 24;

export class Truths {
  private readonly spares: Bits[] = [];
  private readonly wanted = new WeakSet<Formula>();
  /** Strictly and leniently. Atoms are kept by their text too, since tuning makes the same ones again. */
  private readonly kept = [new Map<Formula | string, Truth>(), new Map<Formula | string, Truth>()];
  private readonly codes = new Map<string, Bits[]>();
  private readonly tracks = new Map<string, Track[]>();
  private keptWords = 0;

  constructor(
    readonly lanes: Lanes,
    private readonly columns: Pick<Columns, "of" | "get">,
  ) {}

  /** Where the formula is true, and neither false nor unknown. Valid until the next call. */
  of(formula: Formula): Truth {
    if (this.keptWords > MAX_KEPT_WORDS) {
      for (const store of [...this.kept, this.codes]) store.clear();
      this.keptWords = 0;
    }
    return this.evaluate(formula, false, 0);
  }

  private framesOf(formula: Formula): number {
    return framesIn(this.of(formula).bits);
  }

  /** The frames for which it holds on end, on average. NaN if it never does. */
  runOf(formula: Formula): number {
    const frames = this.framesOf(formula);
    return frames / (frames - this.framesOf(lasting(2, formula)));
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
    return atoms.filter((atom) => prints.size < prints.add(fingerprint(this.of(this.keep(atom)).bits)).size);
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
  private evaluate(formula: Formula, leniently: boolean, depth: number): Truth {
    const kept = this.kept[+leniently];
    const known = kept.get(formula);
    if (known) return known;
    const isWanted = this.wanted.has(formula);
    const truth =
      "name" in formula
        ? this.atom(formula, leniently)
        : this.apply(formula, leniently, depth, isWanted ? this.blank() : this.spare(depth));
    if (isWanted) kept.set(formula, this.lanes.pinpoint(truth));
    return truth;
  }

  private apply(formula: Exclude<Formula, Atom>, leniently: boolean, depth: number, out: Bits): Truth {
    const { lanes } = this;
    const bounds = "bounds" in formula ? formula.bounds : formula.kind === "previously" && { from: 1, to: 1 };
    if ("left" in formula) {
      const left = this.evaluate(formula.left, leniently, depth + 1);
      const right = this.evaluate(formula.right, leniently, depth + 2);
      if (formula.kind === "and") {
        const { places } = left.places.length < right.places.length ? left : right;
        return { bits: and(left.bits, right.bits, places, out), places };
      }
      if (formula.kind === "or") return lanes.anywhere(or(left.bits, right.bits, out));
      if (formula.kind === "since" && bounds) {
        return lanes.anywhere(since(lanes, left.bits, right.bits, bounds, out, this.spare(depth + 3)));
      }
    } else if ("operand" in formula) {
      const { kind } = formula;
      const { bits } = this.evaluate(formula.operand, leniently !== (kind === "not"), depth + 1);
      if (kind === "not") return lanes.anywhere(andNot(lanes.alive, bits, out));
      if (bounds && (kind === "once" || kind === "previously")) return lanes.anywhere(once(lanes, bits, bounds, out));
      if (bounds && kind === "historically") return lanes.anywhere(historically(lanes, bits, bounds, out));
      if (bounds && kind === "count" && formula.comparison === ">=") {
        return lanes.anywhere(atLeast(lanes, bits, bounds, formula.value, out));
      }
    }
    throw new Error(`The miner makes no such "${formula.kind}" formula`);
  }

  private atom(atom: Atom, leniently: boolean): Truth {
    if (atom.kind === "band") throw new Error("The miner makes no bands");
    const [kept, text] = [this.kept[+leniently], `${atom.comparison} ${atom.value} ${atom.name}`];
    const known = kept.get(text);
    if (known) return known;
    const { name, comparison } = atom;
    const isDenial = comparison === "<" || comparison === "<=" || comparison === "!=";
    let bits: Bits;
    if (leniently || isDenial) {
      // Where a reading is missing, neither an atom nor its opposite holds.
      const present = { kind: "compare", name, comparison: ">=", value: -Infinity } as const;
      const among = leniently ? this.lanes.alive : this.atom(present, false).bits;
      bits = andNot(among, this.atom(opposite(atom) as Atom, false).bits, this.blank());
    } else {
      const { signal } = this.columns.get(name);
      const value = atom.kind === "category" ? categoryCode(signal, atom.value) : Math.fround(atom.value);
      // Readings are 32-bit, so none lies between a value and this.
      const least = comparison === ">" ? value + Math.abs(value) * 1e-12 + Number.MIN_VALUE : value;
      bits =
        comparison === "==" ? this.equalTo(name, value) : this.lanes.from(this.tracksOf(name), least, this.blank());
    }
    const truth = this.lanes.anywhere(bits);
    kept.set(text, truth);
    return truth;
  }

  /** Where one code of a column is wanted, so are the others, and one pass finds 32 of them. */
  private equalTo(name: string, value: number): Bits {
    const first = value - (value & 31);
    const key = `${first} ${name}`;
    const codes = this.codes.get(key) ?? this.lanes.byCode(this.tracksOf(name), first, () => this.blank());
    this.codes.set(key, codes);
    return codes[value & 31] ?? this.blank();
  }

  private tracksOf(name: string): Track[] {
    const tracks = this.tracks.get(name) ?? this.columns.of(name, this.lanes.lives);
    this.tracks.set(name, tracks);
    return tracks;
  }

  /** For a truth that is kept. */
  private blank(): Bits {
    this.keptWords += this.lanes.words;
    return this.lanes.blank();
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
