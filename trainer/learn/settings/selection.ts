/** The settings of the warmup loop and its cost, in ../selection. Costs are in missed failures. */
export const SELECTION = {
  /** Of each kind of life, failed and not, the loop replays about this many frames. More would change little. */
  replayedFrames: 1_000_000,
  /** However long they are. */
  leastLives: 64,
  /** The most that a warning at the wrong time costs, where survivors show that it was a warning and not chance. */
  untimely: 0.15,
  /** It takes this many survivors to show that. */
  witnesses: 30,
  /** Without them, an alarm long before a failure is a nuisance, and worse than silence. */
  nuisance: 2,
  /** Only a rule that is on time for this share of the failures is believed where a record stops soon after its alarm. */
  trusted: 0.7,
  /** How sure it must be that the false-alarm budget holds, by the binomial distribution. */
  confidence: 0.6,
  /** A rule is taken to cause this many more false alarms than it shows, so that a narrow one does not look free. */
  unseenAlarms: 6,
  /** The price of an atom, operator or index term, as a share of the square root of the failures, which is their noise. */
  sizePrice: 0.01,
  /** Fewer failures than this may fall either way by chance. No rule rests on fewer, nor does a component's pool. */
  leastFailures: 3,
  /** A pool that surely warns of this share on time leaves the later proposers nothing to compete for. */
  settled: 0.8,
  /** The levels tried for an alarm on the estimate. */
  levels: 120,
  /** The cost is averaged over this many levels on each side, so that the choice does not hang on one life. */
  neighbours: 3,
  /** A wait obscures a cause, so it must save this much for each failure warned of. */
  worthWaiting: 0.02,
  /** Over all the linear indices of a component's pool, so that it stays readable. */
  indexTerms: 24,
  /** An expert's rules count against the formulas, but leave at least this share of them to learn with. */
  leastShare: 0.25,
  /** The user is told if the false-alarm budget costs this share of the failures their timely warning. */
  dearBudget: 0.2,
};
