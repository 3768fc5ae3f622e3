/** Reads records, such as JSON objects, as rows. A key that a record leaves out is a missing reading. */
import { parseFlag } from "../../core/cells.ts";
import { readHeadings } from "../../core/names.ts";
import { COMMA } from "../../table/cells/cutter.ts";
import { SAMPLE_ROWS } from "../../table/layout/header.ts";
import { type Fields, type PlacedRecord, RecordCells } from "../../table/records/records.ts";
import type { Framer } from "../frames/framer.ts";
import type { Wanted } from "../source/source.ts";
import { tableOptions } from "./options.ts";
import { RowReader } from "./row.ts";

export class RecordReader {
  private readonly cells = new RecordCells();
  private readonly rows: RowReader;

  constructor(private readonly framer: Framer) {
    this.rows = new RowReader(framer);
  }

  get problem(): string | undefined {
    return this.rows.problem;
  }

  /** Later records may bring more keys, so no signal is refused. */
  plan(wanted: Wanted): void {
    this.framer.want(wanted.signals);
    this.rows.plan(tableOptions(this.framer.source, wanted));
  }

  /** Takes the columns from a file's first records. Returns whether their dates are in doubt. */
  survey(records: readonly PlacedRecord[]): boolean {
    const rows = this.cells.tabulate(records.map(({ fields }) => fields));
    this.adopt(rows.slice(0, SAMPLE_ROWS));
    return this.rows.survey(() => rows);
  }

  /** Returns why the record is not a row, if it is not. `engineOf` names the engine, given the record's own unit. */
  read(fields: Fields, engineOf?: (own: string) => string | undefined): string | undefined {
    const { cells, rows, framer } = this;
    if (cells.load(fields) || !rows.isInUse) this.adopt([cells.texts()]);
    const engine = engineOf?.(cells.text(rows.casting.roles.unit ?? -1));
    if (rows.isLongFormat || rows.isSideBySide) return rows.read(cells, engine);
    const { offerColumns, roles } = rows.casting;
    const hasSignal = framer.routes.some(({ offer }) => cells.has(offerColumns[offer]));
    const endsLife = () => [roles.failed, roles.repaired].some((flag) => parseFlag(cells.text(flag ?? -1)) !== false);
    if (rows.problem) rows.awaitSignals(Object.keys(fields).length);
    return hasSignal || endsLife() ? rows.read(cells, engine) : "no-signals";
  }

  end(): void {
    this.rows.end();
  }

  private adopt(sample: readonly string[][]): void {
    this.rows.adopt({ headings: readHeadings(this.cells.keys), sample, separator: COMMA }, true);
  }
}
