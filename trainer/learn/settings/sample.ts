/** The settings of the stage in ../sample, each with its reason. */
export const SAMPLE = {
  /** Lives, and frames in all, each for the failed lives and for the rest. More cost time and change little. */
  mostLives: 600,
  mostFrames: 100_000,
  /** However long they are, so many lives are kept. With fewer failures than this, the model is kept plain. */
  enoughLives: 10,
  /** The rows of one life; n failures get the root of n times as many. Neighbouring frames say the same. */
  rowsPerLife: 320,
  /** The share of rows spent on frames that are further from a failure than the model looks. */
  farRows: 0.3,
  /** Long healthy stretches would drown the frames that matter, so none counts for more than so many reaches. */
  farReaches: 4,
  /** In leads: how far beyond the horizon the model looks, so that its estimate does not flatten before that. */
  overreach: 0.25,
  /** Smoothing is scaled to the lead, or to this share of a usual life if that is less. Such a first share is healthy. */
  lifeShare: 1 / 6,
  /** What each variant of a life counts for, beside the life itself. At 0 it is left out. */
  lateStartWeight: 0.4,
  longLifeWeight: 0.15,
  /** Each sensor is dead at one row in so many. A prime, so that it keeps step with nothing; 0 for never. */
  dropoutOneIn: 29,
};
