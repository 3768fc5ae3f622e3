/** The last cells of an export's rows: failed, repaired and, where anything needs them, component and false_alarm. */
import { csvCell } from "../../../core/cells.ts";
import { isOfPart, type PartEvent } from "../../runtime/events.ts";
import type { RecordedLife } from "./lives.ts";

export interface LabelColumns {
  readonly components: boolean;
  readonly falseAlarms: boolean;
}

/** Each method gives the cells of one row, with their commas. Ask in the order of the frames. */
export class LifeLabels {
  readonly #partEndings: PartEvent[];
  readonly #falseAlarms: { readonly from: number; readonly frame: number }[];

  constructor(
    private readonly life: RecordedLife,
    private readonly columns: LabelColumns,
  ) {
    this.#partEndings = life.marks.filter(isOfPart);
    this.#falseAlarms = life.marks.filter((mark) => mark.event === "false-alarm");
  }

  /** A part that ended in a gap of the recording is told on the row before it. */
  of(frame: number, nextFrame: number): string {
    const endings: PartEvent[] = [];
    while (this.#partEndings[0]?.frame < nextFrame) endings.push(...this.#partEndings.splice(0, 1));
    const failed = endings.some(({ event }) => event === "failure");
    const repaired = endings.some(({ event }) => event !== "failure");
    const names = endings.map(({ event, component }) =>
      failed && event !== "failure" ? `${component}:repaired` : component,
    );
    return this.#cells(frame, failed, repaired, names.join("+"));
  }

  /** The end of the whole machine's life is that of all its parts, unless it was replaced for one that had failed. */
  ofLast(frame: number): string {
    const { ending } = this.life;
    const partFailed = this.#partEndings.some(({ event }) => event === "failure");
    if (!ending || (ending !== "failure" && partFailed)) return this.of(frame, Number.POSITIVE_INFINITY);
    return this.#cells(frame, ending === "failure", ending !== "failure", "");
  }

  #cells(frame: number, failed: boolean, repaired: boolean, components: string): string {
    let cells = `,${Number(failed)},${Number(repaired)}`;
    if (this.columns.components) cells += `,${csvCell(components)}`;
    if (!this.columns.falseAlarms) return cells;
    return `${cells},${Number(this.#falseAlarms.some((mark) => mark.from <= frame && frame <= mark.frame))}`;
  }
}
