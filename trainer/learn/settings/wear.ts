/** The settings of the stage in ../wear, each with its reason. */
export const WEAR = {};
