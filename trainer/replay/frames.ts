/** Every frame's verdicts as CSV: `unit,frame,alarm,rul`, then a column for each rule. Unknown is an empty cell. */
import { csvCell } from "../../core/cells.ts";
import type { Trace } from "../../host/runtime/engine.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import type { Fleet } from "../data/fleet.ts";
import { framesFor } from "../data/lives/frames.ts";

/** Bounds the text made at a time, even with a thousand rules. */
const BLOCK_FRAMES = 2048;
const STATUS_CELLS = [",0,", ",1,", ",,"];

/** In pieces of whole lines. */
export function* frameLines(monitor: Monitor, fleet: Fleet): Generator<string> {
  const { signals, estimate } = monitor.description;
  const blockValues = BLOCK_FRAMES * signals.length;
  const engine = monitor.engine();
  yield `${["unit", "frame", "alarm", "rul", ...monitor.rules].map(csvCell).join(",")}\n`;
  for (const life of fleet.lives) {
    const frames = framesFor(signals, fleet, life);
    engine.reset();
    for (let at = 0; at < frames.length; at += blockValues) {
      const firstFrame = engine.frame + 1;
      const trace = engine.trace(frames.subarray(at, at + blockValues), estimate ? [estimate.channel] : []);
      yield linesOf(trace, `${csvCell(life.unit)},`, firstFrame, monitor.rules.length);
    }
  }
  engine.dispose();
}

/** The estimate and the verdicts mostly repeat those of the frame before, so their text is kept until they change. */
function linesOf(trace: Trace, prefix: string, firstFrame: number, ruleCount: number): string {
  const [remaining] = trace.channels;
  const words = Math.ceil(ruleCount / 32);
  let [lines, rul, verdicts] = ["", "", ""];
  for (let frame = 0; frame < trace.status.length; frame++) {
    if (remaining && remaining[frame] !== remaining[frame - 1]) {
      rul = Number.isFinite(remaining[frame]) ? String(Math.round(100 * remaining[frame]) / 100) : "";
    }
    if (frame === 0 || !repeats(trace, frame * words, words)) verdicts = verdictCells(trace, frame * words, ruleCount);
    lines += prefix + (firstFrame + frame) + STATUS_CELLS[trace.status[frame]] + rul + verdicts;
  }
  return lines;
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
  return `${cells.join(",")}\n`;
}
