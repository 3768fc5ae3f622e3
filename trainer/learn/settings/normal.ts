/** The settings of the stage in ../normal, each with its reason. */
export const NORMAL = {};
