/** Reads the wanted signals out of a row's cells. A cell that makes no sense costs only its own reading. */
import { truthValue } from "../../core/cells.ts";
import type { Cells } from "../../table/cells/cutter.ts";
import { isMisspeltNumber, type NumberReader, otherMarkReason } from "../../table/cells/numbers.ts";
import { isFar, isSentinel } from "../../table/ranges.ts";
import type { Framer } from "../frames/framer.ts";
import { mappingFinder, type Route, routeValue } from "../frames/routes.ts";

const ANY = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
const NONE = [Number.NaN, Number.NaN];

export class ValueReader {
  /** Those of the last row, in the order of the framer's signals. */
  readonly values: Float64Array;
  readonly routes: readonly Route[];
  /** How many cells of the last row held words in place of a number, and how many numbers were outside their range. */
  oddCells = 0;
  outliers = 0;
  private readonly columns: Int32Array;
  private readonly slots: Int32Array;
  /** For each route: its scale, its offset, and the ends of the range within which a number needs nothing else. */
  private readonly terms: Float64Array;

  /** By the framer's routes as they are now. `offerColumns` has the column of each of its offers. */
  constructor(
    private readonly framer: Framer,
    offerColumns: readonly number[],
    private readonly numbers: NumberReader,
  ) {
    const { routes, signals, offers, source } = framer;
    this.routes = routes;
    this.columns = Int32Array.from(routes, ({ offer }) => offerColumns[offer]);
    this.values = new Float64Array(signals.length).fill(Number.NaN);
    this.slots = Int32Array.from(routes, ({ slot }) => slot);
    this.terms = Float64Array.from(
      routes.flatMap(({ scale, offset, plain, signal }) => [scale, offset, ...(plain ? (signal.range ?? ANY) : NONE)]),
    );
    const mappingOf = mappingFinder(source);
    for (const { offer, signal } of routes) {
      const unit = mappingOf(signal.name).unit ?? offers[offer].unit ?? signal.unit;
      if (unit) numbers.units[offerColumns[offer]] = unit;
    }
  }

  read(cells: Cells): void {
    const { columns, slots, values, terms } = this;
    this.oddCells = this.outliers = 0;
    for (let index = 0, at = 0; index < columns.length; index++, at += 4) {
      const value = cells.plainNumber(columns[index]) * terms[at] + terms[at + 1];
      if (value >= terms[at + 2] && value <= terms[at + 3]) values[slots[index]] = value;
      else values[slots[index]] = this.readUnusual(cells, this.routes[index], columns[index]);
    }
  }

  /** Tells the listener of each reading of the last row. */
  tell(engine: string, cells: Cells): void {
    const { listener, position } = this.framer;
    for (const [index, { slot }] of this.routes.entries()) {
      const value = this.values[slot];
      if (cells.has(this.columns[index]))
        listener.reading?.(engine, slot, value, Number.isNaN(value) ? "na" : "ok", position);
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
