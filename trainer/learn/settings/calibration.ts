/** The settings of the stage in ../calibration, each with its reason. */
export const CALIBRATION = {
  /** The lives are held out in so many turns. Each costs one step of fitting. */
  folds: 5,
  /** The points of a calibrated curve: enough to bend, and few enough that each rests on a tenth of the frames. */
  bands: 8,
};
