/** How one engine's rows follow each other in time. A feed cannot be sorted as a file is, but can drop its repeats. */
import type { Clock, Stamp } from "./clock.ts";

/**
 * Where more than this share of a unit's rows differ from another of their time, the clock is coarser than the rows,
 * or the unit is really several. Equal rows are then chance.
 */
export const MOST_CLASHES = 0.2;

export class Sequence {
  private stamp: Stamp = "";
  private stampBefore: Stamp = "";
  private values = new Float64Array(0);
  private failed: boolean | undefined;
  private repaired: boolean | undefined;
  private rows = 0;
  private clashes = 0;

  /** Whether the row is an exact repeat of the one before, or is earlier and of the same life. Copies the values. */
  follow(
    clock: Clock,
    stamp: Stamp,
    values: Float64Array,
    failed?: boolean,
    repaired?: boolean,
  ): "next" | "repeat" | "earlier" {
    this.rows++;
    if (stamp === this.stamp && stamp !== "" && !this.repeatsHour(clock, stamp)) {
      const sameFlags = failed === this.failed && repaired === this.repaired;
      if (!sameFlags || !areSame(values, this.values)) this.clashes++;
      else if (this.clashes <= this.rows * MOST_CLASHES) return "repeat";
    }
    const goesBack =
      !this.failed && !this.repaired && clock.isBefore(stamp, this.stamp) && !this.repeatsHour(clock, stamp);
    if (values.length !== this.values.length) this.values = new Float64Array(values.length);
    const kept = this.values;
    for (let slot = 0; slot < kept.length; slot++) kept[slot] = values[slot];
    this.stampBefore = this.stamp;
    this.stamp = stamp;
    this.failed = failed;
    this.repaired = repaired;
    return goesBack ? "earlier" : "next";
  }

  private repeatsHour(clock: Clock, stamp: Stamp): boolean {
    return clock.repeatsHour(stamp, this.stamp, this.stampBefore);
  }
}

function areSame(values: Float64Array, others: Float64Array): boolean {
  return values.every((value, slot) => Object.is(value, others[slot]));
}
