/** The settings of the stage in ../sample, each with its reason. */
export const SAMPLE = {};
