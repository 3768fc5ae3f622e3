/** A table that is read whole at the start, such as a register map. */
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { parseAnyNumber, provenMark } from "../../core/cells.ts";
import { InputError, type Place } from "../../core/input-error.ts";
import { readWhole } from "../../core/whole-file.ts";
import { quoted } from "../../core/wording.ts";
import { textChunks } from "../../table/bytes.ts";
import { NumberReader } from "../../table/cells/numbers.ts";

/** A cell's number; NaN for no reading, and undefined for other text. Throws if it may be either of two. */
export type ReadNumber = (text: string, column: number, place: Place) => number | undefined;

/** As UTF-8, in whole lines. */
export async function readTable(file: string): Promise<Buffer> {
  return Buffer.concat([await buffer(textChunks(Readable.from([readWhole(file)]), file)), Buffer.from("\n")]);
}

/** Reads numbers as those of data are read: 1.250 by the decimal mark that the other cells prove. */
export function numbersOf(rows: readonly (readonly string[])[], separator: number): ReadNumber {
  let asked: { text: string; place?: Place } = { text: "" };
  const reader = new NumberReader(separator, undefined, () => {
    const reason = `${quoted(asked.text)} may have decimals or thousands. Add a last 0, or drop the mark`;
    throw new InputError(reason, asked.place);
  });
  reader.survey(rows, []);
  return (text, column, place) => {
    if (provenMark(text)) return parseAnyNumber(text);
    asked = { text, place };
    return reader.read({ text: () => text, texts: () => [], has: () => true, plainNumber: () => Number.NaN }, column);
  };
}

/** A name with a letter lost would match nothing. */
export function checkText(text: string, place: Place): string {
  if (text.includes("\ufffd")) throw new InputError("this is not UTF-8 text. Save it as CSV UTF-8", place);
  return text;
}
