/** Turns the cells of one line or record into one engine's row. */
import { parseFlag } from "../../core/cells.ts";
import { type Cells, COMMA } from "../../table/cells/cutter.ts";
import { NumberReader } from "../../table/cells/numbers.ts";
import { FLAG_ROLES, type FlagRole, flagReader } from "../../table/flags.ts";
import type { TableOptions } from "../../table/options.ts";
import { misplacement } from "../../table/ranges.ts";
import { tagSplitter } from "../../table/tag-pattern.ts";
import { Clock, runName } from "../../table/time/clock.ts";
import type { EngineTrack } from "../frames/engine-track.ts";
import type { Framer } from "../frames/framer.ts";
import { type Casting, type Columns, cast } from "./columns.ts";
import { Instants } from "./instants.ts";
import { Sequences } from "./sequence.ts";
import { arrange, type MachineCells } from "./side-by-side.ts";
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
  private machines: readonly MachineCells[] = [];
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

  get isSideBySide(): boolean {
    return this.machines.length > 0;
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
    const own = () => this.machines[0]?.pick(rows()) ?? rows();
    this.numbers.survey(own(), [...numeric, roles.value ?? -1, roles.time ?? -1]);
    return this.timer.clock?.survey(own()) ?? false;
  }

  /** Returns why the cells are not a row, if they are not. `engine` overrules their unit. */
  read(cells: Cells, engine?: string): string | undefined {
    if (!this.isInUse && this.columns) this.offer(this.columns);
    if (this.isSideBySide) return this.readMachines(cells);
    if (!this.instants) return this.readRow(cells, engine);
    this.awaitSignals(1);
    const isPlain = !Number.isNaN(cells.plainNumber(this.casting.roles.value ?? 0));
    return (isPlain ? undefined : this.columns?.aside?.()) ?? this.instants.add(cells, engine);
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

  private bind(whole: Columns): void {
    const { framer, options, numbers } = this;
    const { columns, roles: own, machines } = arrange(whole, framer.fileName, options);
    this.machines = machines;
    if (!("tag" in own)) this.instants = undefined;
    else this.instants ??= this.gatherInstants(columns, own);
    this.casting = cast(columns.headings, own, options, this.instants?.signals);
    const { headings, roles, offers, offerColumns } = this.casting;
    this.problem = framer.route(offers);
    for (const [column, { unit }] of headings.entries()) numbers.units[column] ??= unit;
    this.reader = new ValueReader(framer, offerColumns, numbers);
    this.hasEvents = framer.signals.some(({ event }) => event !== undefined);
    for (const role of FLAG_ROLES)
      this.flagReaders[role] = flagReader(role, headings[roles[role] ?? -1]?.name ?? "", options);
    const clock = roles.time === undefined ? undefined : new Clock(headings, roles, numbers, options);
    // What earlier dates have proved still holds.
    if (clock) clock.order ??= this.timer.clock?.order;
    this.timer = new RowTimer(framer, clock);
  }

  private gatherInstants(columns: Columns, roles: Casting["roles"]): Instants {
    const { framer } = this;
    return new Instants(roles, columns.headings.length, columns.sample, {
      haste: () => {
        if (!framer.isFile && framer.periodMs !== undefined) return "at once";
        return framer.isFile || this.problem ? "next time" : "complete";
      },
      isTrue: (role, text) => this.flagReaders[role]?.(text) ?? false,
      split: (tag) => tagSplitter(this.options)?.(tag),
      signalsChanged: () => this.offer(this.columns ?? columns),
      read: (row, machine) => this.count(this.readRow(row, machine)),
      amend: (row, machine) => this.endLife(row, machine),
    });
  }

  private readMachines(cells: Cells): undefined {
    for (const machine of this.machines) if (machine.load(cells)) this.count(this.readRow(machine, machine.name));
  }

  private count(fault: string | undefined): void {
    if (fault) this.framer.drop(fault);
  }

  /** If the row says so, after the frame that was made of it. */
  private endLife(cells: Cells, machine: string | undefined): void {
    const { framer } = this;
    const { roles } = this.casting;
    const ending = FLAG_ROLES.find((role) => roles[role] !== undefined && this.readFlag(role, cells, roles[role]));
    const engine = ending && framer.engine(machine ?? this.ownName);
    if (!engine) return;
    engine.flush();
    framer.listener.lifeEnded?.(engine.name, undefined, ending);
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
    if (!isTimed) timer.tellOfNoTime(cells);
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
