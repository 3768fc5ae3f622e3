/** The settings of the stage in ../features, each with its reason. */
export const FEATURES = {};
