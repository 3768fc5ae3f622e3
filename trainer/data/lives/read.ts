/** From a user's files to a fleet: tables, then a timeline cut into lives, then signals and frames. */
import { InputError } from "../../../core/input-error.ts";
import type { Signal } from "../../../core/signal.ts";
import { STATISTICS } from "../../../firmware-bridge/frames/gatherer.ts";
import { parseRunning } from "../../../firmware-bridge/frames/running.ts";
import { noSuchColumn } from "../../../table/roles.ts";
import type { Fleet, Life } from "../fleet.ts";
import { shortRange } from "../read/numbers.ts";
import { checkedPeriodMs, type DataOptions } from "../read/options.ts";
import { Tally } from "../read/tally.ts";
import { columnsOf } from "./columns.ts";
import { componentsIn, livesOfPart, type MachineLife } from "./components.ts";
import { eventsByRow } from "./events.ts";
import { FrameStore } from "./frame-store.ts";
import { gatherLives, type Recipe } from "./gather.ts";
import { type History, readHistory } from "./history.ts";
import { Inputs } from "./inputs.ts";
import type { Joined } from "./join.ts";
import { readLogs } from "./maintenance-log.ts";
import { type Notes, takeNotes } from "./notes.ts";
import { type Offer, offersOf } from "./offers.ts";
import { openTables, type Tables } from "./tables.ts";
import { type Timeline, timelineOfReadings } from "./timeline.ts";

export interface Reading {
  readonly fleet: Fleet;
  readonly notes: Notes;
}

/** Time and memory are linear in the cells: about 10 bytes each while reading, and 4 afterwards. */
export async function readFleet(paths: readonly string[], options: DataOptions = {}): Promise<Reading> {
  const tally = new Tally();
  const periodMs = checkedPeriodMs(options);
  const tables = await openTables(paths, options, periodMs, tally);
  const main = tables.readings[0] ?? tables.events[0];
  const entries = await readLogs(main, tables.all, options, tally);
  const history = main && readHistory(tables, entries, periodMs, options, tally);
  const exported = tables.exported && timelineOfReadings(tables.exported, options, tally);
  const { monitor } = options;
  const knownParts = [
    ...(monitor?.components?.map(({ name }) => name) ?? []),
    ...(monitor?.signals.flatMap(({ ageOf }) => ageOf ?? []) ?? []),
  ];
  const components = componentsIn(
    [history?.timeline, exported].flatMap((timeline) => timeline?.spans ?? []),
    knownParts,
  );

  const { inputs, dropped, recipes } = chooseSignals(tables, history, exported, components, options, tally);
  const store = new FrameStore();
  const machines = recipes.flatMap(([timeline, recipe]) => gatherLives(timeline, recipe, store, tally));
  const running = options.running ?? monitor?.running;
  if (machines.length === 0 && running && !options.replaying)
    throw new InputError(`${running} never holds, so there is nothing to learn from`);
  const chosen = inputs.map(({ signal }) => signal);
  const lives = withParts(machines, components, chosen);
  const signals = options.replaying ? chosen : withRangesOfFrames(chosen, machines, running !== undefined);
  const { pace } = history?.timing ?? { pace: { periodMs, spacingMs: monitor?.spacingMs } };
  const fleet: Fleet = {
    signals,
    columns: columnsOf(main ?? tables.all[0], signals, options),
    ...Object.fromEntries(Object.entries({ ...pace, running }).filter(([, value]) => value !== undefined)),
    dated: main?.time?.kind === "dates",
    ...(components.length > 0 && { components }),
    lives,
  };
  const remarks = [...tally.sentences(), ...(history?.timing.remarks ?? [])];
  // An export's columns say nothing of the live feed, which will go on as before.
  const columns = main ? fleet.columns : (monitor?.columns ?? fleet.columns);
  return { fleet: { ...fleet, columns }, notes: { ...takeNotes(fleet, tables, inputs, options), dropped, remarks } };
}

/** The signals of all the tables, and for the history and for the exports how to make frames of them. */
function chooseSignals(
  tables: Tables,
  history: History | undefined,
  exported: Timeline | undefined,
  components: readonly string[],
  options: DataOptions,
  tally: Tally,
) {
  const chooser = new Inputs(options, tally);
  const ownOffers = (timeline?: Timeline) =>
    timeline?.hasReadings
      ? offersOf(
          timeline.table,
          timeline.spans.map(({ rows }) => rows),
          options,
        )
      : [];
  const joinedOffers = ({ table, rows }: Joined) => offersOf(table, rows.values(), options);
  const { readings = [], registers = [], events: logs = [] } = history ?? {};
  const offers = [ownOffers(history?.timeline), ...readings.map(joinedOffers)];
  for (const own of offers) chooser.addReadings(own);
  for (const { table } of logs) chooser.addEvents(table, tables.events.includes(table));
  for (const register of registers) chooser.addReadings(joinedOffers(register), true);
  const recorded = ownOffers(exported);
  chooser.addExport(recorded);
  chooser.addAges(components);
  const inputs = chooser.finish(tables.all);

  const text = options.running ?? options.monitor?.running;
  const runningIn = (own: readonly Offer[], isNeeded: boolean): Recipe["running"] => {
    if (text === undefined) return undefined;
    const condition = parseRunning(text);
    const offer = chooser.conditionIn(own, condition.signal);
    if (!offer && isNeeded)
      throw noSuchColumn(
        condition.signal,
        "--running",
        own.map(({ name }) => name),
        tables.all[0].parts[0].file,
      );
    return offer && { condition, offer };
  };
  const recipes: [Timeline, Recipe][] = [];
  if (history) {
    const { timeline, timing } = history;
    const events = logs.map((joined) => ({
      ...joined,
      slots: eventsByRow(
        joined.table,
        inputs.map(({ signal }) => signal),
      ),
    }));
    recipes.push([
      timeline,
      { ...timing.sampling, inputs, running: runningIn(offers.flat(), true), readings, events, registers },
    ]);
  }
  if (exported) {
    // A gateway that knew the condition has applied it, and need not have recorded its signal.
    const running = runningIn(recorded, !history && text !== options.monitor?.running);
    recipes.push([exported, { frameStep: 1, inputs, running, readings: [], events: [], registers }]);
  }
  return { inputs, dropped: chooser.dropped, recipes };
}

/** Unit by unit; each life of a machine is followed by those of its parts. */
function withParts(
  machines: readonly MachineLife[],
  components: readonly string[],
  signals: readonly Signal[],
): Life[] {
  const ageSlots = components.map((component) => signals.findIndex(({ ageOf }) => ageOf === component));
  const records = new Map<string, { frames: number; readonly lives: Life[][] }>();
  for (const machine of machines) {
    const record = records.get(machine.life.unit) ?? { frames: 0, lives: [] };
    const life = { ...machine.life, firstFrame: record.frames };
    record.lives.push(
      [life],
      ...components.map((component, at) => livesOfPart({ ...machine, life }, component, ageSlots[at])),
    );
    record.frames += life.frameCount;
    records.set(life.unit, record);
  }
  return [...records.values()].flatMap(({ lives }) => lives.flat());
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
