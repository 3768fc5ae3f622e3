/** A fleet's lives as a gateway meets them: whole machines, whose parts are changed along the way. */
import type { Fleet, Life } from "../data/fleet.ts";

export interface PartLife {
  readonly life: Life;
  /** How many of the machine's frames come before it, and how many up to its end. */
  readonly from: number;
  readonly to: number;
}

export interface Machine {
  readonly life: Life;
  /** In the order in which they end. */
  readonly parts: readonly PartLife[];
}

export function machinesOf({ lives }: Fleet): Machine[] {
  const machines: { life: Life; parts: PartLife[] }[] = [];
  for (const life of lives) {
    const machine = machines.at(-1);
    const from = (life.firstFrame ?? 0) - (machine?.life.firstFrame ?? 0);
    if (life.component === undefined) machines.push({ life, parts: [] });
    else machine?.parts.push({ life, from, to: from + life.frameCount });
  }
  for (const { parts } of machines) parts.sort((a, b) => a.to - b.to);
  return machines;
}

/** The parts' lives that end by a failure or replacement of their own, and not with the machine's life. */
export function changesOf({ life, parts }: Machine): PartLife[] {
  const endsWithMachine = ({ life: { ending }, to }: PartLife) =>
    ending === "open" || (ending === "repaired" && to === life.frameCount && life.ending !== "open");
  return parts.filter((part) => !endsWithMachine(part));
}
