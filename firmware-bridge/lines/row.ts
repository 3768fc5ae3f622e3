/** Turns the cells of one line or record into one engine's row. */
import { parseFlag } from "../../core/cells.ts";
import { Clock, runName } from "../../table/clock.ts";
import { type Cells, COMMA } from "../../table/cutter.ts";
import { FLAG_ROLES, type FlagRole, flagReader } from "../../table/flags.ts";
import { NumberReader } from "../../table/numbers.ts";
import type { TableOptions } from "../../table/options.ts";
import { misplacement } from "../../table/ranges.ts";
import { findRoles } from "../../table/roles.ts";
import type { EngineTrack } from "../frames/engine-track.ts";
import type { Framer } from "../frames/framer.ts";
import { type Casting, type Columns, cast } from "./columns.ts";
import { Instants } from "./instants.ts";
import { Sequences } from "./sequence.ts";
import { RowTimer } from "./timing.ts";
import { ValueReader } from "./values.ts";

/** Where signals come one by one, one is lacking once each of the others has come this often. */
const ROUNDS_AWAITED = 3;
const MAX_CHECKED_ROWS = 100;

export class RowReader {
  /** Why a wanted signal cannot be had. */
  problem: string | undefined;
  casting: Casting = cast([], {}, {});
  numbers = new NumberReader(COMMA, undefined, () => {});
  private options: TableOptions = {};
  private columns: Columns | undefined;
  private reader: ValueReader | undefined;
  private timer: RowTimer;
  private instants: Instants | undefined;
  private readonly flagReaders: Partial<Record<FlagRole, ReturnType<typeof flagReader>>> = {};
  private readonly sequences = new Sequences();
  private hasEvents = false;
  /** Until a row has fitted the ranges of training, assumed columns may be in another order. */
  private rowsToCheck = 0;
  private cellsSinceChange = 0;
  /** The engine of rows that name none, and how often their counter has started. */
  private ownName: string | undefined;
  private runs = 1;

  constructor(private readonly framer: Framer) {
    this.timer = new RowTimer(framer, undefined);
  }

  /** Whether the framer's routes are from these columns. Lines may switch between a table and records. */
  get isInUse(): boolean {
    return this.framer.offers === this.casting.offers;
  }

  get isLongFormat(): boolean {
    return this.instants !== undefined;
  }

  /** Call it once the framer has taken up the wanted signals. */
  plan(options: TableOptions): void {
    this.options = options;
    if (this.columns && this.isInUse) this.bind(this.columns);
  }

  /** With `areGrown`, the columns so far stay where they are, and what their cells have shown still holds. */
  adopt(columns: Columns, areGrown = false): void {
    const { framer } = this;
    if (!areGrown || !this.columns) {
      this.instants?.end();
      this.instants = undefined;
      this.timer = new RowTimer(framer, undefined);
      this.numbers = new NumberReader(columns.separator, this.options.decimal, (reason) => this.complain(reason));
    }
    this.columns = columns;
    this.rowsToCheck = columns.areAssumed ? MAX_CHECKED_ROWS : 0;
    this.offer(columns);
  }

  /** Looks ahead in a file for the decimal mark and the order of dates. Returns whether that is still in doubt. */
  survey(rows: () => Iterable<readonly string[]>): boolean {
    const { offerColumns, roles } = this.casting;
    const numeric = this.framer.routes.flatMap(({ offer, signal }) => (signal.code ? [] : offerColumns[offer]));
    this.numbers.survey(rows(), [...numeric, roles.value ?? -1, roles.time ?? -1]);
    return this.timer.clock?.survey(rows()) ?? false;
  }

  /** Returns why the cells are not a row, if they are not. `engine` overrules their unit. */
  read(cells: Cells, engine?: string): string | undefined {
    if (!this.isInUse && this.columns) this.offer(this.columns);
    if (!this.instants) return this.readRow(cells, engine);
    this.ownName = engine;
    this.awaitSignals(1);
    const isPlain = !Number.isNaN(cells.plainNumber(this.casting.roles.value ?? 0));
    return (isPlain ? undefined : this.columns?.aside?.()) ?? this.instants.add(cells);
  }

  /** Counts cells of signals that come one by one. A file may hold a lacking one anywhere, so its end is awaited. */
  awaitSignals(cellCount: number): void {
    this.cellsSinceChange += cellCount;
    const isSettled =
      this.cellsSinceChange > ROUNDS_AWAITED * Math.max(this.casting.offers.length, this.framer.signals.length);
    if (this.problem && isSettled && !this.framer.isFile) this.framer.say(this.problem);
  }

  end(): void {
    this.instants?.end();
    if (this.problem && this.isInUse && this.cellsSinceChange > 0) this.framer.say(this.problem);
  }

  private offer(columns: Columns): void {
    this.bind(columns);
    this.cellsSinceChange = Math.min(this.cellsSinceChange, 1);
    this.framer.listener.offered?.(this.casting.offers);
  }

  private bind(columns: Columns): void {
    const { framer, options, numbers } = this;
    const own = findRoles(columns, framer.fileName, options);
    if (!("tag" in own)) this.instants = undefined;
    else this.instants ??= this.gatherInstants(columns, own);
    this.casting = cast(columns.headings, own, options, this.instants?.tags);
    const { headings, roles, offers, offerColumns } = this.casting;
    this.problem = framer.route(offers);
    for (const [column, { unit }] of headings.entries()) numbers.units[column] ??= unit;
    this.reader = new ValueReader(framer, offerColumns, numbers);
    this.hasEvents = framer.signals.some(({ event }) => event !== undefined);
    for (const role of FLAG_ROLES)
      this.flagReaders[role] = flagReader(role, headings[roles[role] ?? -1]?.name ?? "", options);
    const heading = headings[roles.time ?? -1];
    const clock = heading && new Clock(heading, roles, numbers, options);
    // What earlier dates have proved still holds.
    if (clock) clock.order ??= this.timer.clock?.order;
    this.timer = new RowTimer(framer, clock);
  }

  private gatherInstants(columns: Columns, roles: Casting["roles"]): Instants {
    const { framer } = this;
    return new Instants(roles, columns.headings.length, columns.sample, {
      haste: () => (framer.isFile ? "next time" : framer.periodMs === undefined ? "complete" : "at once"),
      isTrue: (role, text) => this.flagReaders[role]?.(text) ?? false,
      tagsChanged: () => this.offer(this.columns ?? columns),
      read: (row) => {
        const fault = this.readRow(row);
        if (fault) framer.drop(fault);
      },
    });
  }

  private readRow(cells: Cells, givenName?: string): string | undefined {
    const { framer, timer } = this;
    const { roles } = this.casting;
    const reader = this.reader as ValueReader;
    const name = givenName ?? (roles.unit === undefined ? this.ownName : cells.text(roles.unit));
    const known = framer.engines.get(name ?? framer.source.engine ?? "1");
    reader.read(cells);
    const isTimed = timer.read(cells);
    const isOrdinary = known && isTimed && reader.oddCells === 0 && this.rowsToCheck === 0;
    const fault = isOrdinary ? undefined : this.faultOf(cells, name);
    if (fault) return fault;
    const failed = roles.failed === undefined ? undefined : this.readFlag("failed", cells, roles.failed);
    const repaired = roles.repaired === undefined ? undefined : this.readFlag("repaired", cells, roles.repaired);
    if (!timer.place()) return "bad-time";
    const named = known ?? framer.engine(name);
    const engine = named && timer.clock ? this.follow(named, (failed ? 1 : 0) + (repaired ? 2 : 0)) : named;
    if (!engine) return undefined;
    if (reader.oddCells > 0) framer.drop("odd-cell", reader.oddCells);
    engine.advance(framer.timeMs(), repaired || failed);
    // A frame that has just ended may have changed the wanted signals.
    const current = this.reader as ValueReader;
    if (current !== reader) current.read(cells);
    if (framer.listener.reading) current.tell(engine.name, cells);
    const component = roles.component === undefined ? undefined : cells.text(roles.component);
    engine.row(current.values, failed, repaired, component);
    return undefined;
  }

  /** The slow checks, for a row that is out of the ordinary. */
  private faultOf(cells: Cells, name: string | undefined): string | undefined {
    const aside = this.instants ? undefined : this.columns?.aside?.();
    if (aside || name === "") return aside ?? "no-unit";
    if (name?.includes("\ufffd")) {
      this.framer.say("lines whose unit is not UTF-8 text are left out");
      return "garbled";
    }
    if (this.rowsToCheck === 0) return undefined;
    const misplaced = misplacement(this.casting.headings, cells.texts(), this.options.monitor?.signals ?? []);
    if (misplaced) this.framer.refuse(misplaced);
    else this.rowsToCheck = this.reader?.outliers ? this.rowsToCheck - 1 : 0;
    return misplaced && "wrong-columns";
  }

  private readFlag(role: FlagRole, cells: Cells, column: number): boolean {
    const read = role === "failed" ? this.flagReaders.failed : this.flagReaders.repaired;
    if (read === parseFlag && cells.plainNumber(column) === 0) return false;
    const flag = read?.(cells.text(column));
    if (flag === undefined) this.complain(`the ${role} column must be true or false (1 or 0, yes or no)`);
    return flag ?? false;
  }

  /** The engine that the row is of, or undefined for a repeat. In a file, a counter that restarts begins another. */
  private follow(engine: EngineTrack, flags: number): EngineTrack | undefined {
    const { framer, timer } = this;
    const kind = timer.clock?.kind;
    const step = this.sequences
      .of(engine)
      .follow(timer.time, kind === "dates", (this.reader as ValueReader).values, flags);
    if (step === "next" || (step === "repeat" ? this.hasEvents : !timer.isSure)) return engine;
    if (step === "repeat") return void framer.drop(step);
    const isCounter = kind === "plain numbers" && this.casting.roles.unit === undefined && !this.instants;
    if (step === "restart" && isCounter && framer.isFile) {
      engine.flush();
      this.ownName = runName(framer.source.engine ?? "1", ++this.runs);
      const next = framer.engine(this.ownName);
      return next && this.follow(next, flags);
    }
    // `replay` sorts a file, so reading on would give other alarms. A live clock may be set back, and must not stop us.
    if (framer.isFile)
      framer.refuse(`the time of engine ${engine.name} goes back. Sort the file by time, or use forewarn replay`);
    framer.say("an engine's time goes back. Lines are taken as they come");
    return engine;
  }

  /** What `replay` refuses stops a file too. A port or a pipe is read on. */
  private complain(reason: string): void {
    if (this.framer.isFile) this.framer.refuse(reason);
    else this.framer.say(reason);
  }
}
