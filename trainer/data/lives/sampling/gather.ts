/** Makes a life of each span of rows. */
import { SINCE_START } from "../../../../firmware-bridge/frames/since-start.ts";
import type { Life, Stretch } from "../../fleet.ts";
import type { Tally } from "../../read/tally.ts";
import { readFlags, type Span } from "../rows/spans.ts";
import type { MachineLife } from "../signals/components.ts";
import { requireCommonTimes } from "../signals/offers.ts";
import { FrameMaker, type Made, type Recipe } from "./frame-maker.ts";
import type { FrameStore } from "./frame-store.ts";

export function gatherLives(recipe: Recipe, store: FrameStore, tally: Tally): MachineLife[] {
  const { timeline } = recipe;
  const maker = new FrameMaker(recipe, store, tally);
  const { spans, table } = timeline;
  if (table.roles.value && !recipe.periodMs) {
    const numbers = recipe.inputs.filter(({ signal }) => !signal.categories).flatMap(({ offers }) => offers);
    requireCommonTimes(
      table,
      numbers.filter((offer) => offer.table === table),
    );
  }
  const isHealthy = table.roles.falseAlarm && readFlags(table, table.roles.falseAlarm);
  const sinceStart = table.inputs.find(({ name }) => name === SINCE_START)?.values;
  return spans.flatMap((span, index): MachineLife[] => {
    const { unit, rows, ending } = span;
    const { frames, frameCount, times, starts, firstRowOf } = maker.make(span);
    if (frameCount === 0) return [];
    fillRegistered(frames, unit, recipe);
    const stretchesWhere = (test: (row: number) => boolean) =>
      stretchesOf(frameCount, (frame) => test(rows[firstRowOf(frame)]));
    const recorded = sinceStart ? stretchesWhere((row) => sinceStart[row] === 1).map(({ to }) => to - 1) : [];
    const { file, line } = timeline.placeOf(rows[0]);
    // Every key is written out, so that all lives have one shape to V8. That halves the cost of a short life.
    const life: Life = {
      unit,
      component: undefined,
      frames,
      frameCount,
      firstFrame: 0,
      ending,
      times,
      starts: [...new Set([...starts, ...recorded])].filter(Boolean).sort((a, b) => a - b),
      confirmedHealthy: isHealthy && stretchesWhere(isHealthy),
      file,
      line,
    };
    const ages = spans[index - 1]?.unit === unit ? new Map([["", 1]]) : agesAt(times?.[0] ?? 0, span, recipe.frameStep);
    return [{ life, ages, partEnds: partEndsOf(span, frameCount, firstRowOf) }];
  });
}

/** An export has the values that its gateway was given, if it had any. */
function fillRegistered(frames: Float32Array, unit: string, { inputs, registers }: Recipe): void {
  for (const { table, rows } of registers) {
    const [row] = rows.get(unit) ?? [];
    for (const [slot, { offers }] of inputs.entries()) {
      const value = offers.find((offer) => offer.table === table)?.column.values[row];
      if (value === undefined) continue;
      for (let at = slot; at < frames.length; at += inputs.length) if (Number.isNaN(frames[at])) frames[at] = value;
    }
  }
}

function stretchesOf(frameCount: number, holds: (frame: number) => boolean): Stretch[] {
  const stretches: Stretch[] = [];
  for (let from = 0, to = 0; from < frameCount; from = ++to) {
    while (to < frameCount && holds(to)) to++;
    if (to > from) stretches.push({ from, to });
  }
  return stretches;
}

function agesAt(time: number, { replacedAt = new Map() }: Span, frameStep: number): Map<string, number> {
  return new Map(
    [...replacedAt].map(([part, then]) => [part, Math.max(Math.ceil((time - then) / frameStep - 1e-6), 1)]),
  );
}

/** A part's life ends with the last frame that begins no later than its last row. */
function partEndsOf(
  { rows, partEnds }: Span,
  frameCount: number,
  firstRowOf: Made["firstRowOf"],
): MachineLife["partEnds"] {
  const ends: MachineLife["partEnds"][number][] = [];
  for (let at = 0, frames = 0; partEnds?.size && at < rows.length; at++) {
    const here = partEnds.get(rows[at]);
    if (!here) continue;
    while (frames < frameCount && firstRowOf(frames) <= at) frames++;
    for (const { component, ending } of here) ends.push({ component, ending, frames });
  }
  return ends;
}
