/** A fleet as a table that reads back as the same fleet. */
import { csvCell, formatFloat32 } from "../../core/cells.ts";
import { formatHeading } from "../../core/names.ts";
import type { Fleet } from "../data/fleet.ts";

const CHUNK_CHARACTERS = 1 << 16;

/** The columns are `unit`, `cycle`, the signals, `failed` and, if any life ends so, `repaired`. */
export function fleetToCsv(fleet: Fleet): string {
  return [...csvChunks(fleet)].join("");
}

/** The same text in pieces of whole lines, for a fleet too large for one string. */
export function* csvChunks({ signals, lives }: Fleet): Generator<string> {
  const flags = lives.some(({ ending }) => ending === "repaired") ? ["failed", "repaired"] : ["failed"];
  const labels = signals.map(({ categories }) => categories?.map(csvCell));
  const cycles = new Map<string, number>();
  const noFlags = ",0".repeat(flags.length);
  let chunk = `${["unit", "cycle", ...signals.map(formatHeading), ...flags].map(csvCell).join(",")}\n`;
  for (const { unit, frames, frameCount, ending } of lives) {
    const [name, firstCycle] = [csvCell(unit), cycles.get(unit) ?? 1];
    const lastFlags = flags.map((flag) => `,${Number(flag === ending)}`).join("");
    for (let frame = 0, at = 0; frame < frameCount; frame++) {
      chunk += `${name},${firstCycle + frame}`;
      for (const texts of labels) chunk += `,${texts ? (texts[frames[at++]] ?? "") : formatFloat32(frames[at++])}`;
      chunk += `${frame === frameCount - 1 ? lastFlags : noFlags}\n`;
      if (chunk.length < CHUNK_CHARACTERS) continue;
      yield chunk;
      chunk = "";
    }
    cycles.set(unit, firstCycle + frameCount);
  }
  yield chunk;
}
