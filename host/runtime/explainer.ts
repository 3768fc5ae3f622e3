/** Follows one engine frame by frame, so that it can give the account of any alarm that the engine raises. */
import { accountOf, type Evidence, type Occasion } from "./account/account.ts";
import { type Blame, blameConditions, blameJudged } from "./account/blame.ts";
import { NO_CLUES } from "./account/clues.ts";
import { RecallPlan, Recollection, type SavedRecollection } from "./account/recollection.ts";
import type { Engine } from "./engine.ts";
import type { Monitor } from "./monitor.ts";

/** It holds only for the monitor that saved it. */
export interface SavedExplainer extends SavedRecollection {
  readonly checksum: number;
}

/** Where nothing better is known, this many of the signals beneath a rule are listed. */
const MOST_LISTED = 6;

const plans = new WeakMap<Monitor, RecallPlan>();

export class Explainer {
  readonly recollection: Recollection;

  constructor(
    private readonly monitor: Monitor,
    private readonly engine: Engine,
    saved?: SavedExplainer,
  ) {
    const { clues = NO_CLUES, lead } = monitor.description;
    const plan = plans.get(monitor) ?? new RecallPlan(clues, engine, lead);
    plans.set(monitor, plan);
    this.recollection = new Recollection(plan, engine, saved?.checksum === monitor.checksum ? saved : undefined);
  }

  /** Of a rule that fires at the frame just noted. */
  accountOf(rule: number, left: Pick<Occasion, "rul" | "interval">): { summary: string; evidence: Evidence[] } {
    const { description } = this.monitor;
    return accountOf({ rule: description.rules[rule], ...left }, this.blame(rule), description);
  }

  save(): SavedExplainer {
    return { checksum: this.monitor.checksum, ...this.recollection.save() };
  }

  blame(rule: number): Blame {
    const { engine, recollection } = this;
    const { judged, lookbacks, complaints } = recollection.plan.clues;
    const conditions = engine.cited(rule);
    if (judged[rule]?.length) {
      const found = conditions.map((condition) => complaints[condition]).find(Boolean);
      const complaint = found
        ? { ...found, average: found.average === undefined ? undefined : engine.channel(found.average) }
        : undefined;
      return { ...blameJudged(judged[rule], recollection), complaint };
    }
    const cited = conditions.flatMap((condition) => lookbacks[condition] ?? []);
    const blame = blameConditions(cited, recollection, engine);
    if (blame.sightings.length + blame.departures.length > 0) return blame;
    const signals = this.monitor.description.rules[rule].signals.slice(0, MOST_LISTED);
    const departures = signals.map((signal) => ({ signal, value: engine.reading(signal), expected: Number.NaN }));
    return { sightings: [], departures };
  }
}
