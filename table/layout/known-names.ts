import { nameFinder, splitHeading } from "../../core/names.ts";
import { Cutter, SEPARATORS } from "../cells/cutter.ts";
import { isReading, type Row } from "./header.ts";

/** Knows a header by its names: it has most of those that are `needed`, or most of its own are those or `usual` ones. */
export class KnownNames {
  private readonly findNeeded: (name: string) => number;
  private readonly findUsual: (name: string) => number;
  private readonly isEmpty: boolean;
  private readonly cutter = new Cutter();

  constructor(
    readonly needed: readonly string[],
    usual: readonly string[],
  ) {
    const plain = (names: readonly string[]) => [...new Set(names.map((name) => splitHeading(name).name))];
    this.isEmpty = needed.length + usual.length === 0;
    this.findNeeded = nameFinder(plain(needed));
    this.findUsual = nameFinder(plain([...needed, ...usual].filter(Boolean)));
  }

  count(row: Row, find = this.findUsual): number {
    return row.filter((cell) => cell && find(splitHeading(cell).name) >= 0).length;
  }

  areIn(row: Row): boolean {
    if (this.isEmpty || row.some((cell) => isReading(cell) && this.findUsual(cell) < 0)) return false;
    return (
      this.count(row, this.findNeeded) > this.needed.length / 2 ||
      this.count(row) > Math.max(row.filter(Boolean).length / 2, 1)
    );
  }

  /** Whatever its separator. */
  areInLine(line: Buffer): boolean {
    const { cutter } = this;
    const cuts = SEPARATORS.filter((separator, at) => at === 0 || line.includes(separator));
    return cuts.some((separator) => cutter.cut(line, 0, line.length, separator) > 0 && this.areIn(cutter.texts()));
  }
}
