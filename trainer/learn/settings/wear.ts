/** The settings of the stage in ../wear, each with its reason. */
export const WEAR = {
  /** As a share of the time scale, the smoothing of level and pace: quick enough to follow the last turn of a decline. */
  quickSpan: 0.2,
  /** The same for the trend: long enough to tell a fast decline from a slow one. */
  trendSpan: 1,
  /** The same for the two ends of the rise. It is a small difference, so both are averaged for longer than the level. */
  recentSpan: 0.4,
  startSpan: 1.3,
  /** The features that are fitted. More would share the index terms too thinly. */
  mostFeatures: 18,
  /** Shares of the variance of wear: what a feature must explain by itself, or else add to the others. */
  leastShare: 0.06,
  leastAdded: 0.01,
  /** How a signal strays or jitters also follows its level, so it is of use only if it explains this many times more. */
  derivedGain: 4,
  /** A second index tells kinds of decline apart. With fewer failures than this it would tell only lives apart. */
  secondIndexFailures: 20,
  /** An error counts this much more at the wanted lead, where it moves the alarm, and over this share of the lead. */
  focus: 8,
  focusWidth: 0.25,
  /** Of a curve, and the curves of a model: what can be read at a glance. */
  knots: 7,
  mostCurves: 8,
  /** In the loss of one failure, so that few noisy lives give a plain model and many clear ones a fine one. */
  weightPenalty: 3,
  bendPenalty: 3,
  /** A term or a curve stays if it takes this share off the loss of one failure. */
  worth: 0.2,
  /** Fitting ends at a step that takes less than this share off the loss. */
  settled: 0.01,
  /** A failure is sudden if its life never had less than this share of the health that is usual at the lead. */
  suddenHealth: 0.65,
  /** The most times that the model is fitted again, without the sudden failures that the last fit showed. */
  refits: 2,
  /** If more than this share of failures look sudden, the rest are more likely a chance fit than a kind of their own. */
  mostSudden: 0.7,
  /** Lives whose lengths vary by less than this share were cut to a length, so their age tells only of the cut. */
  cutLengths: 0.05,
};
