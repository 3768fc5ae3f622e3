/** From a user's files to a fleet: tables, then a timeline cut into lives, then signals and frames. */
import { InputError } from "../../../core/input-error.ts";
import type { Fleet } from "../fleet.ts";
import { checkedPeriodMs, type DataOptions } from "../read/options.ts";
import { Tally } from "../read/tally.ts";
import { columnsOf } from "./columns.ts";
import { readHistory } from "./history/history.ts";
import { openTables } from "./history/tables.ts";
import { timelineOfReadings } from "./history/timeline.ts";
import { readLogs } from "./logs/maintenance-log.ts";
import { type Notes, takeNotes } from "./notes.ts";
import { FrameStore } from "./sampling/frame-store.ts";
import { gatherLives } from "./sampling/gather.ts";
import { isConstantIn, narrowed, withRangesOfFrames } from "./sampling/ranges.ts";
import { chooseRecipes, type Records } from "./sampling/recipes.ts";
import { componentsIn, withParts } from "./signals/components.ts";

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

  const { inputs, machines, dropped } = makeFrames({ tables, history, exported, components }, options, tally);
  const signals = inputs.map(({ signal }) => signal);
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

function makeFrames(records: Records, options: DataOptions, tally: Tally) {
  const { monitor, keepConstant, running = monitor?.running } = options;
  const { inputs, signals, dropped, recipes } = chooseRecipes(records, options, tally);
  const store = new FrameStore();
  const machines = recipes.flatMap((recipe) => gatherLives(recipe, store, tally));
  if (!running) return { inputs, machines, dropped };
  if (machines.length === 0) throw new InputError(`${running} never holds, so the data has no frames`);
  const wanted = new Set(monitor?.signals.map(({ name }) => name));
  const isKept = (slot: number) =>
    keepConstant || signals[slot].context || wanted.has(signals[slot].name) || !isConstantIn(machines, signals, slot);
  const kept = [...signals.keys()].filter(isKept);
  if (kept.length === signals.length || kept.length === 0) return { inputs, machines, dropped };
  const constant = signals
    .filter((_, slot) => !kept.includes(slot))
    .map(({ name }) => ({ name, reason: "constant while running" }));
  return {
    inputs: kept.map((slot) => inputs[slot]),
    machines: narrowed(machines, kept),
    dropped: [...dropped, ...constant],
  };
}
