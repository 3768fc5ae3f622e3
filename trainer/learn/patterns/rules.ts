/** Writes mined formulas as rules that bear bad readings, and gives them an estimate of the remaining life. */
import type { Signal } from "../../../core/signal.ts";
import type { Fleet, Life } from "../../data/fleet.ts";
import { type Formula, formulasOf, namesIn, type Pool, partsOf, type Quantity } from "../../logic/syntax/syntax.ts";
import type { Goal } from "../goal/goal.ts";
import { channelMaker, withoutUnused } from "../pool/names.ts";
import { call, choice, flagOf, significant, weightedSum } from "../pool/writing.ts";
import { unheld } from "./screening.ts";
import { within } from "./shapes.ts";
import { trackOf } from "./tracks.ts";
import type { Truths } from "./truths.ts";
import type { Terms, Vocabulary } from "./vocabulary.ts";

/**
 * The last reading stands in for a wild or a missing one. That would repeat a brief event, or hide it. So there the
 * usual reading stands in for a wild one, and nothing for a missing one, unless the lives were mined that way.
 */
export function alarmOn(formula: Formula, fleet: Fleet, truths: Truths, { terms }: Vocabulary): Pool {
  const parts = partsOf(formula);
  const held = parts.flatMap((part) =>
    part.kind === "historically" ? part.operand : part.kind === "since" ? part.left : [],
  );
  const states = namesIn(held.filter((condition) => !truths.isUsual(condition)));
  const events = new Set<Signal>();
  const channels = [...namesIn([formula])].flatMap((name) => {
    const { column, usual } = terms.get(name) as Terms;
    const isBrief = (part: Formula) =>
      !("name" in part) || part.name !== name || truths.runOf(truths.rarerOf(part)) < 2;
    if (!column.value) return [];
    if (column.kind !== "level" || states.has(name) || !parts.every(isBrief)) return { name, value: column.value() };
    events.add(column.signal);
    return { name, value: column.value(significant(usual, 6)) };
  });
  const signals = fleet.signals.map((signal, position) => {
    const isWhole = ({ frames }: Life) => trackOf(frames, position, fleet.signals.length).whole;
    return events.has(signal) && fleet.lives.every(isWhole) ? unheld(signal) : signal;
  });
  const rule = { kind: "alarm", name: "cause", learned: true, part: "patterns", formula } as const;
  return withoutUnused({ signals, channels, bands: [], rules: [rule] });
}

/**
 * Mined rules as a pool of their own, with an estimate that counts down from the usual `delay` once one fires. A
 * monitor is blind while any rule is unknown, which is right for its chief rule. The others stand aside, and it is then
 * only degraded. So does the estimate until a rule fires, unless these rules are `alone`.
 */
export function finishPatterns(mined: Pool, delay: number, { horizon }: Goal, alone: boolean): Pool {
  const tests = mined.rules.flatMap(formulasOf);
  const rules = tests.map((test, at) => {
    const head = { name: `cause_${at + 1}`, learned: true, part: "patterns" } as const;
    const tree = { test, yes: { leaf: true }, no: { leaf: false }, unknown: { leaf: false } };
    return alone && at === 0
      ? { ...head, kind: "alarm" as const, formula: test }
      : { ...head, kind: "tree" as const, tree };
  });
  const named = channelMaker(new Set([...mined.signals, ...mined.channels].map(({ name }) => name)));
  const flags = tests.map((test, at) =>
    rules[at].kind === "tree" ? call("otherwise", flagOf(test), 0) : flagOf(test),
  );
  const terms = flags.map((flag) => [1, flag] as const);
  const causes = named("causes", flags.length > 1 ? weightedSum(0, terms) : flags[0]);
  const warned = within(0, horizon, { kind: "compare", name: causes.name, comparison: ">", value: 0 });
  const rul = named("cause_rul", choice(warned, countdown(warned, delay), alone ? horizon : Number.NaN));
  return { ...mined, rules, channels: [...mined.channels, causes, rul], estimate: { channel: rul.name } };
}

/** From `delay` to 0. Smoothed, a flag rises steadily from the frame at which it is set, so it serves as a clock. */
function countdown(flag: Formula, delay: number): Quantity {
  const span = delay + 1;
  const elapsed = [0, 1 / 3, 2 / 3, 1].map((share) => share * delay);
  const readings = elapsed.map((frames) => significant(1 - (1 - 1 / span) ** (frames + 1)));
  const left = elapsed.map((frames) => significant(delay - frames));
  return call("curve", call("smooth", flagOf(flag), span), readings, left);
}
