/**
 * Each atom, alone and joined to each of the formulas that would warn of many, but trouble some survivors. The search
 * passes over these: its sample holds too few survivors to show what it is worth to spare the last of them.
 */
import type { Formula } from "../../logic/syntax/syntax.ts";
import type { Leads } from "../selection/alarms.ts";
import type { Cost } from "../selection/cost.ts";
import type { Merits } from "./merits.ts";
import { both, fewOfEachShape, isAllowed, netOf } from "./shapes.ts";
import type { Truths } from "./truths.ts";
import { ranked, type Score } from "./tuning.ts";
import type { Vocabulary } from "./vocabulary.ts";

export class Narrowing {
  /** By the wide formula, from all rounds so far. */
  private readonly narrowed = new Map<Formula, Formula[]>();

  constructor(
    private readonly truths: Truths,
    private readonly merits: Merits,
    private readonly cost: Cost,
    private readonly vocabulary: Vocabulary,
  ) {}

  /** `found` and `ranking` are the search's formulas and atoms, best first. */
  beside(before: Leads, found: readonly Formula[], ranking: readonly Formula[]): Formula[] {
    const { cost, merits, vocabulary } = this;
    const { beam, complete, work } = vocabulary.settings;
    const isWhole = (formula: Formula) =>
      merits
        .changesBy(formula, before)
        .some(({ gain, falseAlarms }) => !falseAlarms && gain > complete * cost.failures);
    if (cost.allowed === 0 || found.slice(0, beam).some(isWhole)) return [];
    const width = 2 * beam;
    const atoms = ranking.slice(0, work / (width * this.truths.lanes.words));
    const singles = atoms.filter((atom) => isAllowed(atom, vocabulary));
    const promise: Score = (formula) => {
      const { gain, falseAlarms } = cost.changeBy(merits.alarmsOf(formula), before);
      return falseAlarms > 0 ? gain / (falseAlarms + cost.allowed) : 0;
    };
    for (const wide of fewOfEachShape(ranked([...found, ...singles], promise), width)) {
      if (!this.narrowed.has(wide)) this.narrowed.set(wide, this.narrow(wide, atoms));
    }
    return [singles, ...this.narrowed.values()].flat();
  }

  /** With each atom that spares some of its survivors, where the two together say more than chance would. */
  private narrow(wide: Formula, atoms: readonly Formula[]): Formula[] {
    const { truths, merits, vocabulary } = this;
    return atoms
      .map((atom) => both(truths.keep(wide), truths.keep(atom)))
      .filter((joined) => isAllowed(joined, vocabulary) && merits.survivorsOf(joined) < merits.survivorsOf(wide))
      .filter((joined) => netOf(merits.contrastOf(joined), joined, vocabulary) > 0);
  }
}
