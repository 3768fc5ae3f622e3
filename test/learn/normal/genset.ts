/** A made-up generator set whose relations are known, and monitors learned from it. */
import { randomNormal } from "d3-random";
import { seeded } from "../../../core/random.ts";
import { Monitor } from "../../../host/runtime/monitor.ts";
import { Watch } from "../../../host/runtime/watch.ts";
import { compile } from "../../../trainer/compiler/compile.ts";
import type { Life } from "../../../trainer/data/fleet.ts";
import { framesFor } from "../../../trainer/data/lives/frames.ts";
import { goalOf } from "../../../trainer/evaluation/params.ts";
import { learnFleet } from "../../../trainer/learn/warmup.ts";

const NAMES = ["ambient", "load", "speed", "fuel", "exhaust", "oil", "coolant", "voltage", "hours", "mode"];
const SIGNALS = NAMES.map((name) => ({
  name,
  ...(name === "ambient" && { context: true }),
  ...(name === "mode" && { categories: ["auto", "boost"] }),
}));

/** `change` may alter each frame's readings, and is given a source of normal noise. */
export function lifeOf(seed, frameCount, change = (_row, _frame, _noise) => {}, conditions = (_frame) => ({})): Life {
  const noise = randomNormal.source(seeded(seed))();
  const frames = new Float32Array(frameCount * NAMES.length);
  let [demand, governor] = [0, 0];
  for (let frame = 0; frame < frameCount; frame++) {
    demand = 0.9 * demand + 0.436 * noise();
    governor = 0.8 * governor + 0.6 * noise();
    const { ambient, load } = {
      ambient: 15 + 5 * Math.sin(frame / 40),
      load: 55 + 30 * Math.tanh(demand),
      ...conditions(frame),
    };
    const speed = 1500 + 150 * Math.tanh(governor);
    const row = {
      ambient: ambient + 0.1 * noise(),
      load: load + 0.3 * noise(),
      speed: speed + 2 * noise(),
      fuel: 0.001 * load * speed + 0.5 * noise(),
      exhaust: 250 + 3 * load + 2 * ambient + 2 * noise(),
      oil: 100 + 0.2 * speed + 3 * noise(),
      coolant: 85 + 0.5 * noise(),
      voltage: 27.6 + 0.1 * noise(),
      hours: 1000 + Math.floor(frame / 6),
      mode: 0,
    };
    change(row, frame, noise);
    frames.set(Object.values(row), frame * NAMES.length);
  }
  return { unit: `unit ${seed}`, frames, frameCount, ending: "open" };
}

export function train(lives, params = {}) {
  const learned = learnFleet({ signals: SIGNALS, columns: { names: NAMES }, lives }, goalOf({ lead: 0, ...params }));
  const monitor = Monitor.loadSync(compile(learned.pool));
  const framesOf = (life) => framesFor(monitor.description.signals, { signals: SIGNALS }, life);
  return {
    ...learned,
    text: monitor.description.text,
    watch: (life) => watch(monitor, life.unit, framesOf(life)),
    channelAtEnd: (life, name) => monitor.engine().trace(framesOf(life), [name]).channels[0].at(-1),
    lastFiring: (life) => monitor.engine().run(framesOf(life)).status.lastIndexOf(1),
  };
}

/** The alarms of a gateway, and its health at the end. */
function watch(monitor, unit, frames) {
  const alarms = [];
  const watching = new Watch(monitor, unit, (event) => event.event === "alarm" && alarms.push(event));
  const width = monitor.signals.length;
  for (let at = 0; at < frames.length; at += width) watching.step(frames.subarray(at, at + width));
  return { alarms, health: watching.healthTracker.health, reasons: watching.concerns.map(({ reason }) => reason) };
}

/** A change that begins at that frame. */
export const from = (first, change) => (row, frame, noise) => frame >= first && change(row, frame - first, noise);

export const shifted = (signal, amount) => (row) => {
  row[signal] += amount;
};
