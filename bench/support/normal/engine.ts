/** A real car engine, with made-up faults on its later trips. A trip that alarms when healthy detects nothing. */
import type { Monitor } from "../../../host/runtime/monitor.ts";
import type { Fleet, Life } from "../../../trainer/data/fleet.ts";
import { readShared } from "../table.ts";
import { alarmsIn, framesAt } from "./lives.ts";

const STOP_MS = 60_000;
const LEAST_SPEED = 500;
const LEAST_TRIP_FRAMES = 300;
const RAMP_FRAMES = 120;

/** A fault starts halfway through a trip, at the reading `onset`, and `share` rises from 0 to 1 as it grows. */
const FAULTS: Record<string, (reading: number, share: number, onset: number) => number> = {
  air_flow: (reading, share) => reading * (1 - 0.15 * share),
  manifold: (reading, share) => reading * (1 - 0.1 * share),
  coolant: (reading, share) => reading + 15 * share,
  intake_temp: (reading, share) => reading + 30 * share,
  pedal_e: (_reading, _share, onset) => onset,
};

export function readEngine(): Promise<Fleet> {
  return readShared("engine/seat-leon.csv.gz", { period: "1s", context: ["ambient"] });
}

export function before(fleet: Fleet, date: string): Fleet {
  const [life] = fleet.lives;
  const frameCount = life.times?.findIndex((time) => time >= Date.parse(date)) ?? 0;
  const frames = life.frames.subarray(0, frameCount * fleet.signals.length);
  return {
    ...fleet,
    lives: [{ ...life, frames, frameCount, times: life.times?.subarray(0, frameCount), ending: "open" }],
  };
}

/** Each with only the complete frames in which the engine turns. */
export function tripsOf({ signals, lives: [life] }: Fleet): Life[] {
  const speed = signals.findIndex(({ name }) => name === "engine_speed");
  const trips: number[][] = [[]];
  life.times?.forEach((time, frame, times) => {
    if (time - times[frame - 1] > STOP_MS) trips.push([]);
    const readings = life.frames.subarray(frame * signals.length, (frame + 1) * signals.length);
    if (!readings.includes(Number.NaN) && readings[speed] > LEAST_SPEED) trips[trips.length - 1].push(frame);
  });
  return trips.filter(({ length }) => length > LEAST_TRIP_FRAMES).map((kept) => framesAt(life, kept));
}

function withFault({ signals }: Fleet, trip: Life, signal: string): Life {
  const slot = signals.findIndex(({ name }) => name === signal);
  const frames = trip.frames.slice();
  const start = trip.frameCount >> 1;
  for (let frame = start + 1; frame < trip.frameCount; frame++) {
    const [at, share] = [frame * signals.length + slot, Math.min((frame - start) / RAMP_FRAMES, 1)];
    frames[at] = FAULTS[signal](frames[at], share, frames[start * signals.length + slot]);
  }
  return { ...trip, frames };
}

/** `named` says, for each fault that was found, whether its signal is among the first two of the evidence. */
export function scoreTrips(monitor: Monitor, fleet: Fleet, date: string) {
  const trips = tripsOf(fleet).filter(({ times }) => times && times[0] >= Date.parse(date));
  const quiet = trips.filter((trip) => alarmsIn(monitor, fleet, trip).length === 0);
  const named = Object.keys(FAULTS).flatMap((signal) =>
    quiet.flatMap((trip) => {
      const [alarm] = alarmsIn(monitor, fleet, withFault(fleet, trip, signal));
      return alarm ? [alarm.blamed.slice(0, 2).includes(signal)] : [];
    }),
  );
  return {
    trips: trips.length,
    alarmed: trips.length - quiet.length,
    faults: trips.length * Object.keys(FAULTS).length,
    named,
  };
}
