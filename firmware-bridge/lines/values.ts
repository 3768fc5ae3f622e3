/** Reads the wanted signals out of a row's cells. A cell that makes no sense costs only its own reading. */
import { truthValue } from "../../core/cells.ts";
import type { Cells } from "../../table/cells/cutter.ts";
import { isMisspeltNumber, type NumberReader, otherMarkReason } from "../../table/cells/numbers.ts";
import { isFar, isSentinel } from "../../table/ranges.ts";
import type { Framer } from "../frames/framer.ts";
import { mappingFinder, type Route, routeValue } from "../frames/routes.ts";

const ANY = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
const NONE = [Number.NaN, Number.NaN];

/** A route from a column. A plain number from `low` to `high` needs only its scale and offset. */
interface ColumnRoute {
  readonly route: Route;
  readonly column: number;
  readonly slot: number;
  readonly scale: number;
  readonly offset: number;
  readonly low: number;
  readonly high: number;
}

export class ValueReader {
  /** Those of the last row, in the order of the framer's signals. */
  readonly values: Float64Array;
  /** How many cells of the last row held words in place of a number, and how many numbers were outside their range. */
  oddCells = 0;
  outliers = 0;
  private readonly routes: readonly ColumnRoute[];

  /** By the framer's routes as they are now. `offerColumns` has the column of each of its offers. */
  constructor(
    private readonly framer: Framer,
    offerColumns: readonly number[],
    private readonly numbers: NumberReader,
  ) {
    const { routes, signals, offers, source } = framer;
    this.values = new Float64Array(signals.length).fill(Number.NaN);
    this.routes = routes.map((route) => {
      const { offer, slot, scale, offset, plain, signal } = route;
      const [low, high] = plain ? (signal.range ?? ANY) : NONE;
      return { route, column: offerColumns[offer], slot, scale, offset, low, high };
    });
    const mappingOf = mappingFinder(source);
    for (const { offer, signal } of routes) {
      const unit = mappingOf(signal.name).unit ?? offers[offer].unit ?? signal.unit;
      if (unit) numbers.units[offerColumns[offer]] = unit;
    }
  }

  read(cells: Cells): void {
    const { routes, values } = this;
    this.oddCells = this.outliers = 0;
    for (let index = 0; index < routes.length; index++) {
      const { route, column, slot, scale, offset, low, high } = routes[index];
      const value = cells.plainNumber(column) * scale + offset;
      if (value >= low && value <= high) values[slot] = value;
      else values[slot] = this.readUnusual(cells, route, column);
    }
  }

  /** Tells the listener of each reading of the last row. */
  tell(engine: string, cells: Cells): void {
    const { listener, position } = this.framer;
    for (const { column, slot } of this.routes) {
      const value = this.values[slot];
      if (cells.has(column)) listener.reading?.(engine, slot, value, Number.isNaN(value) ? "na" : "ok", position);
    }
  }

  private readUnusual(cells: Cells, route: Route, column: number): number {
    const { code, range } = route.signal;
    if (code) return this.readCategory(cells.text(column), code);
    const plain = cells.plainNumber(column);
    const written = Number.isNaN(plain) ? this.numbers.read(cells, column) : plain;
    if (written === undefined) return this.readWords(cells.text(column), route);
    const value = routeValue(route, written);
    if (!range || !(value < range[0] || value > range[1])) return value;
    this.outliers++;
    return isFar(value, range) && isSentinel(written) ? Number.NaN : value;
  }

  private readCategory(text: string, code: (text: string) => number): number {
    if (!text.includes("\ufffd")) return code(text);
    this.framer.say("a category that is not UTF-8 text is taken as missing");
    return Number.NaN;
  }

  private readWords(text: string, route: Route): number {
    const { name, codeOther, optional } = route.signal;
    if (codeOther) return codeOther(text);
    const truth = truthValue(text);
    if (truth !== undefined) return routeValue(route, truth);
    if (optional) return Number.NaN;
    if (!isMisspeltNumber(text)) {
      this.oddCells++;
      return Number.NaN;
    }
    if (this.framer.isFile) this.framer.refuse(otherMarkReason(text, name));
    return routeValue(route, this.numbers.readOtherMark(text));
  }
}
