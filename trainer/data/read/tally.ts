/** Things that the user should hear about, counted by kind so that each is said once. */
import type { Place } from "../../../core/input-error.ts";
import { grouped } from "../../../core/wording.ts";

export class Tally {
  private readonly counts = new Map<string, { count: number; readonly first?: Place }>();

  /** `what` is a plural phrase, such as "Repeated rows, dropped". */
  add(what: string, place?: Place, count = 1): void {
    const entry = this.counts.get(what);
    if (entry) entry.count += count;
    else if (count > 0) this.counts.set(what, { count, first: place });
  }

  sentences(): string[] {
    return [...this.counts].map(([what, { count, first }]) => {
      const where = [first?.file, first?.line].filter(Boolean).join(":");
      return `${what}: ${grouped(count)}${where && ` (${count > 1 ? "first " : ""}at ${where})`}.`;
    });
  }
}
