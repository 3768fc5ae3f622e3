/** What a gateway would have said at one frame of a life. */
import { findingsOf } from "../../host/runtime/account/blame.ts";
import { remainingLife } from "../../host/runtime/alarms.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import { Watch } from "../../host/runtime/watch.ts";
import type { Fleet, Life } from "../data/fleet.ts";
import { framesFor } from "../data/lives/frames.ts";
import { rulesJudging } from "../scoring/leads.ts";
import type { Shown } from "./timeline.ts";

export interface Testimony {
  /** Of the first of the life's rules that fires there, if any does. */
  readonly alarm?: { readonly rule: number; readonly summary: string };
  /** The sensors that the alarm blames or, with no alarm, those that lie furthest from normal. */
  readonly gauges: readonly Shown[];
}

const MOST_SENSORS = 4;

export function testimonyAt(frame: number, monitor: Monitor, fleet: Fleet, life: Life): Testimony {
  const { description } = monitor;
  const watch = new Watch(monitor, life.unit, () => {});
  watch.catchUp(framesFor(description.signals, fleet, life).subarray(0, frame * description.signals.length));
  const { engine, explainer } = watch;
  const { recollection } = explainer;
  const { gauges } = recollection.plan.clues;
  const rule = rulesJudging(description, life.component).find((position) => engine.verdict(position) === "alarm");
  const alarm =
    rule === undefined ? undefined : { rule, ...explainer.accountOf(rule, remainingLife(engine, life.component)) };
  const blame = rule === undefined ? undefined : explainer.blame(rule);
  watch.dispose();
  const oddest = [...gauges.keys()].sort((one, other) => recollection.oddityOf(other) - recollection.oddityOf(one));
  const blamed =
    blame && findingsOf(blame).map(({ signal, gauge = -1, value }) => ({ ...gauges[gauge], signal, value }));
  const shown = blamed ?? oddest.map((gauge) => gauges[gauge]);
  const distinct = shown.filter(({ signal }, at) => shown.findIndex((other) => other.signal === signal) === at);
  return { alarm, gauges: distinct.slice(0, MOST_SENSORS) };
}
