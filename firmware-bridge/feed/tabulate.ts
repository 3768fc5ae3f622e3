/** A CAN log as CSV: a row for each reading, or for each period. */
import { csvCell, formatFloat32 } from "../../core/cells.ts";
import { formatHeading } from "../../core/names.ts";
import type { FeedListener, Offer, WantedSignal } from "../source/source.ts";
import { type FeedStatus, openFeed } from "./feed.ts";
import type { AnySource } from "./protocols.ts";
import { type Choice, openSurvey } from "./survey.ts";

export interface TableOutput extends Pick<FeedListener, "problem" | "drain"> {
  /** One line, with its ending. */
  write(line: string): void;
}

function seconds(timeMs: number): string {
  return Number.isNaN(timeMs) ? "" : String(Math.round(timeMs * 1000) / 1e6);
}

export async function tabulateReadings(source: AnySource, choice: Choice, output: TableOutput): Promise<FeedStatus> {
  const cells = new Map<string, string>();
  const cellOf = (text: string) => cells.get(text) ?? cells.set(text, csvCell(text)).get(text);
  let lineNumber = 0;
  let start = "";
  const feed = await openSurvey(source, choice, {
    ...output,
    sighting({ engine, offer, value, quality, position: { line, timeMs } }) {
      if (lineNumber === 0) output.write("line,time,signal,value,quality,unit\n");
      if (line !== lineNumber) start = `${line},${seconds(timeMs)},`;
      lineNumber = line;
      const name = cellOf(offer.shortName ?? offer.name);
      output.write(`${start}${name},${quality === "ok" ? value : ""},${quality},${cellOf(engine)}\n`);
    },
  });
  await feed.run();
  return feed.status();
}

/** The signals that have a reading somewhere. One is a category if its value table names all that it shows. */
async function findColumns(source: AnySource, choice: Choice, output: TableOutput): Promise<Offer[]> {
  const allLabelled = new Map<string, boolean>();
  const feed = await openSurvey(source, choice, {
    problem: output.problem,
    sighting({ offer: { name, labels }, value, quality }) {
      if (quality === "ok" && allLabelled.get(name) !== false) allLabelled.set(name, labels?.has(value) ?? false);
    },
  });
  await feed.run();
  const seen = feed.offered().filter(({ name }) => allLabelled.has(name));
  return seen.map((offer) => (allLabelled.get(offer.name) ? offer : { ...offer, labels: undefined }));
}

/** Reads the file twice, as the columns must be known before the first row. */
export async function tabulateFrames(source: AnySource, choice: Choice, output: TableOutput): Promise<FeedStatus> {
  const columns = await findColumns(source, choice, output);
  const categories = columns.map(({ labels }) => labels && [...labels.values()].filter(Boolean));
  const signals = columns.map(({ name }, slot): WantedSignal => {
    const texts = categories[slot];
    const code = texts && ((text: string) => (texts.includes(text) ? texts.indexOf(text) : Number.NaN));
    return { name, optional: true, code };
  });
  const cell = (value: number, slot: number) =>
    categories[slot] ? csvCell(categories[slot][value] ?? "") : formatFloat32(value);
  output.write(`${["unit", "time [s]", ...columns.map(formatHeading)].map(csvCell).join(",")}\n`);
  const feed = await openFeed(
    source,
    { signals },
    {
      drain: output.drain,
      frame(engine, frame, _failed, _repaired, startMs = Number.NaN) {
        output.write(`${csvCell(engine)},${seconds(startMs)},${Array.from(frame, cell).join(",")}\n`);
      },
    },
  );
  await feed.run();
  return feed.status();
}
