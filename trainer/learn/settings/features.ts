/** The settings of the stage in ../features, each with its reason. */
export const FEATURES = {
  /** A reading that is this many times a signal's whole range outside that range is no measurement. */
  absurd: 3,
  /** A signal is stuck once it has stayed the same this many times as long as it ever did in training. */
  stuck: 10,
  /** A signal that is seldom read is held for this many of its mean gaps, which outlasts 19 in 20 chance gaps. */
  holdGaps: 3,
  /** A jump or a level is plausible if it is no greater than this share of them. */
  plausibleShare: 0.9,
  /** A jump of this many times the plausible one between frames is a spike: five deviations of normal noise. */
  spike: 3,
  /** A counter may be reset or corrected, but this share of its changes are rises. */
  counterRises: 0.7,
  /** A logarithm is taken if it makes a signal's jumps at most this share of what they are on the plain scale. */
  logJumps: 0.93,
  /** A category is a state if it lasts this many frames on average, and so does its absence. Else it is an event. */
  stateFrames: 20,
  /** More regimes than this cannot be read, and each would rest on few frames. */
  mostRegimes: 10,
  /** Regimes are sought among the signals that move most with others. More would only repeat them. */
  regimeSignals: 64,
  /** The signals that tell the regime, so that one of them may die. */
  regimeTellers: 3,
  /** A signal can tell the regime if the closest two are this many of its deviations apart. */
  regimeClarity: 8,
  /** Each regime must add this share to what the grouping explains. */
  regimeCost: 0.02,
  /** A grouping is wear, and no regime, if over this share of the frames near a failure have changed group. */
  regimeShift: 0.3,
};
