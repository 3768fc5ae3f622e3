/** From a user's files to a fleet: tables, then a timeline cut into lives, then signals and frames. */
import { InputError } from "../../../core/input-error.ts";
import type { Signal } from "../../../core/signal.ts";
import { STATISTICS } from "../../../firmware-bridge/frames/gatherer.ts";
import type { Fleet } from "../fleet.ts";
import { shortRange } from "../read/numbers.ts";
import { checkedPeriodMs, type DataOptions } from "../read/options.ts";
import { Tally } from "../read/tally.ts";
import { columnsOf } from "./columns.ts";
import { componentsIn, type MachineLife, withParts } from "./components.ts";
import { FrameStore } from "./frame-store.ts";
import { gatherLives } from "./gather.ts";
import { readHistory } from "./history.ts";
import { readLogs } from "./maintenance-log.ts";
import { type Notes, takeNotes } from "./notes.ts";
import { chooseRecipes } from "./recipes.ts";
import { openTables } from "./tables.ts";
import { timelineOfReadings } from "./timeline.ts";

export interface Reading {
  readonly fleet: Fleet;
  readonly notes: Notes;
}

/** Time and memory are linear in the cells: about 10 bytes each while reading, and 4 afterwards. */
export async function readFleet(paths: readonly string[], options: DataOptions = {}): Promise<Reading> {
  const { monitor, replaying, running = monitor?.running } = options;
  const tally = new Tally();
  const periodMs = checkedPeriodMs(options);
  const tables = await openTables(paths, options, periodMs, tally);
  const main = tables.readings[0] ?? tables.events[0];
  const entries = await readLogs(main, tables.all, options, tally);
  const history = main && readHistory(tables, entries, periodMs, options, tally);
  const exported = tables.exported && timelineOfReadings(tables.exported, options, tally);
  const components = componentsIn([...(history?.timeline.spans ?? []), ...(exported?.spans ?? [])], monitor);

  const { inputs, signals, dropped, recipes } = chooseRecipes(
    { tables, history, exported, components },
    options,
    tally,
  );
  const store = new FrameStore();
  const machines = recipes.flatMap((recipe) => gatherLives(recipe, store, tally));
  if (machines.length === 0 && running) throw new InputError(`${running} never holds, so the data has no frames`);
  const lives = withParts(machines, components, signals);

  const settings = { ...(history?.timing.pace ?? { periodMs, spacingMs: monitor?.spacingMs }), running };
  const fleet: Fleet = {
    signals: replaying ? signals : withRangesOfFrames(signals, machines, running !== undefined),
    columns: columnsOf(main ?? tables.exported, signals, options),
    ...Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)),
    dated: main?.time?.kind === "dates",
    ...(components.length > 0 && { components }),
    lives,
  };
  const remarks = [...tally.sentences(), ...(history?.timing.remarks ?? [])];
  // An export's columns say nothing of the live feed, which will go on as before.
  const columns = main ? fleet.columns : (monitor?.columns ?? fleet.columns);
  return { fleet: { ...fleet, columns }, notes: { ...takeNotes(fleet, tables, inputs, options), dropped, remarks } };
}

/** The cells of a table do not show the range of an age, of a statistic, or of a running engine's readings. */
function withRangesOfFrames(signals: readonly Signal[], machines: readonly MachineLife[], hasStops: boolean): Signal[] {
  return signals.map((signal, slot) => {
    const isMade = signal.ageOf !== undefined || STATISTICS.includes(signal.gather ?? "");
    if (!isMade && !(hasStops && signal.range)) return signal;
    const [low, high] = (!isMade && signal.range) || [-Infinity, Infinity];
    let [least, greatest] = [Infinity, -Infinity];
    for (const { life } of machines) {
      for (let at = slot; at < life.frames.length; at += signals.length) {
        if (life.frames[at] < least) least = life.frames[at];
        if (life.frames[at] > greatest) greatest = life.frames[at];
      }
    }
    return {
      ...signal,
      range: least > greatest ? undefined : shortRange(Math.max(least, low), Math.min(greatest, high)),
    };
  });
}
