/** Categories that are operating states, each of which may give a signal a level of its own. */
import type { Signal } from "../../../../core/signal.ts";
import type { Quantity, Tree } from "../../../logic/syntax/syntax.ts";
import { quantity } from "../../pool/writing.ts";
import { settingsOf } from "../../settings/settings.ts";
import type { Drafts } from "./drafts.ts";
import type { History } from "./history.ts";
import type { Sensor } from "./sensors.ts";
import { momentsOf } from "./series.ts";

/** The states of a category with more than this get levels, but no weights of their own. */
const MOST_STATES = 4;

export interface Grouping {
  readonly signal: Signal;
  readonly states: readonly string[];
  /** The position of each frame's state; NaN where it is not known. */
  readonly groups: Float32Array;
}

/** `conditionSignals` holds the categories that are states, and not events. */
export function groupingsOf(history: History): Grouping[] {
  const { mostRegimes } = settingsOf(history.goal, "features");
  return history.fleet.signals.flatMap((signal) => {
    const { categories: states = [], holdFrames, fixed } = signal;
    if (states.length < 2 || states.length > mostRegimes || !(holdFrames || fixed)) return [];
    return [{ signal, states, groups: history.trace([levelBy({ signal, states }, [...states.keys()])])[0] }];
  });
}

/** The level of the frame's state. It is missing in a state whose level is NaN. */
export function levelBy({ signal: { name }, states }: Omit<Grouping, "groups">, levels: readonly number[]): Quantity {
  const tree = states.reduceRight<Tree<Quantity>>(
    (no, value, at) =>
      Number.isNaN(levels[at])
        ? no
        : { test: { kind: "category", name, comparison: "==", value }, yes: { leaf: quantity(levels[at]) }, no },
    { leaf: quantity(Number.NaN) },
  );
  return { kind: "tree", tree };
}

/** A term that is 1 in one state and 0 in the others, so that a weight can differ by state, as a governor's droop does. */
export function statesOf(grouping: Grouping, drafts: Drafts): Sensor[] {
  const { signal, states, groups } = grouping;
  if (states.length > MOST_STATES) return [];
  return states.map((value, state) => {
    const flag = levelBy(
      grouping,
      states.map((other) => Number(other === value)),
    );
    const reading = quantity(drafts.channel(`${signal.name}_${value}`, flag));
    const values = groups.map((group) => (Number.isNaN(group) ? group : Number(group === state)));
    const role = { isCounter: false, hasBlanks: false, isJudged: false, explains: true };
    return { signal, reading, values, moments: momentsOf(values), resolution: 1, ...role };
  });
}
