import { csvCell, formatFloat32 } from "../../core/cells.ts";
import { formatHeading } from "../../core/names.ts";
import { withChecksum } from "../lines/checksum.ts";
import type { PlayedRow, PlayedSignal, Speaker } from "./script.ts";

export interface LinesStyle {
  readonly json?: boolean;
  readonly checksum?: boolean;
}

/** A listener that joins late needs a header. */
const ROWS_PER_HEADER = 100;
const MS_PER_HEADER = 5000;

export function linesSpeaker(signals: readonly PlayedSignal[], { json, checksum }: LinesStyle): Speaker {
  const names = ["unit", ...signals.map(formatHeading), "failed", "repaired"];
  const record = (line: string) => Buffer.from(`${checksum ? withChecksum(line) : line}\n`);
  const header = record(names.map(csvCell).join(","));
  const cellsOf = ({ engine, values, failed, repaired }: PlayedRow): (string | number | null)[] => [
    engine,
    ...signals.map(({ categories }, slot) => {
      if (Number.isNaN(values[slot])) return null;
      return categories ? categories[values[slot]].replace(/[\r\n]/g, " ") : Number(formatFloat32(values[slot]));
    }),
    Number(failed),
    Number(repaired),
  ];
  let rowsLeft = 0;
  let headerDueMs = 0;
  return {
    say(row, timeMs) {
      const cells = cellsOf(row);
      if (json) return [record(JSON.stringify(Object.fromEntries(names.map((name, column) => [name, cells[column]]))))];
      const line = record(cells.map((cell) => csvCell(String(cell ?? ""))).join(","));
      if (--rowsLeft > 0 && timeMs < headerDueMs) return [line];
      [rowsLeft, headerDueMs] = [ROWS_PER_HEADER, timeMs + MS_PER_HEADER];
      return [header, line];
    },
  };
}
