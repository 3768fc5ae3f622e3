import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { LogDecoder } from "../../firmware-bridge/can-logs/decoder.ts";
import { Framer } from "../../firmware-bridge/frames/framer.ts";
import { LinesDecoder } from "../../firmware-bridge/lines/decoder.ts";
import { SlcanDecoder } from "../../firmware-bridge/slcan/decoder.ts";
import { scratchFolder } from "./programs.ts";

export const named = (...names) => names.map((name) => (typeof name === "string" ? { name } : name));

export function scratchFile(name, content) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** A listener that keeps all that it hears. A frame is kept as its engine and then its values. */
export function recorder() {
  const heard = { frames: [], flags: [], readings: [], links: [], states: [], problems: [] };
  const listener = {
    frame(engine, frame, failed, repaired) {
      heard.frames.push([engine, ...frame]);
      heard.flags.push([failed, repaired]);
    },
    reading: (engine, slot, value, quality) => heard.readings.push([engine, slot, value, quality]),
    link: (up, reason) => heard.links.push(up ? "up" : reason),
    state: (engine, state) => heard.states.push([engine, state]),
    problem: (message) => heard.problems.push(message),
  };
  return { heard, listener };
}

/** Runs bytes through a decoder as a file would, cut into chunks at `cuts`. With no period, CAN gives only readings. */
export function decodeBytes(data, wanted, source = {}, cuts = [], overrides = {}) {
  const { heard, listener } = recorder();
  Object.assign(listener, overrides);
  const { protocol = "lines" } = source;
  if (protocol !== "lines" && source.periodMs === undefined) listener.frame = undefined;
  const framer = new Framer(source.serial ? source : { input: "data", ...source }, listener);
  const decoder = new { lines: LinesDecoder, slcan: SlcanDecoder, candump: LogDecoder }[protocol](framer);
  framer.plan(Array.isArray(wanted) ? { signals: wanted } : wanted, decoder);
  const bytes = Buffer.from(data);
  let start = 0;
  for (const end of [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length]) {
    decoder.push(Buffer.from(bytes.subarray(start, end)));
    start = end;
  }
  decoder.end();
  framer.end();
  return { ...heard, dropped: framer.dropped };
}

export const someCuts = fc.array(fc.nat(), { maxLength: 30 });

/** The bytes with a few of them changed, lost or added. */
export function damaged(data) {
  const edit = fc.tuple(fc.nat(), fc.nat(3), fc.uint8Array({ maxLength: 3 }));
  return fc.array(edit, { minLength: 1, maxLength: 6 }).map((edits) => {
    const bytes = [...Buffer.from(data)];
    for (const [at, lost, added] of edits) bytes.splice(at % (bytes.length + 1), lost, ...added);
    return Buffer.from(bytes);
  });
}

export const check = (property, numRuns = 150) => fc.assert(property, { seed: 6, numRuns });
