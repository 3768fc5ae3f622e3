/** What keeps an engine from counting as healthy, in an operator's words. */
import { list, quoted } from "../../core/wording.ts";
import type { Description } from "./description.ts";
import type { Engine } from "./engine.ts";
import type { Novelty } from "./novelty.ts";

export interface Concern {
  /** A `doubt` is one that the feed raised. `held` is an alarm that waits out its on-delay. */
  readonly kind: "stale" | "stuck" | "range" | "category" | "caution" | "doubt" | "held";
  readonly reason: string;
  /** Those that it is about. */
  readonly signals?: string[];
}

const MOST_NAMED = 6;

/** Those of the engine's last frame. */
export function concernsOf({ signals }: Description, engine: Engine, novelty: Novelty): Concern[] {
  const stuck = new Set(engine.stuck);
  const stale = engine.stale.filter((position) => !stuck.has(position)).map((position) => signals[position]);
  const names = (isAge: boolean) =>
    stale.filter(({ ageOf }) => (ageOf !== undefined) === isAge).map(({ name }) => name);
  return [
    ...about("stale", names(false), "no readings of"),
    ...about("stale", names(true), "no age has been stated for"),
    ...about(
      "stuck",
      [...stuck].map((position) => signals[position].name),
      "stuck at one value:",
    ),
    ...about("range", [...novelty.outOfRange], "far outside the range seen in training:"),
    ...[...novelty.unseen].flatMap(([name, { text }]) =>
      about("category", [name], `a value${text === undefined ? "" : ` ${quoted(text)}`} never seen in training, in`),
    ),
    ...engine.cautions.map(({ reason }): Concern => ({ kind: "caution", reason })),
  ];
}

function about(kind: Concern["kind"], signals: string[], opening: string): Concern[] {
  return signals.length > 0 ? [{ kind, reason: `${opening} ${list(signals, MOST_NAMED)}`, signals }] : [];
}

export function inOneSentence(concerns: readonly Concern[]): string {
  const reasons = [...new Set(concerns.map(({ reason }) => reason))];
  const rest = reasons.length - MOST_NAMED;
  return reasons.slice(0, MOST_NAMED).join("; ") + (rest > 0 ? `; and ${rest} more` : "");
}
