/**
 * A signal that no source sends: 1 at the first frame of a life, and after each gap or stop; then 2, 3 and so on.
 * Rules use it to wait until a machine has warmed up.
 */
export const SINCE_START = "frames_since_start";
