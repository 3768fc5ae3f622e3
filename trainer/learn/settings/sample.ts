/** The settings of the stage in ../sample, each with its reason. */
export const SAMPLE = {
  /** Lives, and frames in all, each for the failed lives and for the rest. More cost time and change little. */
  mostLives: 600,
  mostFrames: 200_000,
  /** However long they are, so many lives are kept. With fewer failures than this, the model is kept plain. */
  enoughLives: 10,
  /** Neighbouring frames say the same, so a life gives few rows, unless there are too few lives to fill the least. */
  rowsPerLife: 20,
  leastRows: 2000,
  /** The share of rows spent on frames that are further from a failure than the model looks. */
  farRows: 0.3,
  /** Long healthy stretches would drown the frames that matter, so none counts for more than so many reaches. */
  farReaches: 4,
  /** In leads: how far beyond the horizon the model looks, so that its estimate does not flatten before that. */
  overreach: 0.25,
  /** Smoothing is scaled to the lead, or to this share of a usual life if that is less. Such a first share is healthy. */
  lifeShare: 1 / 6,
  /** What each variant of a life counts for, beside the life itself. At 0 it is left out. */
  lateStartWeight: 0.3,
  longLifeWeight: 0.15,
  dropoutWeight: 0,
  /** A dropout loses one signal in so many. */
  dropoutOneIn: 6,
};
