/** Checks histories, before either warmup, for the faults that would make a pool look good and be wrong. */
import { type Fleet, fleetOf, type Life } from "../fleet.ts";
import { findLeaks, type Leak } from "./leaks.ts";
import { findRepairs, type Repair } from "./repairs.ts";

export interface Audit {
  /** The fleet without the columns that give the answer away. */
  readonly fleet: Fleet;
  readonly leaks: readonly Leak[];
  /** One for each leak, and for each life that looks repaired with no record. */
  readonly warnings: readonly string[];
}

/** Signals in `keep` stay whatever they look like. */
export function auditFleet(given: Fleet, keep: readonly string[] = []): Audit {
  const suspects = findLeaks(given);
  const leaks = suspects.filter(({ signal }) => !keep.includes(signal));
  const fleet = withoutLeaks(given, leaks);
  // In a component's life, wear falls back whenever another component is replaced.
  const machines = fleetOf(fleet);
  const warnings = [
    ...suspects.map((leak) => describeLeak(leak, leaks.includes(leak))),
    ...findRepairs(machines).map((repair) => describeRepair(repair, machines.lives)),
  ];
  return { fleet, leaks, warnings };
}

function describeLeak({ signal, reason }: Leak, leftOut: boolean): string {
  const outcome = leftOut
    ? `It is left out; --keep "${signal}" uses it anyway.`
    : "It is kept, so the results may be far better than a gateway's will be.";
  return `Column "${signal}" gives the answer away: it ${reason}. ${outcome}`;
}

function describeRepair({ life, frame }: Repair, lives: readonly Life[]): string {
  const ordinal = lives.filter(({ unit }) => unit === life.unit).indexOf(life);
  const start = life.file === undefined ? "" : ` (the life starts at ${life.file}:${life.line})`;
  return (
    `Unit ${life.unit} looks repaired at row ${frame + 1} of its life${ordinal > 0 ? ` number ${ordinal + 1}` : ""}` +
    `${start}: its wear falls back there, and no repair is recorded. If it was, say so in a "repaired" column.`
  );
}

export function withoutLeaks(fleet: Fleet, leaks: readonly Leak[] = findLeaks(fleet)): Fleet {
  if (leaks.length === 0) return fleet;
  const width = fleet.signals.length;
  const kept = [...fleet.signals.keys()].filter((at) => !leaks.some(({ signal }) => signal === fleet.signals[at].name));
  const lives = fleet.lives.map((life) => {
    const frames = new Float32Array(new SharedArrayBuffer(4 * life.frameCount * kept.length));
    for (let frame = 0, at = 0; frame < life.frameCount; frame++) {
      for (const position of kept) frames[at++] = life.frames[frame * width + position];
    }
    return { ...life, frames };
  });
  return { ...fleet, signals: kept.map((position) => fleet.signals[position]), lives };
}
