/** Writes a cover's formulas as rules that bear bad readings. */

import { type Channel, type Formula, namesIn, partsOf, type Rule } from "../../logic/syntax/syntax.ts";
import { significant } from "../pool/writing.ts";
import type { Cover } from "./cover.ts";
import { lasting } from "./shapes.ts";
import type { Workbench } from "./workbench.ts";

/**
 * The monitor is blind while any rule is unknown. That is right for the rule that warns of most failures. The others
 * stand aside when they lose a signal, and the monitor is then degraded.
 */
export function rulesOf(cover: Cover): Rule[] {
  return cover.formulas.map((formula, at) => {
    const named = { name: `cause_${at + 1}`, learned: true };
    const tree = { test: formula, yes: { leaf: true }, no: { leaf: false }, unknown: { leaf: false } };
    const isChief = at === 0 && cover.creditOf(formula) > cover.creditWith([]);
    return isChief ? { ...named, kind: "alarm", formula } : { ...named, kind: "tree", tree };
  });
}

/** The last reading stands in for a wild one. That would repeat a brief event, so there the usual reading does. */
export function channelsOf(formulas: readonly Formula[], bench: Workbench): Channel[] {
  const { truths, vocabulary } = bench;
  const parts = formulas.flatMap(partsOf);
  const held = parts.flatMap((part) =>
    part.kind === "historically" ? part.operand : part.kind === "since" ? part.left : [],
  );
  const states = namesIn(held.filter((condition) => !truths.isUsual(condition)));
  const isBrief = (atom: Formula) => {
    const event = truths.rarerOf(atom);
    return 2 * truths.framesOf(lasting(2, event)) < truths.framesOf(event);
  };
  return bench.channels.flatMap(({ name, value, resting }) => {
    const tests = parts.filter((part) => "name" in part && part.name === name);
    if (tests.length === 0) return [];
    const rests = resting && !states.has(name) && tests.every(isBrief);
    return { name, value: rests ? resting(significant(vocabulary.medians.get(name) ?? 0, 6)) : value };
  });
}
