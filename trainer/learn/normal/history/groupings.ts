/** Ways to sort frames into operating states, each of which may give a signal a level of its own. */
import type { Signal } from "../../../../core/signal.ts";
import type { Formula, Quantity, Tree } from "../../../logic/syntax/syntax.ts";
import { findRegimes, type Regimes } from "../../features/regimes.ts";
import { call, quantity } from "../../pool/writing.ts";
import { Sample } from "../../sample/sample.ts";
import { settingsOf } from "../../settings/settings.ts";
import type { Drafts } from "./drafts.ts";
import type { History } from "./history.ts";
import type { Sensor } from "./sensors.ts";
import { momentsOf } from "./series.ts";

/** The states of a category with more than this get levels, but no weights of their own. */
const MOST_STATES = 4;

export interface Grouping {
  /** The category that it is, if it is one. */
  readonly signal?: Signal;
  readonly count: number;
  /** Each frame's group; NaN where it is not known. */
  readonly groups: Float32Array;
  /** The level of the frame's group. It is missing in a group that has none. */
  readonly levelOf: (levels: readonly number[]) => Quantity;
}

export function groupingsOf(history: History, drafts: Drafts): Grouping[] {
  const runs = history.runs();
  const regimes = findRegimes(new Sample(history.fleet, { ...history.goal, lead: 0, horizon: 0 }, runs));
  // A category that is the regime is among the others already.
  if (!regimes || regimes.value.kind === "name") return categoryGroupings(history);
  const name = drafts.channel("regime", regimes.value);
  return [...categoryGroupings(history), regimeGrouping(history, name, regimes)];
}

/** A term that is 1 in one state and 0 in the others, so that a weight can differ by state, as a governor's droop does. */
export function statesOf({ signal, groups, count, levelOf }: Grouping, drafts: Drafts): Sensor[] {
  if (!signal?.categories || count > MOST_STATES) return [];
  return signal.categories.map((value, state, all) => {
    const name = drafts.channel(`${signal.name}_${value}`, levelOf(all.map((other) => Number(other === value))));
    const values = groups.map((group) => (Number.isNaN(group) ? group : Number(group === state)));
    const role = { isCounter: false, hasBlanks: false, isJudged: false, explains: true };
    return { signal, reading: quantity(name), values, moments: momentsOf(values), resolution: 1, ...role };
  });
}

/** The categories that are states: `conditionSignals` holds those, and not events. */
function categoryGroupings(history: History): Grouping[] {
  const { mostRegimes } = settingsOf(history.goal, "features");
  return history.fleet.signals.flatMap((signal) => {
    const { name, categories, holdFrames, fixed } = signal;
    if (!categories || categories.length < 2 || categories.length > mostRegimes || !(holdFrames || fixed)) return [];
    const tests = categories.map((value): Formula => ({ kind: "category", name, comparison: "==", value }));
    const levelOf = (levels: readonly number[]) => firstOf(tests, levels);
    return [{ signal, count: tests.length, groups: history.trace([levelOf([...tests.keys()])])[0], levelOf }];
  });
}

/** `name` is the channel that holds the regime. */
function regimeGrouping(history: History, name: string, { count, value: regime }: Regimes): Grouping {
  const positions = Array.from({ length: count }, (_, position) => position);
  const tests = positions.map((value): Formula => ({ kind: "compare", name, comparison: "==", value }));
  const levelOf = (levels: readonly number[]) =>
    levels.some(Number.isNaN) ? firstOf(tests, levels) : call("curve", name, positions, [...levels]);
  return { count, groups: history.trace([regime])[0], levelOf };
}

function firstOf(tests: readonly Formula[], levels: readonly number[]): Quantity {
  const tree = tests.reduceRight(
    (no: Tree<Quantity>, test, at): Tree<Quantity> =>
      Number.isNaN(levels[at]) ? no : { test, yes: { leaf: quantity(levels[at]) }, no },
    { leaf: quantity(Number.NaN) },
  );
  return { kind: "tree", tree };
}
