/** The settings of the stage in ../patterns, each with its reason. */
export const PATTERNS = {};
