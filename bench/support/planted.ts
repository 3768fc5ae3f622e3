/**
 * Made-up fleets whose failures follow a planted temporal rule. Every life is a string of episodes that narrowly miss
 * the rule and hold the same events as one that meets it, so levels and totals say nothing about what is coming.
 */
import { randomNormal } from "d3-random";
import { type Random, seeded, shuffled } from "../../core/random.ts";
import type { Signal } from "../../core/signal.ts";
import type { Fleet, Life } from "../../trainer/data/fleet.ts";

const EVENTS = ["A", "B", "C"];
const DISTRACTORS = 20;
const MODES = ["idle", "low", "high", "purge"];

/** What happens at each frame of an episode: an event's name, or "". One that meets the rule does so at its end. */
type Episode = string[];
/** A whole number from `least` to `most`. */
type Draw = (least: number, most: number) => number;

export interface Plant {
  /** The rule, with A, B and C for its events. */
  readonly rule: string;
  /** More quiet frames than this keep episodes apart. */
  readonly span: number;
  hit(draw: Draw): Episode;
  nearMiss(draw: Draw): Episode;
}

const quiet = (frames: number): Episode => Array(frames).fill("");
const apart = (first: string, frames: number, last: string): Episode => [first, ...quiet(frames - 1), last];

/** A, then B within `frames`, with no C between. */
export function sequence(frames: number): Plant {
  const misses = [
    (draw: Draw) => {
      const gap = draw(2, frames);
      return apart("A", gap, "B").with(draw(1, gap - 1), "C");
    },
    (draw: Draw) => ["C", ...quiet(draw(0, 3)), ...apart("B", draw(1, frames), "A")],
    (draw: Draw) => ["C", ...quiet(draw(0, 3)), ...apart("A", draw(frames + 1, frames + 5), "B")],
  ];
  return {
    rule: `B && (!C since[1,${frames}] A)`,
    span: frames,
    hit: (draw) => ["C", ...quiet(draw(0, 3)), ...apart("A", draw(1, frames), "B")],
    nearMiss: (draw) => misses[draw(0, 2)](draw),
  };
}

/** A for `frames` on end. */
export function persistence(frames: number): Plant {
  const run = (length: number): Episode => Array(length).fill("A");
  return {
    rule: `historically[0,${frames - 1}] A`,
    span: 2,
    hit: () => run(frames),
    nearMiss: (draw) => run(frames).toSpliced(draw(1, frames - 1), 0, ...quiet(draw(1, 2))),
  };
}

/** A, `times` within `frames`. */
export function burst(times: number, frames: number): Plant {
  const scattered = (length: number, draw: Draw): Episode => {
    const inner = quiet(length - 2);
    for (let placed = 2; placed < times; placed++) inner.splice(draw(0, inner.length - 1), 0, "A");
    for (let placed = 2; placed < times; placed++) inner.splice(inner.lastIndexOf(""), 1);
    return ["A", ...inner, "A"];
  };
  return {
    rule: `count[0,${frames - 1}] A >= ${times}`,
    span: frames,
    hit: (draw) => scattered(draw(Math.max(times, frames >> 1), frames), draw),
    nearMiss: (draw) => scattered(draw(frames + 1, frames + 6), draw),
  };
}

/** A, and no B in the `frames` after it. */
export function unanswered(frames: number): Plant {
  return {
    rule: `!B since[${frames},${frames}] A`,
    span: 0,
    hit: (draw) => [...apart("B", draw(1, frames), "A"), ...quiet(frames)],
    nearMiss: (draw) => [
      "B",
      ...quiet(draw(0, frames)),
      ...apart("A", draw(1, frames), "B"),
      ...quiet(draw(0, frames)),
    ],
  };
}

/** How events are recorded: in one category column, in 0/1 columns, as peaks of noisy signals, or by counters. */
export type Form = "category" | "flags" | "peaks" | "counters";

export interface Planting {
  /** Failed lives take turns among them; each has its own signals. */
  readonly plants: readonly Plant[];
  readonly form: Form;
  /** The least and most frames from the cause to the failure. */
  readonly delay: readonly [number, number];
  readonly failures: number;
  readonly survivors: number;
  readonly seed: number;
}

/** The text of a planted rule, on the signals of the `position`-th plant. */
export function plantedRule({ plants, form }: Planting, position: number): string {
  return plants[position].rule.replace(/[ABC]/g, (event) => {
    if (form === "category") return `(event${position} == "${event}")`;
    return form === "peaks" ? `(${event}${position} > 4)` : `(${event}${position} == 1)`;
  });
}

export function plantFleet(planting: Planting): Fleet {
  const random = seeded(planting.seed);
  const signals = planting.plants.flatMap((_, position): Signal[] =>
    planting.form === "category"
      ? [{ name: `event${position}`, categories: ["", ...EVENTS] }]
      : EVENTS.map((event) => ({ name: `${event}${position}` })),
  );
  for (let n = 0; n < DISTRACTORS; n++) signals.push({ name: `other${n}`, ...(n % 5 === 4 && { categories: MODES }) });
  const lives = Array.from({ length: planting.failures + planting.survivors }, (_, unit): Life => {
    const failed = unit < planting.failures;
    const scripts = scriptsOf(planting, failed ? unit % planting.plants.length : -1, random);
    const frameCount = scripts[0].length;
    const columns = scripts.flatMap((script) => record(script, planting.form, random));
    for (let n = 0; n < DISTRACTORS; n++) columns.push(distractor(n, frameCount, random));
    const frames = new Float32Array(frameCount * signals.length);
    for (let at = 0; at < frames.length; at++) frames[at] = columns[at % columns.length][(at / columns.length) | 0];
    return { unit: `${unit + 1}`, frames, frameCount, ending: failed ? "failed" : "open" };
  });
  return { signals, columns: { names: signals.map(({ name }) => name) }, lives: shuffled(lives, random) };
}

/** One for each plant, all of one length, which has no memory: a life's age says nothing either. */
function scriptsOf({ plants, delay }: Planting, cause: number, random: Random): Episode[] {
  const draw: Draw = (least, most) => least + Math.floor(random() * (most - least + 1));
  const calm = Math.round((3 - 6 * Math.log(1 - random())) * Math.max(30, delay[1], ...plants.map(({ span }) => span)));
  const wait = draw(...delay);
  return plants.map((plant, position) => {
    const gap = () => quiet(plant.span + draw(1, 12));
    const misses = (frames: number) => {
      const script = gap();
      while (script.length < frames) script.push(...plant.nearMiss(draw), ...gap());
      return script;
    };
    if (position !== cause) return misses(calm + wait).slice(0, calm + wait);
    return [...[...misses(calm), ...plant.hit(draw)].slice(-calm), ...misses(wait).slice(0, wait)];
  });
}

function record(script: Episode, form: Form, random: Random): number[][] {
  if (form === "category") return [script.map((event) => EVENTS.indexOf(event) + 1)];
  const noise = randomNormal.source(random)(0, 0.7);
  return EVENTS.map((name) => {
    let total = Math.floor(1000 * random());
    return script.map((event) => {
      const happens = +(event === name);
      total += happens;
      return { flags: happens, peaks: 8 * happens + noise(), counters: total }[form];
    });
  });
}

/** By turns: white noise, a slow wander, a flag, a counter and a mode. */
function distractor(n: number, frames: number, random: Random): number[] {
  const noise = randomNormal.source(random)();
  const steps = [
    () => 50 + 5 * noise(),
    (last: number) => 0.95 * last + noise(),
    () => +(random() < 0.01 * n),
    (last: number) => last + +(random() < 0.05),
    (last: number) => (random() < 0.2 ? Math.floor(random() * MODES.length) : last),
  ];
  let value = 0;
  return Array.from({ length: frames }, () => {
    value = steps[n % steps.length](value);
    return value;
  });
}
