import { categoryCode } from "../../core/signal.ts";
import { openFeed } from "../../firmware-bridge/index.ts";
import { readFleet } from "../../trainer/data/lives/read.ts";
import { scratchFile } from "../support/feeds.ts";

const short = (value) => Number(value.toPrecision(5));

export function wantedBy({ signals, columns }) {
  const coded = (signal) => ({ ...signal, code: signal.categories && ((text) => categoryCode(signal, text)) });
  return { signals: signals.map(coded), columns };
}

/** Each unit's frames as `replay` and as `run` make them of one file. */
export async function framesOfBoth(content, monitor, options = {}) {
  const input = scratchFile("data", content);
  const [replayed, ran] = [{}, {}];
  const keep = (frames, unit, values) => {
    frames[unit] ??= [];
    frames[unit].push([...values].map(short));
  };
  const width = monitor.signals.length;
  const { fleet } = await readFleet([input], { ...options, monitor, replaying: true });
  for (const { unit, frames } of fleet.lives) {
    for (let at = 0; at < frames.length; at += width) keep(replayed, unit, frames.subarray(at, at + width));
  }
  const source = { input, periodMs: monitor.periodMs, ...options };
  await (await openFeed(source, wantedBy(monitor), { frame: (unit, values) => keep(ran, unit, values) })).run();
  return { replayed, ran };
}
