/**
 * Every frame's verdicts as CSV: `unit,frame,alarm,rul`, then a column for each rule, and for each part's remaining
 * life, of which `rul` is the least. Unknown is an empty cell.
 */
import { csvCell } from "../../core/cells.ts";
import type { Trace } from "../../host/runtime/engine.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import type { Fleet } from "../data/fleet.ts";
import { framesFor } from "../data/lives/frames.ts";
import { changesOf, machinesOf } from "./machines.ts";

/** Bounds the text made at a time, even with a thousand rules. */
const BLOCK_FRAMES = 2048;
const STATUS_CELLS = [",0,", ",1,", ",,"];

/** In pieces of whole lines. */
export function* frameLines(monitor: Monitor, fleet: Fleet): Generator<string> {
  const { signals, estimate, components = [] } = monitor.description;
  const estimated = components.filter((component) => component.estimate);
  // A trace has the channels of one life, so each part's estimate takes an engine of its own.
  const views = [{ name: undefined, estimate }, ...estimated].map((view) => ({ ...view, engine: monitor.engine() }));
  const header = ["unit", "frame", "alarm", "rul", ...monitor.rules, ...estimated.map(({ name }) => `rul_${name}`)];
  yield `${header.map(csvCell).join(",")}\n`;
  for (const machine of machinesOf(fleet)) {
    const { life } = machine;
    const frames = framesFor(signals, fleet, life);
    for (const { engine } of views) engine.reset();
    let next = 0;
    for (const { life: ended, to } of [...changesOf(machine), { life, to: life.frameCount }]) {
      for (; next < to; next = Math.min(next + BLOCK_FRAMES, to)) {
        const block = frames.subarray(next * signals.length, Math.min(next + BLOCK_FRAMES, to) * signals.length);
        const traces = views.map((view) =>
          view.engine.trace(block, view.estimate ? [view.estimate.channel] : [], view.name),
        );
        yield linesOf(traces, `${csvCell(life.unit)},`, next + 1, monitor.rules.length);
      }
      const { component = "" } = ended;
      if (monitor.components.includes(component)) for (const { engine } of views) engine.renew(component);
    }
  }
  for (const { engine } of views) engine.dispose();
}

/** The estimates and the verdicts mostly repeat those of the frame before, so their text is kept until they change. */
function linesOf([trace, ...ofParts]: readonly Trace[], prefix: string, firstFrame: number, ruleCount: number): string {
  const parts = ofParts.map(({ channels }) => channels[0]);
  const estimates = [...trace.channels, ...parts];
  const words = Math.ceil(ruleCount / 32);
  let [lines, rul, verdicts, ending] = ["", "", "", "\n"];
  for (let frame = 0; frame < trace.status.length; frame++) {
    if (estimates.some((values) => values[frame] !== values[frame - 1])) {
      rul = rulCell(Math.min(...estimates.map((values) => values[frame]).filter(Number.isFinite)));
      ending = `${parts.reduce((cells, values) => `${cells},${rulCell(values[frame])}`, "")}\n`;
    }
    if (frame === 0 || !repeats(trace, frame * words, words)) verdicts = verdictCells(trace, frame * words, ruleCount);
    lines += prefix + (firstFrame + frame) + STATUS_CELLS[trace.status[frame]] + rul + verdicts + ending;
  }
  return lines;
}

function rulCell(frames: number): string {
  return Number.isFinite(frames) ? String(Math.round(100 * frames) / 100) : "";
}

function repeats({ rules, unknown }: Trace, firstWord: number, words: number): boolean {
  for (let word = firstWord; word < firstWord + words; word++) {
    if (rules[word] !== rules[word - words] || unknown[word] !== unknown[word - words]) return false;
  }
  return true;
}

function verdictCells({ rules, unknown }: Trace, firstWord: number, ruleCount: number): string {
  const cells = [""];
  for (let rule = 0; rule < ruleCount; rule++) {
    const [word, bit] = [firstWord + (rule >> 5), 1 << rule];
    cells.push(rules[word] & bit ? "1" : unknown[word] & bit ? "" : "0");
  }
  return cells.join(",");
}
