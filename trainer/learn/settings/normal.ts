/** The settings of the stage in ../normal, each with its reason. */
export const NORMAL = {
  /** Readings learned from: a few seconds' work. */
  mostValues: 30e6,
  /** A net beside failure rules is wide, and needs no more than these. */
  netValues: 200_000,
  /** Equations are fitted on this many rows, which fixes a weight to a few hundredths of the error. */
  rows: 4000,
  /** Drift is smoothed over this times the root of the history's length: a longer one buys both depth and evidence. */
  driftSpan: 0.4,
  /** A row is a mean over this share of that span, so that an equation fits the slow errors that it is judged by. */
  rowSpan: 0.3,
  /** More terms than this do not read as one thought. */
  mostTerms: 4,
  /** A term must take this share off the error's variance. Context, being a cause, needs half of it. */
  termGain: 0.05,
  /** A product or a lag is harder to read, and must take off this many times as much. */
  compoundCost: 1.5,
  /** Slow signals correlate by chance, so a term must also gain this over its number of independent values. */
  chanceGain: 20,
  /** Stretches of time whose peaks set a limit. A quarter as many folds are held out. */
  blocks: 20,
  /** A limit is this many deviations above the blocks' mean peak, which one block in 840 passes by Gumbel's law. */
  peakMargin: 4.8,
  /** And it is at least this many deviations of what plain noise gives, which one value in 10 billion passes. */
  noiseMargin: 6.5,
  /** Gains differ and curves bend, so an error must also pass this share of the deviation that its equation explains. */
  misfit: 0.04,
  /** Where lives differ, the next may differ more: by this over their number, less one. */
  fewLives: 4,
  /** A signal with this few independent values showed only part of its curve, which doubles the misfit allowed. */
  fewSwings: 8,
  /** In fewer frames, the blocks are too short for their peaks to be independent, so limits widen in proportion. */
  fewFrames: 400,
  /** An error wanders if it correlates by more than this with itself half a block later. */
  wandering: 0.6,
  /** And it drifts beneath its noise if, once smoothed, it does by more than this. */
  drifting: 0.8,
  /** It takes this many frames to show how fast such an error may change, or that a signal has a floor. */
  enoughFrames: 1000,
  /** Beside failure rules a false alarm also spoils a warning, so the limits are this much wider. */
  netMargin: 1.5,
  /** A random walk's range grows as the root of time, so this many times the range seen lasts 64 histories. */
  wanderMargin: 8,
  /** Start-up is waited out for this many times as long as it took in training. */
  startMargin: 2,
  /** For each whole range by which conditions leave those seen, a rule allows this share of its signal's deviation. */
  widening: 0.25,
  /** A new load takes every term outside its range, so it counts this many times as much as new weather. */
  loadWidening: 3,
  /** And this many times as much while the machine warms up, when they tell most. */
  coldWidening: 3,
  /** A stretch that is no habit is not healthy if it strays by this many robust deviations: three times a limit. */
  unhealthy: 20,
  /** What goes on for more than this share of a history is how the machine runs. */
  mostSetAside: 1 / 3,
  /** The share of the history, at its end, on which the rules check themselves. */
  checkedShare: 0.3,
  /** Each sensitivity scales the limits by this. Much narrower ones would lie within plain noise. */
  lowSensitivity: 1.4,
  highSensitivity: 0.8,
};
