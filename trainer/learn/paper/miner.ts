/** The Bayesian contrastive miner: formulas that tell failure windows from normal ones. */
import type { Random } from "../../../core/random.ts";
import { chained, type Formula } from "../../logic/syntax/syntax.ts";
import { type Contrast, type Examples, weigh } from "./contrast.ts";
import { type Hypothesis, Sampler, type Scored } from "./sampler.ts";
import { type Proposition, TEMPLATES } from "./templates.ts";
import type { Row, Timeline } from "./timeline.ts";

const BURN_IN = 500;
const ITERATIONS = 2000;
const KEPT = 10;
/** Longer conjunctions are sampled but not kept: they are hard to read, and fit the noise. */
const MAX_CONJUNCTS = 4;
/** Instances whose windows are remembered. The chain keeps coming back to the few that it stands on. */
const REMEMBERED = 61;

export interface Mined {
  readonly formula: Formula;
  /** Those that satisfy it. */
  readonly windows: Row;
}

export class Miner {
  private readonly instanceCounts: number[];
  private readonly remembered: { key: number; readonly windows: Row }[];
  private readonly scratch: Row;

  constructor(
    private readonly timeline: Timeline,
    private readonly propositions: readonly Proposition[],
  ) {
    this.instanceCounts = TEMPLATES.map(({ arity }) => propositions.length ** arity);
    this.remembered = Array.from({ length: REMEMBERED }, () => ({ key: -1, windows: timeline.blank() }));
    this.scratch = timeline.blank();
  }

  /** The best formulas that hold in failure windows and not in normal ones, then the best for the other way round. */
  mine({ failure, normal }: Contrast, random: Random): Mined[] {
    return [...this.explain(failure, normal, random), ...this.explain(normal, failure, random)].map((hypothesis) =>
      this.realise(hypothesis),
    );
  }

  realise({ template, instances }: Hypothesis): Mined {
    // A window to each conjunct means the same as one for all, and takes small automata that trees can share.
    const conjuncts = [...new Set(instances)]
      .sort((first, second) => first - second)
      .map((instance): Formula => {
        const operand = TEMPLATES[template].formula(this.firstOf(instance).atom, this.secondOf(instance).atom);
        return { kind: "window", frames: this.timeline.window, operand };
      });
    return {
      formula: chained("and", conjuncts),
      windows: this.conjunction(template, instances).slice(),
    };
  }

  private explain(wanted: Examples, unwanted: Examples, random: Random): Scored[] {
    const wantedTraces = weigh(wanted, this.scratch.fill(-1));
    const errorsOf = (template: number, instances: readonly number[]) => {
      const windows = this.conjunction(template, instances);
      return wantedTraces - weigh(wanted, windows) + weigh(unwanted, windows);
    };
    const sampler = new Sampler(this.instanceCounts, errorsOf, random);
    const best: Scored[] = [];
    for (let step = 0; step < BURN_IN; step++) sampler.step();
    // With many traces the chain seldom moves, so the runners-up are among the proposals that it turned down.
    for (let step = 0; step < ITERATIONS; step++) keepIfAmongBest(best, sampler.step());
    return best;
  }

  /** Valid until the next call. */
  private conjunction(template: number, instances: readonly number[]): Row {
    let windows = this.windowsOf(template, instances[0]);
    if (instances.length === 1) return windows;
    const { scratch } = this;
    scratch.set(windows);
    for (let next = 1; next < instances.length; next++) {
      windows = this.windowsOf(template, instances[next]);
      for (let at = 0; at < scratch.length; at++) scratch[at] &= windows[at];
    }
    return scratch;
  }

  private windowsOf(template: number, instance: number): Row {
    const key = instance * TEMPLATES.length + template;
    const slot = this.remembered[key % REMEMBERED];
    if (slot.key !== key) {
      slot.key = key;
      TEMPLATES[template].windows(this.firstOf(instance), this.secondOf(instance), this.timeline.window, slot.windows);
    }
    return slot.windows;
  }

  /** An instance is a number of two digits, each naming a proposition. */
  private firstOf(instance: number): Proposition {
    return this.propositions[instance % this.propositions.length];
  }

  private secondOf(instance: number): Proposition {
    return this.propositions[Math.floor(instance / this.propositions.length)];
  }
}

/** `best` stays in order of errors. Of one template's hypotheses with equal errors, it holds only the shortest. */
function keepIfAmongBest(best: Scored[], candidate: Scored): void {
  const { template, instances, errors } = candidate;
  if (instances.length > MAX_CONJUNCTS || (best.length === KEPT && errors > best[KEPT - 1].errors)) return;
  const twin = best.findIndex((kept) => kept.errors === errors && kept.template === template);
  if (twin < 0) best.push(candidate);
  else if (instances.length < best[twin].instances.length) best[twin] = candidate;
  else return;
  best.sort((first, second) => first.errors - second.errors || first.instances.length - second.instances.length);
  best.splice(KEPT);
}
