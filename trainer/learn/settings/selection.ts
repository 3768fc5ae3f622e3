/** The settings of the stage in ../selection, each with its reason. */
export const SELECTION = {};
