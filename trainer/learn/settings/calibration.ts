/** The settings of the stage in ../calibration, each with its reason. */
export const CALIBRATION = {};
