/** The recorded lives as a CSV file that the trainer reads with no options. It has no times, as a gateway's clock may step. */
import { csvCell, formatFloat32 } from "../../../core/cells.ts";
import { InputError } from "../../../core/input-error.ts";
import { formatHeading, nameKey, RECORDED_FRAME } from "../../../core/names.ts";
import type { Signal } from "../../../core/signal.ts";
import { SINCE_START } from "../../../firmware-bridge/frames/since-start.ts";
import { isOfPart } from "../../runtime/events.ts";
import { type LabelColumns, LifeLabels } from "./labels.ts";
import { type Layout, projection } from "./layout.ts";
import { framesAfter, listLives, livesFolder, type RecordedLife } from "./lives.ts";

type Note = (message: string) => void;

/** Pieces of the file. The recorder is read twice, so that memory does not grow with it. */
export function* exportLives(stateFolder: string, wanted: (unit: string) => boolean, note: Note): Generator<string> {
  const lives = listLives(livesFolder(stateFolder), note).filter(({ unit }) => wanted(unit));
  const layout = commonLayout(lives);
  const { unit = "unit", failed = "failed", repaired = "repaired" } = layout.columns ?? {};
  const marks = lives.flatMap((life) => life.marks);
  const extras = { components: marks.some(isOfPart), falseAlarms: marks.some(({ event }) => event === "false-alarm") };
  const header = [
    ...[unit, RECORDED_FRAME, ...layout.signals.map(formatHeading), failed, repaired],
    ...(extras.components ? ["component"] : []),
    ...(extras.falseAlarms ? ["false_alarm"] : []),
  ];
  yield `${header.map(csvCell).join(",")}\n`;
  const writer = new RowWriter(layout, extras, note);
  for (const life of lives) yield* writer.rowsOf(life);
  const count = (ending?: string) => lives.filter((life) => life.ending === ending).length;
  note(`exported ${lives.length} lives: ${count("failure")} failed, ${count("repaired")} repaired, ${count()} running`);
}

/** Every signal that has a reading anywhere, in the order and unit of the newest life that has it. */
function commonLayout(lives: readonly RecordedLife[]): Layout {
  const signals = new Map<string, Signal>();
  let newest: Layout | undefined;
  for (const life of lives.toReversed()) {
    let last: Layout | undefined;
    for (const { layout, frames } of framesAfter(life, 0)) {
      last = layout;
      layout.signals.forEach((signal, position) => {
        if (signal.name === RECORDED_FRAME || !hasReading(frames, position, layout.signals.length)) return;
        const known = signals.get(nameKey(signal.name)) ?? signal;
        const categories = [...new Set([...(known.categories ?? []), ...(signal.categories ?? [])])];
        signals.set(nameKey(signal.name), { ...known, categories: known.categories && categories });
      });
    }
    newest ??= last;
  }
  if (!newest) throw new InputError("no frames have been recorded");
  const isMade = ({ name }: Signal) => Number(name === SINCE_START);
  return { ...newest, signals: [...signals.values()].sort((a, b) => isMade(a) - isMade(b)) };
}

function hasReading(frames: Float32Array, position: number, width: number): boolean {
  for (let at = position; at < frames.length; at += width) if (!Number.isNaN(frames[at])) return true;
  return false;
}

class RowWriter {
  readonly #formats: ((value: number) => string)[];

  constructor(
    private readonly layout: Layout,
    private readonly extras: LabelColumns,
    private readonly note: Note,
  ) {
    this.#formats = layout.signals.map(({ categories, event }) => {
      // An event is first counted when it first happens.
      if (event !== undefined) return (count) => String(count || 0);
      const cells = categories?.map(csvCell);
      return cells ? (code) => cells[code] ?? (Number.isNaN(code) ? "" : "other") : formatFloat32;
    });
  }

  *rowsOf(life: RecordedLife): Generator<string> {
    const { signals, periodMs } = this.layout;
    const unit = csvCell(life.unit);
    const labels = new LifeLabels(life, this.extras);
    let [lastFrame, written] = [0, 0];
    for (const { firstFrame, layout, frames } of framesAfter(life, 0, this.note)) {
      if (layout.periodMs !== periodMs) continue;
      const values = projection(layout, signals)(frames);
      const count = frames.length / layout.signals.length;
      let text = "";
      for (let row = 0; row < count; row++) {
        // A row is closed only when the next is known, since the last one carries the ending.
        text += written++ > 0 ? `${labels.of(lastFrame, firstFrame + row)}\n${unit}` : unit;
        lastFrame = firstFrame + row;
        text += `,${lastFrame}`;
        for (let slot = 0; slot < signals.length; slot++) {
          text += `,${this.#formats[slot](values[row * signals.length + slot])}`;
        }
      }
      yield text;
    }
    if (written > 0) yield `${labels.ofLast(lastFrame)}\n`;
    if (written < lastFrame)
      this.note(`a life of ${life.unit} lacks ${lastFrame - written} of its ${lastFrame} frames`);
  }
}
