/** Runs a compiled monitor over recorded lives, so that what is measured is what a gateway would do. */
import { Status } from "../../assembly/layout.ts";
import { setBit } from "../../core/bits.ts";
import { channelsOfEstimate, type Description, estimateFor } from "../../host/runtime/description.ts";
import type { Trace } from "../../host/runtime/engine.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import type { Fleet, Life } from "../data/fleet.ts";
import { framesFor } from "../data/lives/frames.ts";
import type { EstimateTally, Outcome } from "./summary.ts";

export interface TestLife extends Life {
  /** Its first frames are only history: an alarm in them does not count. */
  readonly untestedFrames?: number;
}

/** An alarm is a new one only after this many quiet frames, or a horizon if that is longer. */
const LEAST_QUIET_FRAMES = 60;

/**
 * One outcome for each life, in order. The monitor's signals are found in the fleet by name. A component's life is
 * judged by that component's rules, or if it has none by those of the whole machine.
 */
export function firstAlarms(monitor: Monitor, fleet: Fleet): Outcome[] {
  const { description } = monitor;
  const { signals, horizon = Number.POSITIVE_INFINITY } = description;
  const quietFrames = Math.max(LEAST_QUIET_FRAMES, description.horizon ?? 0);
  const judges = new Map<string | undefined, Judge>();
  const engine = monitor.engine();
  const outcomes = fleet.lives.map((life: TestLife): Outcome => {
    const { unit, component, ending, frameCount, untestedFrames = 0 } = life;
    const judge = judges.get(component) ?? judgeOf(description, component);
    judges.set(component, judge);
    engine.reset();
    const trace = engine.trace(framesFor(signals, fleet, life), ending === "failed" ? judge.estimate : [], component);
    const status = statusOf(trace, judge.mask).fill(Status.Ok, 0, untestedFrames);
    const onsets = onsetsOf(status, quietFrames);
    const outcome = {
      unit,
      ...(component !== undefined && { component }),
      ending,
      frameCount,
      ...(untestedFrames > 0 && { untestedFrames }),
      unknownFrames: countOf(status, Status.Unknown),
      alarmFrame: onsets.at(0),
      ...(onsets.length > 1 && { laterAlarmFrames: onsets.slice(1) }),
    };
    if (trace.channels.length === 0) return outcome;
    const all = tallyEstimate(trace.channels, horizon, frameCount - untestedFrames);
    const withinHorizon = tallyEstimate(trace.channels, horizon, Math.min(horizon, frameCount));
    return { ...outcome, estimate: { all, withinHorizon } };
  });
  engine.dispose();
  return outcomes;
}

interface Judge {
  /** A bit for each rule that counts. Absent if all do. */
  readonly mask?: Uint32Array;
  /** The channels of the remaining life and its interval. */
  readonly estimate: readonly string[];
}

/** The positions of the rules that judge a component's life, or with none a whole machine's. */
export function rulesJudging({ rules }: Description, component?: string): number[] {
  const owner = rules.some((rule) => rule.component === component) ? component : undefined;
  return [...rules.keys()].filter((position) => rules[position].component === owner);
}

function judgeOf(description: Description, component?: string): Judge {
  const channels = channelsOfEstimate(estimateFor(description, component));
  const positions = rulesJudging(description, component);
  if (positions.length === description.rules.length) return { estimate: channels };
  const mask = new Uint32Array(Math.ceil(description.rules.length / 32));
  for (const position of positions) setBit(mask, position, true);
  return { mask, estimate: channels };
}

/** Each frame's status by the rules that judge this component. It overwrites the trace's own. */
export function statusesOf(trace: Trace, description: Description, component?: string): Uint8Array {
  return statusOf(trace, judgeOf(description, component).mask);
}

function statusOf({ status, rules, unknown }: Trace, mask?: Uint32Array): Uint8Array {
  for (let frame = 0; mask && frame < status.length; frame++) {
    if (status[frame] === Status.Ok) continue;
    let fired = 0;
    let doubted = 0;
    for (let word = 0, at = frame * mask.length; word < mask.length; word++, at++) {
      fired |= rules[at] & mask[word];
      doubted |= unknown[at] & mask[word];
    }
    status[frame] = fired ? Status.Alarm : doubted ? Status.Unknown : Status.Ok;
  }
  return status;
}

/** The frames, from 1, at which alarms begin. */
function onsetsOf(status: Uint8Array, quietFrames: number): number[] {
  const onsets: number[] = [];
  let last = Number.NEGATIVE_INFINITY;
  for (let at = status.indexOf(Status.Alarm); at >= 0 && at < status.length; at++) {
    if (status[at] !== Status.Alarm) continue;
    if (at - last > quietFrames) onsets.push(at + 1);
    last = at;
  }
  return onsets;
}

function countOf(status: Uint8Array, wanted: Status): number {
  let count = 0;
  for (let at = status.indexOf(wanted); at >= 0; at = status.indexOf(wanted, at + 1)) count++;
  return count;
}

/** Over the last `span` frames of a failed life, except those with no estimate. */
function tallyEstimate([estimate, low, high]: readonly Float32Array[], horizon: number, span: number): EstimateTally {
  const tally = { frames: 0, squaredError: 0, covered: low ? 0 : Number.NaN };
  for (let left = 0; left < span; left++) {
    const frame = estimate.length - 1 - left;
    if (Number.isNaN(estimate[frame])) continue;
    const truth = Math.min(left, horizon);
    tally.frames++;
    tally.squaredError += (estimate[frame] - truth) ** 2;
    if (low && low[frame] <= truth && truth <= high[frame]) tally.covered++;
  }
  return tally;
}
