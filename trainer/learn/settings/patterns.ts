/** The settings of the miner in ../patterns. Evidence and the length of a formula's description are in nats. */
export const PATTERNS = {
  /** Of each kind of life, failed and not, the search sees about this many frames, and at most `searchedLives`. */
  searchedFrames: 24_000,
  searchedLives: 256,
  /** Spans of time follow the lead, taken as at least this: a short lead does not mean a short cause. */
  shortestLead: 32,
  /** A longer lead is searched at a coarser step, so that the search takes no longer. */
  longestLead: 256,
  /** The longest period of a schedule that failures may keep to, in frames. With 0, none is looked for. */
  longestSchedule: 256,
  /** In leads: how far back a formula may look, and how long before a failure its cause may lie. */
  reach: 8,
  /** Blanks are rare in a signal if they are fewer than this share of its frames. */
  rareBlanks: 0.05,
  /** A run, a count or a deadline that is a little off has little evidence, so those tried lie this close together. */
  fineRatio: 1.2,
  /** The thresholds that a signal's atoms may move among. */
  cuts: 768,
  /** The shares of frames that a signal's first thresholds set apart, at either end; the likeliest first. */
  tails: [0.08, 0.3, 0.02, 0.003],
  /** The same for a counter, as shares of the frames at which it has risen. */
  counterTails: [0.08, 0.15, 0.3, 0.5, 0.7],
  /** A signal of at most this many whole values may be a code, so each of them is also an atom. */
  codes: 40,
  /** A gap parts two levels if its share of the range, times the distinct values on its thinner side, exceeds this. */
  clearGap: 3,
  /** The atoms and operators that an engineer can still read at a glance. */
  largestFormula: 9,
  /** Roughly the logarithm of the number of choices for an operator, or for a bound. */
  choiceNats: 1.5,
  /** What a formula needs beyond its length to be more than chance. */
  leastEvidence: 4,
  /** Less than this is not worth a step: in nats while searching, and in failures after. */
  leastStep: 0.5,
  /** The formulas that each step of the search goes on from, and that each round tunes on all lives. */
  beam: 4,
  /** A formula is passed over unless it could reach this share of the best score. It may serve in a later round. */
  rival: 0.5,
  /** The atoms that may narrow a formula, those joined to it in every way, and those tried in all patterns. */
  atoms: 512,
  partners: 80,
  focus: 4,
  /** The words of 32 lives that one stage of a search may read. */
  work: 1e8,
  /** The shares by which tuning moves a bound, or a threshold among its cuts. */
  strides: [0, 0.015, 0.06, 0.2, 0.5],
  /** A formula that comes before this share of failures, and at no other time, leaves nothing to look for. */
  complete: 0.95,
  /** The search is widened if this share of the failures is left, and no formula explains as much of it. */
  much: 0.25,
  /** The search is made again when fewer than this share of the failures that it saw are left. */
  stale: 0.8,
};
