/** Where in a user's records something lies, in the terms that they would look it up by. */
import { grouped, spellDate } from "../../core/wording.ts";
import type { Fleet, Life } from "../data/fleet.ts";

/** "2024-03-14 16:00", or "cycle 192". */
export function spellTime(time: number, { dated, columns }: Fleet): string {
  return dated
    ? spellDate(time).replace(/( 00:00)?:00$/, "")
    : `${columns.time ?? "time"} ${Number(time.toPrecision(10))}`;
}

/** `frame` counts from 1. */
export function spellFrame(frame: number, { times, firstFrame = 0 }: Life, fleet: Fleet): string {
  return times ? spellTime(times[frame - 1], fleet) : `frame ${grouped(firstFrame + frame)}`;
}
