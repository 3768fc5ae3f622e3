/** The monitor file's layout and limits. Constants only, so that TypeScript and AssemblyScript both accept it. */

export const MAX_SIGNALS = 4096;
export const MAX_RULES = 8192;
/** The greatest bound of a past operator, in frames. */
export const MAX_PAST_FRAMES = 16_000_000;
export const MAX_WINDOW_FRAMES = 4096;
/** The greatest span of `increase`, which keeps every value in it. */
export const MAX_INCREASE_FRAMES = 100_000;
export const MAX_DFA_INPUTS = 12;
export const MAX_DFA_CLASSES = 256;
export const MAX_DFA_STATES = 4096;
