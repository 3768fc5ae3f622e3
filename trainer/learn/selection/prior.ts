/** What a warmup starts from: an expert's rules, a deployed pool, and the histories as those see them. */

import { InputError } from "../../../core/input-error.ts";
import { columnFinder } from "../../../core/names.ts";
import type { Signal } from "../../../core/signal.ts";
import { counted, quoted } from "../../../core/wording.ts";
import { SINCE_START } from "../../../firmware-bridge/frames/since-start.ts";
import { Monitor } from "../../../host/runtime/monitor.ts";
import { compile } from "../../compiler/compile.ts";
import type { Fleet, Life } from "../../data/fleet.ts";
import { framesFor } from "../../data/lives/frames.ts";
import { contradicts } from "../../logic/checks/checks.ts";
import type { Pool, Rule } from "../../logic/syntax/syntax.ts";
import { firstAlarms } from "../../scoring/leads.ts";
import { conditionSignals } from "../features/signals.ts";
import type { Goal, Learned } from "../goal/goal.ts";
import { mergePools, mergeSignals } from "../pool/merge.ts";
import { withoutUnused } from "../pool/names.ts";

export interface Prior {
  /** Conditioned, and in the codes and units of the two pools. A life fails at the first verdict of an expert's rule. */
  readonly fleet: Fleet;
  /** The rules given now, and those of the deployed pool that no warmup made. */
  readonly expert?: Pool;
  /** What the deployed pool learned from failures. Normal behaviour is left to its proposer. */
  readonly deployed?: Pool;
  readonly warnings: readonly string[];
}

export function priorOf(fleet: Fleet, goal: Goal): Prior {
  const expert = expertRules(goal);
  const deployed = goal.from && learnedPart(goal.from);
  if (!goal.expert && !goal.from) return { fleet: conditionSignals(fleet, goal), warnings: [] };
  const known = mergeSignals(goal.from?.signals ?? [], goal.expert?.signals ?? []).filter(
    ({ name }) => name !== SINCE_START,
  );
  const aligned = conditionSignals(alignedWith(known, fleet), goal);
  if (!expert) return { fleet: aligned, deployed, warnings: [] };
  return { expert, deployed, ...failingAtVerdicts(aligned, expert, goal) };
}

/** What was learned as a whole pool: after the expert's rules, as written, and with the settings of the feed. */
export function withPrior({ fleet, expert, warnings }: Prior, goal: Goal, learned: Learned): Learned {
  if (learned.pool.rules.length === 0) {
    throw new InputError(`nothing could be learned: ${learned.warnings.join(" ") || learned.stopped}`);
  }
  const merged = expert ? mergePools(expert, learned.pool) : learned.pool;
  const asWritten = { ...merged, rules: expert?.rules ?? [] };
  const contrary = expert ? merged.rules.slice(expert.rules.length).filter((rule) => contradicts(asWritten, rule)) : [];
  const pool = { ...merged, rules: merged.rules.filter((rule) => !contrary.includes(rule)) };
  const { columns, periodMs, spacingMs, frameUnit = goal.from?.frameUnit, running } = fleet;
  const { lead, horizon } = goal.lead > 0 ? goal : (goal.from ?? { lead: undefined, horizon: undefined });
  // A monitor needs a signal to count frames by, even if it reads none.
  const signals = pool.signals.length > 0 ? pool.signals : fleet.signals;
  const leftOut = contrary.map(
    ({ name }) =>
      `The learned rule ${quoted(name)} was left out: it would fire on every run that the expert's rules allow.`,
  );
  return {
    ...learned,
    pool: { ...pool, signals, columns, periodMs, spacingMs, frameUnit, running, lead, horizon },
    warnings: [...warnings, ...learned.warnings, ...leftOut],
  };
}

/** The fleet with the pools' signals first, under their names and in their codes and units. */
function alignedWith(known: readonly Signal[], fleet: Fleet): Fleet {
  const find = columnFinder(known.map(({ name }) => name));
  const offered = fleet.signals.map((signal) => {
    const same: Signal | undefined = known[find(signal.name)];
    // Where one has codes and the other numbers, the pool decides, and `framesFor` converts or refuses.
    if (same && !same.categories !== !signal.categories) return same;
    return { ...signal, name: same?.name ?? signal.name };
  });
  const signals = mergeSignals(known, offered);
  return {
    ...fleet,
    signals,
    lives: fleet.lives.map((life) => ({ ...life, frames: framesFor(signals, fleet, life) })),
  };
}

/** A rule given now takes the place of a deployed one of the same name. */
function expertRules({ expert, from }: Goal): Pool | undefined {
  const isReplaced = (rule: Rule) => expert?.rules.some(({ name }) => name === rule.name);
  const rules = from?.rules.filter((rule) => !rule.learned && !isReplaced(rule)) ?? [];
  if (!from || (rules.length === 0 && !from.cautions?.some(({ part }) => !part))) return expert;
  const cautions = from.cautions?.filter(({ part }) => !part);
  const components = from.components?.map(({ name }) => ({ name }));
  const kept = withoutUnused({ ...from, rules, cautions, components, estimate: undefined, expectations: undefined });
  return expert ? mergePools(expert, kept) : kept;
}

function learnedPart(from: Pool): Pool | undefined {
  const rules = from.rules.filter(({ learned, part }) => learned && part !== "normal");
  const cautions = from.cautions?.filter(({ part }) => part && part !== "normal");
  return rules.length > 0 ? withoutUnused({ ...from, rules, cautions, expectations: undefined }) : undefined;
}

function failingAtVerdicts(fleet: Fleet, expert: Pool, goal: Goal): Pick<Prior, "fleet" | "warnings"> {
  const outcomes = firstAlarms(
    Monitor.loadSync(compile({ ...expert, signals: mergeSignals(fleet.signals, expert.signals) })),
    fleet,
  );
  const lives = fleet.lives.map((life, position): Life => {
    const frameCount = outcomes[position].alarmFrame;
    if (frameCount === undefined || !expert.rules.some(({ component }) => component === life.component)) return life;
    const frames = life.frames.subarray(0, frameCount * fleet.signals.length);
    return { ...life, frames, frameCount, ending: "failed" };
  });
  const cut = lives.filter((life, position) => life !== fleet.lives[position]);
  return { fleet: { ...fleet, lives }, warnings: verdictWarnings(cut, goal) };
}

function verdictWarnings(cut: readonly Life[], { lead }: Goal): string[] {
  if (cut.length === 0) return [];
  const hurried = cut.filter(({ frameCount }) => frameCount <= lead).length;
  const tooSoon = hurried > 0 ? ` In ${hurried} it fires within the first ${lead} frames, too soon to warn of.` : "";
  return [
    `An expert's rule fires in ${counted(cut.length, "life", "lives")}. That counts as the failure there: ` +
      `lead and remaining life are learned up to it, and the frames after it are not used.${tooSoon}`,
  ];
}
