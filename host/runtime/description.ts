/** The part of a monitor file that the WASM module does not read: names, units and what explains an alarm. */
import type { Signal } from "../../core/signal.ts";
import type { RememberedColumns } from "../../table/options.ts";
import type { Clues } from "./account/clues.ts";

export type Columns = RememberedColumns;

/** What a pool says about its feed and its purpose, beside its logic. */
export interface Settings {
  readonly columns?: Columns;
  /** Absent when each row or line is one frame. */
  readonly periodMs?: number;
  /** With no period: the time from one dated row to the next in training. A feed is held to it. */
  readonly spacingMs?: number;
  /** What a frame is called where time is a plain count, such as "cycle". */
  readonly frameUnit?: string;
  /** Such as "engine_speed > 400". Readings made while it is false are left out, in training and on a gateway. */
  readonly running?: string;
  /** The wanted lead and the cap on the remaining-life estimate, in frames. Learned pools only. */
  readonly lead?: number;
  readonly horizon?: number;
}

/** The channels that hold the remaining life, and the ends of its 80% interval. */
export interface Estimate {
  readonly channel: string;
  readonly interval?: readonly [string, string];
}

/** A part of a machine with a life of its own. Its rules and its estimate see only the frames of that life. */
export interface Component {
  readonly name: string;
  readonly estimate?: Estimate;
}

export function channelsOfEstimate(estimate: Estimate | undefined): string[] {
  return estimate ? [estimate.channel, ...(estimate.interval ?? [])] : [];
}

/** A component's estimate, or the whole machine's where there is no such component. */
export function estimateFor(
  { estimate, components }: Pick<Description, "estimate" | "components">,
  component?: string,
): Estimate | undefined {
  const part = components?.find(({ name }) => name === component);
  return part ? part.estimate : estimate;
}

/** The channel that holds what a signal would read in a healthy machine, under the same conditions. */
export interface Expectation {
  readonly signal: string;
  readonly channel: string;
}

/** The kinds of learning that a rule can come from. */
export const PARTS = ["wear", "patterns", "normal"] as const;
export type Part = (typeof PARTS)[number];

/** How the condition of a `require` begins. */
export const VIOLATED = "violated: ";

/** A test that an explanation can cite. */
export interface Condition {
  readonly text: string;
  /** Its bit in an engine's row of truths, doubled, plus one when the condition is that bit's negation. */
  readonly literal: number;
  /** Positions in `signals` and `channels` of the values that it rests on, the weightiest first. */
  readonly signals: readonly number[];
  readonly channels: readonly number[];
  /** The channels that those channels add up, such as the trends in a remaining life. */
  readonly terms: readonly { readonly channel: number; readonly weight: number }[];
  /** A condition that this one makes not worth citing, as `x > 5` does `x > 3`. */
  readonly implies?: number;
}

/**
 * Which conditions raise a rule: a position in `conditions`, or all or any of several. `most` only adds detail:
 * its parts come in order of weight, and the first few that hold are cited. `last` needs all its parts and cites only
 * the last. A `fork` of a tree has four parts: its test, the branch for yes, the test's negation, the branch for no.
 */
export type Justification = number | readonly ["all" | "any" | "most" | "last" | "fork", ...Justification[]];

export interface Description extends Settings {
  /** The whole pool, as rule text that compiles to this same file. */
  readonly text: string;
  /** In the order of a frame's values. */
  readonly signals: readonly Signal[];
  /** Named channels, with the byte offset of each in an engine's row. */
  readonly channels: readonly {
    readonly name: string;
    readonly at: number;
    /** A channel that several lives use is worked out for each. These are the other components' results. */
    readonly copies?: readonly { readonly component: string; readonly at: number }[];
  }[];
  /** Named rules, in the order of their verdict bits. `signals` are the positions of those that it reads. */
  readonly rules: readonly {
    readonly name: string;
    readonly learned: boolean;
    readonly part?: Part;
    readonly component?: string;
    readonly judges?: string;
    readonly signals: readonly number[];
    readonly grounds: Justification;
  }[];
  readonly conditions: readonly Condition[];
  readonly estimate?: Estimate;
  readonly components?: readonly Component[];
  /** Where each component's history lies in the records' state. */
  readonly histories?: readonly { readonly at: number; readonly bytes: number }[];
  readonly expectations?: readonly Expectation[];
  /** Each with its literal, as a condition has; and one literal that holds when any of them does. */
  readonly cautions?: readonly { readonly name: string; readonly reason: string; readonly literal: number }[];
  readonly anyCaution?: number;
  readonly clues?: Clues;
}
