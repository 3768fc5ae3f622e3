/** The times at which a candidate could alarm: at each level of its estimate, or at once and after a wait. */
import { median } from "../../../core/statistics.ts";
import type { Fleet } from "../../data/fleet.ts";
import { chained, chainOf, type Formula, type Pool, type Rule, testsOf } from "../../logic/syntax/syntax.ts";
import { choice, quantity, roundedFor } from "../pool/writing.ts";
import { replay } from "../sample/replay.ts";
import type { Run } from "../sample/runs.ts";
import { type Alarms, replayRules } from "./alarms.ts";
import type { Cost } from "./cost.ts";
import type { Candidate } from "./proposer.ts";

export interface Timing {
  readonly pool: Pool;
  /** Without those that are censored. */
  readonly alarms: Alarms;
  /** What counts against it beside the cost of these alarms. */
  readonly handicap: number;
}

/** A wait of 0, and the one that would bring the usual warning to the wanted lead, if that is later. */
export function waitsOf(alarms: Alarms, cost: Cost): (Omit<Timing, "pool"> & { wait: number })[] {
  const { lives, leads } = alarms;
  const prompt = { wait: 0, alarms: cost.uncensored(alarms), handicap: 0 };
  // Most candidates are late, and a count tells that sooner than a median does.
  let moreEarly = 0;
  for (let at = 0; at < leads.length; at++) {
    if (leads[at] > 0 && cost.failed[lives[at]]) moreEarly += leads[at] > cost.goal.lead ? 1 : -1;
  }
  if (moreEarly < 0) return [prompt];
  const isWarning = (_: number, at: number) => leads[at] > 0 && cost.failed[lives[at]];
  const warned = leads.filter(isWarning);
  const wait = Math.round(median(warned) - cost.goal.lead);
  if (!(wait > 0)) return [prompt];
  // A wait that is longer than the life before it would be a stopwatch.
  if (wait > median(lives.filter(isWarning).map((life, at) => cost.lives[life].frameCount - warned[at])))
    return [prompt];
  // A wait spares no survivor: that its record ended first says nothing about the rule.
  const delayed = cost.uncensored({ lives, leads: leads.map((lead) => Math.max(0, lead - wait)) });
  return [prompt, { wait, alarms: delayed, handicap: cost.settings.worthWaiting * warned.length }];
}

export function timingsOf(candidate: Candidate, fleet: Fleet, cost: Cost): Timing[] {
  const { pool } = candidate;
  const [rule] = pool.rules;
  // Format 1 has no parts, and tells wear by its name.
  const isWear = rule.part ? rule.part === "wear" : rule.name.startsWith("wear");
  if (isWear && rule.kind === "alarm") {
    const [head, ...rest] = conjunctsOf(rule.formula);
    if (head.kind === "compare" && head.comparison === "<=") return levelsOf(candidate, head.name, rest, fleet, cost);
  }
  return waitsOf(candidate.alarms ?? replayRules(pool, fleet)[0], cost).flatMap(({ wait, ...timing }) => {
    const later = wait > 0 ? delayed(rule, wait) : rule;
    return later ? { ...timing, pool: { ...pool, rules: [later] } } : [];
  });
}

function conjunctsOf(formula: Formula): Formula[] {
  return formula.kind === "and" ? chainOf(formula) : [formula];
}

/** Undefined for a rule of several tests. */
function delayed(rule: Rule, wait: number): Rule | undefined {
  const later = (operand: Formula): Formula => ({ kind: "once", bounds: { from: wait, to: wait }, operand });
  if (rule.kind === "alarm") return { ...rule, formula: later(rule.formula) };
  if (rule.kind !== "tree" || "leaf" in rule.tree || testsOf(rule.tree).length > 1) return undefined;
  return { ...rule, tree: { ...rule.tree, test: later(rule.tree.test) } };
}

/** Falling. Each level is handicapped by the cost of the variants, and by how much worse its neighbours are. */
function levelsOf({ pool, variants = [] }: Candidate, estimate: string, rest: Formula[], fleet: Fleet, cost: Cost) {
  const { levels: count, neighbours } = cost.settings;
  const top = Math.min(cost.goal.horizon, 2 * cost.goal.lead);
  const levels = Array.from({ length: count - 1 }, (_, step) => roundedFor(top, top * (1 - (step + 1) / count)));
  const alarms = levels.map(() => ({ lives: [] as number[], leads: [] as number[] }));
  const [ofWhole, ofAll] = [new Float64Array(levels.length), new Float64Array(levels.length)];
  const whole = fleet.lives.map((life): Run => ({ life, start: 0, weight: 1 }));
  const runs = [...whole, ...variants.filter(({ life }) => life.ending === "failed")];
  const value = rest.length > 0 ? choice(chained("and", rest), estimate, Number.NaN) : quantity(estimate);
  const limits = Float32Array.from(levels);
  let [position, next] = [-1, 0];
  replay(fleet, runs, [...pool.channels, { name: "\0armed", value }], ["\0armed"], (run, first, [values]) => {
    if (first === run.start) [position, next] = [position + 1, 0];
    for (let at = 0; at < values.length; at++) {
      for (; next < limits.length && values[at] <= limits[next]; next++) {
        const lead = run.life.frameCount - 1 - first - at;
        const saved = run.life.ending === "failed" ? run.weight * (1 - cost.at(lead)) : 0;
        ofAll[next] += saved;
        if (position >= whole.length) continue;
        ofWhole[next] += saved;
        alarms[next].lives.push(position);
        alarms[next].leads.push(lead);
      }
    }
  });
  return levels.map((level, at): Timing => {
    const near = ofAll.subarray(Math.max(0, at - neighbours), at + neighbours + 1);
    const handicap = ofWhole[at] - near.reduce((total, saved) => total + saved) / near.length;
    return { pool: withLevel(pool, estimate, level), alarms: cost.uncensored(alarms[at]), handicap };
  });
}

/** The caution that tells of a held-back alarm tests the same level. */
function withLevel(pool: Pool, estimate: string, value: number): Pool {
  const isLevel = (part: Formula) => part.kind === "compare" && part.name === estimate;
  const levelled = <Tested extends { formula: Formula }>(tested: Tested): Tested => {
    const [head, ...rest] = conjunctsOf(tested.formula);
    return isLevel(head) ? { ...tested, formula: chained("and", [{ ...head, value } as Formula, ...rest]) } : tested;
  };
  const rules = pool.rules.map((rule) => (rule.kind === "tree" ? rule : levelled(rule)));
  return { ...pool, rules, ...(pool.cautions && { cautions: pool.cautions.map(levelled) }) };
}
