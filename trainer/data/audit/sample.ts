import type { Life } from "../fleet.ts";

const MOST_LIVES = 200;

/** Enough of the lives, evenly spread, to show what is usual among them. */
export function sampleOf(lives: readonly Life[]): Life[] {
  return lives.filter((_, at) => at % Math.ceil(lives.length / MOST_LIVES) === 0);
}
