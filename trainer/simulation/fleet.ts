/**
 * A made-up fleet of generator sets, for the demo, tests and benchmarks. Engines switch between part and full load,
 * which moves their readings more than wear does. Most wear out, ever faster. Some seize long before that, a while
 * after three LOW_OIL events within ten frames; one such event, or two, means nothing.
 */
import { randomNormal } from "d3-random";
import { InputError } from "../../core/input-error.ts";
import { type Random, seeded, shuffled } from "../../core/random.ts";
import type { Signal } from "../../core/signal.ts";
import type { Fleet, Life } from "../data/fleet.ts";
import { shortRange } from "../data/read/columns/numbers.ts";
import { type Sensor, sensorsOf, USUAL_SENSOR_COUNT } from "./sensors.ts";

export interface FleetPlan {
  readonly units?: number;
  readonly seed?: number;
  /** The mean frames to wear out. Lives vary by about a fifth, and seizures come 15% of this after their cause. */
  readonly lifeFrames?: number;
  /** The share of units whose record ends while they still run well. */
  readonly survivors?: number;
  /** The share of failures that are seizures. */
  readonly seizures?: number;
  /** The share of sensor readings that are missing. */
  readonly missing?: number;
  /** Sensors, and one more for the event code, which comes last. */
  readonly signals?: number;
  /** No engine wears or fails, and each record has `lifeFrames` frames. */
  readonly healthy?: boolean;
}

const USUAL_PLAN: Required<FleetPlan> = {
  units: 60,
  seed: 1,
  lifeFrames: 200,
  survivors: 0,
  seizures: 0.2,
  missing: 0,
  signals: USUAL_SENSOR_COUNT + 1,
  healthy: false,
};

const LIMITS: Record<Exclude<keyof FleetPlan, "healthy">, readonly [least: number, most: number]> = {
  units: [1, 1e6],
  seed: [0, 2 ** 32 - 1],
  lifeFrames: [20, 1e7],
  survivors: [0, 1],
  seizures: [0, 1],
  missing: [0, 1],
  signals: [2, 4000],
};
const MAX_VALUES = 2e9;

const EVENTS = ["", "DOOR_OPEN", "FUEL_REFILL", "LOW_OIL"];
const [NO_EVENT, DOOR_OPEN, FUEL_REFILL, LOW_OIL] = EVENTS.keys();
const BURST_FRAMES = 10;
const SEIZURE_DELAY = 0.15;
/** Chances at each frame. */
const EVENT_CHANCE = 0.025;
const LOAD_CHANGE_CHANCE = 0.08;

type Fate = "wears out" | "seizes" | "survives";

/** The same plan gives the same fleet. */
export function makeFleet(params: FleetPlan = {}): Fleet {
  const plan = checkedPlan(params);
  const random = seeded(plan.seed);
  const normal = randomNormal.source(random)();
  const sensors = sensorsOf(plan.signals - 1);
  const courses = shuffled(fatesOf(plan), random).map((fate) => {
    if (plan.healthy) return { fate: "survives", wearFrames: Number.POSITIVE_INFINITY, frameCount: plan.lifeFrames };
    const wearFrames = plan.lifeFrames * Math.min(Math.max(1 + 0.2 * normal(), 0.6), 1.6);
    const share = { "wears out": 1, seizes: 0.55 + 0.15 * random(), survives: 0.3 + 0.35 * random() }[fate];
    return { fate, wearFrames, frameCount: Math.max(Math.round(wearFrames * share), BURST_FRAMES + 4) };
  });
  const total = courses.reduce((sum, { frameCount }) => sum + frameCount, 0) * plan.signals;
  const values = new Float32Array(new SharedArrayBuffer(total * Float32Array.BYTES_PER_ELEMENT));
  let used = 0;
  const lives = courses.map(({ fate, wearFrames, frameCount }, index): Life => {
    const frames = values.subarray(used, used + frameCount * plan.signals);
    used += frames.length;
    fillReadings(frames, sensors, wearFrames, plan.missing, random, normal);
    const delay = fate === "seizes" ? Math.round(plan.lifeFrames * SEIZURE_DELAY * (0.9 + 0.2 * random())) : undefined;
    makeEvents(frameCount, delay, random).forEach((event, frame) => {
      frames[frame * plan.signals + sensors.length] = event;
    });
    return { unit: String(index + 1), frames, frameCount, ending: fate === "survives" ? "open" : "failed" };
  });
  const signals = [
    ...sensors.map((sensor, slot) => describe(sensor, values, slot, plan.signals)),
    { name: "event", categories: EVENTS },
  ];
  const names = ["unit", "cycle", ...signals.map(({ name }) => name), "failed"];
  return { signals, columns: { names, unit: "unit", time: "cycle", failed: "failed" }, lives };
}

function checkedPlan(params: FleetPlan): Required<FleetPlan> {
  const plan = { ...USUAL_PLAN, healthy: params.healthy ?? false };
  for (const key of Object.keys(LIMITS) as (keyof typeof LIMITS)[]) {
    const [least, most] = LIMITS[key];
    const value = params[key] ?? plan[key];
    if (!(value >= least && value <= most && (most === 1 || Number.isInteger(value)))) {
      throw new InputError(`${key} must be a ${most === 1 ? "share" : "whole number"} from ${least} to ${most}`);
    }
    plan[key] = value;
  }
  if (plan.units * plan.lifeFrames * plan.signals > MAX_VALUES) {
    throw new InputError("such a fleet would take over 8 GB");
  }
  return plan;
}

function fatesOf({ units, survivors, seizures }: Required<FleetPlan>): Fate[] {
  const failures = units - Math.round(units * survivors);
  const seized = Math.round(failures * seizures);
  return Array.from({ length: units }, (_, unit) =>
    unit < seized ? "seizes" : unit < failures ? "wears out" : "survives",
  );
}

function fillReadings(
  frames: Float32Array,
  sensors: readonly Sensor[],
  wearFrames: number,
  missing: number,
  random: Random,
  normal: Random,
): void {
  // No two engines are built alike, nor wear along the same curve.
  const offsets = sensors.map(({ noise }) => noise * 0.6 * normal());
  const scales = sensors.map(({ decimals }) => 10 ** decimals);
  const steepness = 4 + random();
  let regime = random() < 0.5 ? 0 : 1;
  for (let frame = 1, at = 0; at < frames.length; frame++, at++) {
    const wear = Math.expm1((steepness * frame) / wearFrames) / Math.expm1(steepness);
    if (random() < LOAD_CHANGE_CHANCE) regime = 1 - regime;
    for (let slot = 0; slot < sensors.length; slot++, at++) {
      const sensor = sensors[slot];
      const reading = sensor.levels[regime] + offsets[slot] + sensor.wear * wear + sensor.noise * normal();
      frames[at] = missing > 0 && random() < missing ? Number.NaN : Math.round(reading * scales[slot]) / scales[slot];
    }
  }
}

/** The only burst of LOW_OIL ends `delay` frames before the last, if there is to be one. */
function makeEvents(frameCount: number, delay: number | undefined, random: Random): Uint8Array {
  const events = new Uint8Array(frameCount);
  const burstEnd = delay === undefined ? Number.POSITIVE_INFINITY : frameCount - 1 - delay;
  let [earlier, latest] = [-BURST_FRAMES, -BURST_FRAMES];
  for (let frame = 0; frame < frameCount; frame++) {
    const event = [DOOR_OPEN, FUEL_REFILL, LOW_OIL][Math.floor(random() / EVENT_CHANCE)] ?? NO_EVENT;
    const wouldBurst = frame - earlier < BURST_FRAMES || Math.abs(frame - burstEnd) < 2 * BURST_FRAMES;
    if (event === LOW_OIL && wouldBurst) continue;
    if (event === LOW_OIL) [earlier, latest] = [latest, frame];
    events[frame] = event;
  }
  if (delay !== undefined) {
    const [first, second] = shuffled([...Array(BURST_FRAMES - 1).keys()], random);
    for (const before of [first + 1, second + 1, 0]) events[burstEnd - before] = LOW_OIL;
  }
  return events;
}

function describe({ name, unit }: Sensor, values: Float32Array, slot: number, width: number): Signal {
  let [least, greatest] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (let at = slot; at < values.length; at += width) {
    if (values[at] < least) least = values[at];
    if (values[at] > greatest) greatest = values[at];
  }
  return least <= greatest ? { name, unit, range: shortRange(least, greatest) } : { name, unit };
}
