/** Made-up fleets, each with one way of wearing out that the public data does not have. */
import { randomNormal } from "d3-random";
import { seeded } from "../../../core/random.ts";

/**
 * `read` gives one frame from: `wear`, which grows from about 0 to 1 at the failure; the `frame`; `trait`, a number
 * from 0 to 1 that the unit keeps; `noise`, a normal deviate; and `random`.
 */
export function fleetOf(read, { units = 30, seed = 1, frames = 200 } = {}) {
  const random = seeded(seed);
  const noise = randomNormal.source(random)();
  let names = [];
  const lives = Array.from({ length: units }, (_, unit) => {
    const frameCount = Math.round(frames * (0.7 + 0.6 * random()));
    const trait = random();
    const rows = Array.from({ length: frameCount }, (_, frame) => {
      const wear = Math.exp(4 * ((frame + 1) / frameCount - 1));
      return read({ wear, frame, trait, noise, random, left: frameCount - 1 - frame });
    });
    names = Object.keys(rows[0]);
    return { unit: `u${unit}`, frames: Float32Array.from(rows.flatMap(Object.values)), frameCount, ending: "failed" };
  });
  return { signals: names.map((name) => ({ name })), columns: { names }, lives };
}

const idle = (count, noise) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`idle${at}`, noise()]));

export const SHAPES = {
  "three sensors": ({ wear, trait, noise }) => ({
    heat: 80 + 10 * wear + noise(),
    pressure: 400 - 50 * wear + 5 * noise(),
    shake: 2 + wear + 0.1 * trait + 0.1 * noise(),
  }),
  "wear in a straight line": ({ wear, noise }) => ({ thickness: -Math.log(wear) + 0.1 * noise(), ...idle(2, noise) }),
  "a load that varies freely": ({ wear, noise, random }) => {
    const load = 100 * random();
    return { load, heat: 60 + 0.5 * load + 10 * wear + 0.5 * noise(), fuel: 2 * load + noise() };
  },
  "three regimes that last": ({ wear, frame, trait, noise }) => {
    const regime = Math.floor(frame / 23 + 3 * trait) % 3;
    const [speed, heat, pressure] = [
      [900, 60, 500],
      [1500, 110, 300],
      [1800, 85, 420],
    ][regime];
    return {
      speed: speed + 5 * noise(),
      heat: heat + 10 * wear + noise(),
      pressure: pressure - 40 * wear + 4 * noise(),
    };
  },
  "three fault modes": ({ wear, trait, noise }) => {
    const [bearing, seal, pump] = [0, 1, 2].map((mode) => (Math.floor(3 * trait) === mode ? 20 * wear : 0) + noise());
    return { bearing, seal, pump, ...idle(2, noise) };
  },
  "drift either way": ({ wear, trait, noise }) => ({
    gap: (trait < 0.5 ? -20 : 20) * wear + noise(),
    ...idle(2, noise),
  }),
  "growing vibration": ({ wear, noise }) => ({
    x: (0.2 + wear) * noise(),
    y: (0.2 + wear) * noise(),
    ...idle(2, noise),
  }),
  "units far apart": ({ wear, trait, noise }) => ({ heat: 60 * trait + 20 * wear + noise(), ...idle(2, noise) }),
  "vibration that load and wear multiply": ({ wear, trait, noise }) => {
    const load = 1 + 4 * trait;
    return { load: load * Math.exp(0.05 * noise()), shake: load * Math.exp(2 * wear + 0.05 * noise()) };
  },
  "a counter": ({ wear, trait, noise }) => ({ restarts: Math.floor(20 * wear + trait), ...idle(2, noise) }),
  "a sensor read every tenth frame": ({ wear, frame, noise }) => ({
    iron: frame % 10 === 0 ? 50 * wear + noise() : Number.NaN,
    ...idle(2, noise),
  }),
  "wild readings": ({ wear, noise, random }) => {
    const spoiled = (value) => (random() < 0.01 ? -9999 : random() < 0.01 ? value + 100 * random() : value);
    return { heat: spoiled(80 + 15 * wear + noise()), flow: spoiled(40 - 15 * wear + noise()) };
  },
  "lost readings": ({ wear, noise, random }) => {
    const lossy = (value) => (random() < 0.3 ? Number.NaN : value);
    return { heat: lossy(80 + 15 * wear + noise()), flow: lossy(40 - 15 * wear + noise()) };
  },
};
