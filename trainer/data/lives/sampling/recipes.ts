/** Settles a fleet's signals, and how the frames of its history and of its exports are made of them. */
import { InputError } from "../../../../core/input-error.ts";
import { NEEDS_TIMES, STATISTICS } from "../../../../firmware-bridge/frames/gatherer.ts";
import { parseRunning } from "../../../../firmware-bridge/frames/running.ts";
import { noSuchColumn } from "../../../../table/roles.ts";
import type { DataOptions } from "../../read/options.ts";
import type { Tally } from "../../read/tally.ts";
import type { History } from "../history/history.ts";
import type { Tables } from "../history/tables.ts";
import { type Timeline, unitsOf } from "../history/timeline.ts";
import { eventsByRow } from "../rows/events.ts";
import { type Joined, joinRegister } from "../rows/join.ts";
import { Inputs } from "../signals/inputs.ts";
import { type Offer, offersOf } from "../signals/offers.ts";
import type { Recipe } from "./frame-maker.ts";

export interface Records {
  readonly tables: Tables;
  readonly history: History | undefined;
  readonly exported: Timeline | undefined;
  readonly components: readonly string[];
}

export function chooseRecipes({ tables, history, exported, components }: Records, options: DataOptions, tally: Tally) {
  const timelines = [history?.timeline, exported].flatMap((timeline) => timeline ?? []);
  const units = unitsOf(timelines);
  const registers = tables.registers.map((table) => joinRegister(table, timelines[0].table, units, tally));
  const joinedOffers = ({ table, rows }: Joined) => offersOf(table, rows.values(), options);
  const offers = history ? [ownOffers(history.timeline, options), ...history.readings.map(joinedOffers)] : [];
  const recorded = exported ? ownOffers(exported, options) : [];

  const chooser = new Inputs(options, tally);
  for (const own of offers) chooser.addReadings(own);
  for (const table of tables.events) chooser.addEvents(table);
  for (const register of registers) chooser.addReadings(joinedOffers(register), true);
  chooser.addExport(recorded);
  chooser.addAges(components);
  const inputs = chooser.finish(tables.all);
  const signals = inputs.map(({ signal }) => signal);

  const text = options.running ?? options.monitor?.running;
  const condition = text === undefined ? undefined : parseRunning(text);
  const runningIn = (own: readonly Offer[], isNeeded: boolean): Recipe["running"] => {
    const offer = condition && chooser.conditionIn(own, condition);
    const names = own.map(({ name }) => name);
    if (condition && !offer && isNeeded)
      throw noSuchColumn(condition.signal, "--running", names, own[0]?.table.parts[0].file);
    return offer && { condition, offer };
  };
  const recipes: Recipe[] = [];
  if (history) {
    const { timeline, timing, readings } = history;
    if (!timeline.times && signals.some(({ gather }) => STATISTICS.includes(gather ?? ""))) {
      throw new InputError(`${NEEDS_TIMES}; name it with --time`, { file: timeline.table.parts[0].file });
    }
    const events = history.events.map((joined) => ({ ...joined, slots: eventsByRow(joined.table, signals) }));
    const running = runningIn(offers.flat(), true);
    recipes.push({ timeline, ...timing.sampling, inputs, running, readings, events, registers });
  }
  if (exported) {
    // A gateway that knew the condition has applied it, and need not have recorded its signal.
    const running = runningIn(recorded, !history && text !== options.monitor?.running);
    recipes.push({ timeline: exported, frameStep: 1, inputs, running, readings: [], events: [], registers });
  }
  return { inputs, signals, dropped: chooser.dropped, recipes };
}

function ownOffers({ table, spans, hasReadings }: Timeline, options: DataOptions): Offer[] {
  const rows = spans.map((span) => span.rows);
  return hasReadings ? offersOf(table, rows, options) : [];
}
