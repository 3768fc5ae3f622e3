/** Makes the frames of each life from its rows: by copying them where that will do, and else through the sampler. */
import { categoryCode, type Signal } from "../../../../core/signal.ts";
import { sampledSignal } from "../../../../firmware-bridge/frames/asking.ts";
import { Cadence } from "../../../../firmware-bridge/frames/pace.ts";
import type { RunningCondition } from "../../../../firmware-bridge/frames/running.ts";
import type { Sampling } from "../../../../firmware-bridge/frames/sampler.ts";
import { StartCounter } from "../../../../firmware-bridge/frames/since-start.ts";
import type { Life } from "../../fleet.ts";
import type { Tally } from "../../read/tally.ts";
import type { Joined } from "../rows/join.ts";
import { type Span, shareFrame } from "../rows/spans.ts";
import type { Input } from "../signals/inputs.ts";
import type { Offer } from "../signals/offers.ts";
import { type FrameStore, GrowingFrames } from "./frame-store.ts";
import { Player, type Playlist, rowReader } from "./player.ts";

/** Rows are turned from columns into frames this many at a time, which keeps the frames in the cache. */
const TILE_ROWS = 256;

/** What frames are made of, and how. */
export interface Recipe extends Pick<Sampling, "periodMs" | "spacingMs">, Pick<Playlist, "timeline" | "events"> {
  readonly inputs: readonly Input[];
  readonly running?: { readonly condition: RunningCondition; readonly offer: Offer };
  readonly readings: readonly Joined[];
  readonly registers: readonly Joined[];
  /** The time from one frame to the next, in the timeline's terms. */
  readonly frameStep: number;
}

/** A life's frames, and for each the position of its first row. */
export interface Made extends Pick<Life, "frames" | "frameCount" | "times"> {
  readonly starts: number[];
  readonly firstRowOf: (frame: number) => number;
}

export class FrameMaker {
  private readonly playlist: Playlist;
  private readonly growing: GrowingFrames;
  private player: Player | undefined;
  private unit: string | undefined;
  private starts: number[] = [];
  /** The position of the first row that is in no frame yet. */
  private firstRow = 0;
  private doubt: string | undefined;

  constructor(
    private readonly recipe: Recipe,
    private readonly store: FrameStore,
    private readonly tally: Tally,
  ) {
    const { timeline, inputs, running, periodMs, spacingMs, events } = recipe;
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
    const { times, table } = this.recipe.timeline;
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
    const { table, times: rowTimes } = this.recipe.timeline;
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
    return { frames, frameCount: rows.length, times, starts, firstRowOf: (frame) => frame };
  }

  private play(span: Span): Made {
    const { growing, store } = this;
    if (!this.player || span.unit !== this.unit) this.player = this.playerFor(span.unit);
    [this.unit, this.starts, this.firstRow, this.doubt, growing.count] = [span.unit, [], 0, undefined, 0];
    this.player.play(span);
    if (this.doubt) this.tally.add(`Lives in which ${this.doubt}`, this.recipe.timeline.placeOf(span.rows[0]));
    const frames = store.frames(growing.count * this.recipe.inputs.length);
    frames.set(growing.values.subarray(0, frames.length));
    const times = this.recipe.timeline.times && store.times(growing.count);
    times?.set(growing.times.subarray(0, growing.count));
    const firstRowOf = (frame: number) => growing.firstRows[frame];
    return { frames, frameCount: growing.count, times, starts: this.starts, firstRowOf };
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
