/** Makes the frames of each life from its rows. */
import { categoryCode, type Signal } from "../../../core/signal.ts";
import { sampledSignal } from "../../../firmware-bridge/frames/asking.ts";
import { Cadence } from "../../../firmware-bridge/frames/pace.ts";
import type { RunningCondition } from "../../../firmware-bridge/frames/running.ts";
import type { Sampling } from "../../../firmware-bridge/frames/sampler.ts";
import { SINCE_START, StartCounter } from "../../../firmware-bridge/frames/since-start.ts";
import type { Life, Stretch } from "../fleet.ts";
import type { Tally } from "../read/tally.ts";
import type { MachineLife } from "./components.ts";
import { type FrameStore, GrowingFrames } from "./frame-store.ts";
import type { Input } from "./inputs.ts";
import type { Joined } from "./join.ts";
import { readFlags, type Span, shareFrame } from "./lives.ts";
import { type Offer, requireCommonTimes } from "./offers.ts";
import { Player, type Playlist, rowReader } from "./player.ts";
import type { Timeline } from "./timeline.ts";

/** Rows are turned from columns into frames this many at a time, which keeps the frames in the cache. */
const TILE_ROWS = 256;

/** What frames are made of, beside a timeline's own rows, and how. */
export interface Recipe extends Pick<Sampling, "periodMs" | "spacingMs">, Pick<Playlist, "events"> {
  readonly inputs: readonly Input[];
  readonly running?: { readonly condition: RunningCondition; readonly offer: Offer };
  readonly readings: readonly Joined[];
  readonly registers: readonly Joined[];
  /** The time from one frame to the next, in the timeline's terms. */
  readonly frameStep: number;
}

/** A life's frames, and for each the position of its first row. */
interface Made extends Pick<Life, "frames" | "frameCount" | "times"> {
  readonly starts: number[];
  readonly firstRowOf: (frame: number) => number;
}

export function gatherLives(timeline: Timeline, recipe: Recipe, store: FrameStore, tally: Tally): MachineLife[] {
  const maker = new FrameMaker(timeline, recipe, store, tally);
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
    const { firstRowOf, starts, ...made } = maker.make(span);
    if (made.frameCount === 0) return [];
    fillRegistered(made, unit, recipe);
    const stretchesWhere = (test: (row: number) => boolean) =>
      stretchesOf(made.frameCount, (frame) => test(rows[firstRowOf(frame)]));
    const recorded = sinceStart ? stretchesWhere((row) => sinceStart[row] === 1).map(({ to }) => to - 1) : [];
    const life: Life = {
      unit,
      ...made,
      ending,
      starts: [...new Set([...starts, ...recorded])].filter(Boolean).sort((a, b) => a - b),
      ...(isHealthy && { confirmedHealthy: stretchesWhere(isHealthy) }),
      ...timeline.placeOf(rows[0]),
    };
    const ages =
      spans[index - 1]?.unit === unit ? new Map([["", 1]]) : agesAt(made.times?.[0] ?? 0, span, recipe.frameStep);
    return [{ life, ages, partEnds: partEndsOf(span, made.frameCount, firstRowOf) }];
  });
}

class FrameMaker {
  private readonly playlist: Playlist;
  private readonly growing: GrowingFrames;
  private player: Player | undefined;
  private unit: string | undefined;
  private starts: number[] = [];
  /** The position of the first row that is in no frame yet. */
  private firstRow = 0;
  private doubt: string | undefined;

  constructor(
    private readonly timeline: Timeline,
    private readonly recipe: Recipe,
    private readonly store: FrameStore,
    private readonly tally: Tally,
  ) {
    const { inputs, running, periodMs, spacingMs, events } = recipe;
    const signals = inputs.map(({ signal }) => sampledAs(signal, running?.condition));
    const offers = [...inputs.map((input) => input.offers), running ? [running.offer] : []];
    this.playlist = {
      timeline,
      sampling: {
        signals: running ? [...signals, { gather: "last" }] : signals,
        periodMs,
        spacingMs,
        running: running?.condition,
      },
      stepMs: timeline.table.time?.stepMs ?? 1,
      read: rowReader(timeline.table, offers),
      readings: recipe.readings.map((joined) => ({ ...joined, read: rowReader(joined.table, offers) })),
      events,
    };
    this.growing = new GrowingFrames(inputs.length, store);
  }

  make(span: Span): Made {
    return this.areRowsFrames(span) ? this.copy(span) : this.play(span);
  }

  /** Whether the sampler would hand each row on as it is, and say nothing. */
  private areRowsFrames({ rows }: Span): boolean {
    const { periodMs, spacingMs, running, readings, events } = this.recipe;
    const { times, table } = this.timeline;
    if (periodMs || running || readings.length + events.length > 0 || table.roles.value) return false;
    const cadence = spacingMs ? new Cadence(spacingMs) : undefined;
    for (let at = 0; times && at < rows.length; at++) {
      cadence?.follow(times[rows[at]] * this.playlist.stepMs);
      if (cadence?.isHurried || cadence?.complaint(true)) return false;
      if (at > 0 && times[rows[at]] === times[rows[at - 1]] && shareFrame(table, rows[at], rows[at - 1])) return false;
    }
    return true;
  }

  private copy({ rows }: Span): Made {
    const { inputs, spacingMs } = this.recipe;
    const { table, times: rowTimes } = this.timeline;
    const frames = this.store.frames(rows.length * inputs.length);
    transpose(
      inputs.map(({ offers }) => offers.find((offer) => offer.table === table)?.column.values),
      rows,
      frames,
    );
    const times = rowTimes && this.store.times(rows.length);
    const [counter, starts] = [new StartCounter(), [] as number[]];
    for (let at = 0; rowTimes && times && at < rows.length; at++) {
      times[at] = rowTimes[rows[at]];
      if (counter.next(times[at] * this.playlist.stepMs, spacingMs) === 1) starts.push(at);
    }
    return { frames, frameCount: rows.length, ...(times && { times }), starts, firstRowOf: (frame) => frame };
  }

  private play(span: Span): Made {
    const { growing, store } = this;
    if (!this.player || span.unit !== this.unit) this.player = this.playerFor(span.unit);
    [this.unit, this.starts, this.firstRow, this.doubt, growing.count] = [span.unit, [], 0, undefined, 0];
    this.player.play(span);
    if (this.doubt) this.tally.add(`Lives in which ${this.doubt}`, this.timeline.placeOf(span.rows[0]));
    const frames = store.frames(growing.count * this.recipe.inputs.length);
    frames.set(growing.values.subarray(0, frames.length));
    const times = this.timeline.times && store.times(growing.count);
    times?.set(growing.times.subarray(0, growing.count));
    const firstRowOf = (frame: number) => growing.firstRows[frame];
    return { frames, frameCount: growing.count, ...(times && { times }), starts: this.starts, firstRowOf };
  }

  private playerFor(unit: string): Player {
    const { playlist, growing } = this;
    const player: Player = new Player(playlist, unit, (values, startMs, sinceStart) => {
      if (sinceStart === 1) this.starts.push(growing.count);
      if (sinceStart > 0) growing.push(values, startMs / playlist.stepMs, this.firstRow);
      this.firstRow = player.rowsRead;
      this.doubt ??= player.sampler.doubt;
    });
    return player;
  }
}

function sampledAs(signal: Signal, running: RunningCondition | undefined) {
  const code = signal.categories && ((text: string) => categoryCode(signal, text));
  return sampledSignal({ ...signal, name: signal.of ?? signal.name, code }, running);
}

function transpose(columns: readonly (Float32Array | undefined)[], rows: Uint32Array, frames: Float32Array): void {
  const width = columns.length;
  if (columns.includes(undefined)) frames.fill(Number.NaN);
  for (let first = 0; first < rows.length; first += TILE_ROWS) {
    const end = Math.min(first + TILE_ROWS, rows.length);
    for (let slot = 0; slot < width; slot++) {
      const values = columns[slot];
      if (values) for (let at = first; at < end; at++) frames[at * width + slot] = values[rows[at]];
    }
  }
}

/** An export has the values that its gateway was given, if it had any. */
function fillRegistered({ frames }: Pick<Life, "frames">, unit: string, { inputs, registers }: Recipe): void {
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
    while (frames < frameCount && firstRowOf(frames) <= at) frames++;
    for (const end of partEnds.get(rows[at]) ?? []) ends.push({ ...end, frames });
  }
  return ends;
}
