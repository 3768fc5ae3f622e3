/** Turns the cells of one line into one engine's row. */
import { parseFlag, truthValue } from "../../core/cells.ts";
import { isTime } from "../../core/times.ts";
import { SUMMARY } from "../../table/asides.ts";
import type { EngineTrack } from "../frames/engine-track.ts";
import type { Framer } from "../frames/framer.ts";
import { type Route, routeValue } from "../frames/routes.ts";
import { Clock, type Stamp } from "./clock.ts";
import type { Layout } from "./layout.ts";
import type { Cells } from "./records.ts";
import { Sequence } from "./sequence.ts";

export class RowReader {
  private values = new Float64Array(0);
  private routes: readonly Route[] = [];
  private columns = new Int32Array(0);
  private clock: Clock | undefined;
  private readonly sequences = new WeakMap<EngineTrack, Sequence>();
  private layout: Layout | undefined;

  constructor(private readonly framer: Framer) {}

  /** Routes the wanted signals from these columns. Returns what is wrong, if one cannot be had. */
  bind(layout: Layout): string | undefined {
    const { framer } = this;
    const problem = framer.route(layout.offers);
    // A clock keeps what it has learnt of the dates for as long as the columns stay.
    if (layout.headings !== this.layout?.headings || layout.time !== this.layout.time) {
      this.clock = layout.timeHeading && new Clock(layout.timeHeading, layout, framer);
    }
    this.layout = layout;
    this.routes = framer.routes;
    this.columns = Int32Array.from(this.routes, (route) => layout.offerColumns[route.offer]);
    this.values = new Float64Array(framer.signals.length).fill(Number.NaN);
    return problem;
  }

  /** Returns why the line is not a row, if it is not. */
  read(cells: Cells): string | undefined {
    const { framer, routes } = this;
    const layout = this.layout as Layout;
    const name = layout.unit < 0 ? undefined : cells.text(layout.unit);
    const failed = layout.failed < 0 ? undefined : parseFlag(cells.text(layout.failed));
    const repaired = layout.repaired < 0 ? undefined : parseFlag(cells.text(layout.repaired));
    const badFlag = (layout.failed >= 0 && failed === undefined) || (layout.repaired >= 0 && repaired === undefined);
    if (name === "") return "no-unit";
    if (badFlag || !this.readValues(cells)) return "garbled";
    if (framer.isFile && framer.engines.size === 0) this.clock ??= this.findDates(cells);
    const { clock } = this;
    const stamp = clock?.stamp(cells) ?? "";
    const known = name === undefined ? undefined : framer.engines.get(name);
    if (!known && this.isMangled(name)) return "garbled";
    if (this.holdsTotals(known ? undefined : name, stamp)) return "remark";
    if (!this.readPosition(stamp)) return "bad-time";
    const engine = known ?? framer.engine(name);
    if (!engine) return undefined;
    const place = clock ? this.sequenceOf(engine).follow(clock, stamp, this.values, failed, repaired) : "next";
    if (place === "repeat") return place;
    if (place === "earlier") this.noticeDisorder(engine);
    engine.advance(framer.timeMs(), repaired || failed);
    if (routes !== this.routes && !this.readValues(cells)) return "garbled";
    if (framer.listener.reading) this.tellReadings(engine.name);
    engine.row(this.values, failed, repaired);
    return undefined;
  }

  private readValues(cells: Cells): boolean {
    const { routes, columns, values } = this;
    for (let index = 0; index < routes.length; index++) {
      const route = routes[index];
      const quick = route.plain ? cells.quickNumber(columns[index]) : Number.NaN;
      if (!Number.isNaN(quick)) values[route.slot] = routeValue(route, quick);
      else if (!this.readOther(cells, route, columns[index])) return false;
    }
    return true;
  }

  /** False if the cell garbles its line. */
  private readOther(cells: Cells, route: Route, column: number): boolean {
    const { code, codeOther, optional } = route.signal;
    const text = cells.text(column);
    if (code && !optional && this.isMangled(text)) return false;
    const number = code ? undefined : (cells.number(column) ?? (codeOther ? undefined : truthValue(text)));
    const coded = number === undefined ? (code ?? codeOther)?.(text) : routeValue(route, number);
    this.values[route.slot] = coded ?? Number.NaN;
    return coded !== undefined || optional === true;
  }

  /** `replay` sorts a file, so reading on would give other alarms. A live clock may be set back, and must not stop us. */
  private noticeDisorder({ name }: EngineTrack): void {
    const { framer } = this;
    if (!framer.isFile) framer.say("an engine's time goes back. Lines are taken as they come");
    else framer.refuse(`the time of engine ${name} goes back. Sort the file by time, or use forewarn replay`);
  }

  /** As the trainer does, takes a column of dates for the time, whatever its name. */
  private findDates(cells: Cells): Clock | undefined {
    const layout = this.layout as Layout;
    const time = layout.offerColumns.find((column) => isTime(cells.text(column)));
    return time === undefined ? undefined : new Clock(layout.headings[time], { ...layout, time }, this.framer);
  }

  /** Such a name could be any of several engines, and such a category would match no rule. */
  private isMangled(text = ""): boolean {
    const mangled = text.includes("\ufffd");
    if (mangled) this.framer.say("lines whose unit or category is not UTF-8 text are left out");
    return mangled;
  }

  private holdsTotals(newName: string | undefined, stamp: Stamp): boolean {
    if (typeof stamp === "string" && SUMMARY.test(stamp)) return true;
    return newName !== undefined && this.framer.engines.size > 0 && SUMMARY.test(newName);
  }

  private sequenceOf(engine: EngineTrack): Sequence {
    let sequence = this.sequences.get(engine);
    if (!sequence) {
      sequence = new Sequence();
      this.sequences.set(engine, sequence);
    }
    return sequence;
  }

  private readPosition(stamp: Stamp): boolean {
    const { framer, clock } = this;
    if (framer.periodMs === undefined || framer.timedByArrival) return true;
    if (clock) framer.position.timeMs = clock.timeMs(stamp);
    else if (framer.isFile && framer.engines.size === 0) this.takeRowsAsPeriods();
    else framer.untimed();
    return framer.periodMs === undefined || !Number.isNaN(framer.timeMs());
  }

  /** As the trainer does with a file that has no time column. */
  private takeRowsAsPeriods(): void {
    const { framer } = this;
    framer.periodMs = undefined;
    framer.say("there is no time column, so each row is taken as one period");
  }

  private tellReadings(engine: string): void {
    const { listener, position } = this.framer;
    for (const { slot } of this.routes) {
      const value = this.values[slot];
      listener.reading?.(engine, slot, value, Number.isNaN(value) ? "na" : "ok", position);
    }
  }
}
