/** What must be known of NMEA 2000's messages beyond their signals, and no DBC says. */
import type { BitField, Message } from "./signal.ts";

export const ENGINE_RAPID_PGN = 127_488;
export const ENGINE_DYNAMIC_PGN = 127_489;
/** Those two, and an engine's transmission, trip and static data. */
const ENGINE_PGNS = [ENGINE_RAPID_PGN, ENGINE_DYNAMIC_PGN, 127_493, 127_497, 127_498];

/** From 126208 up, only these come as one frame. The others are fast packets, however short. */
// biome-ignore format: a table
const SINGLE_FRAME_PGNS = [
  [126_992, 126_993], [127_245, 127_488], [127_493, 127_493], [127_500, 127_502], [127_505, 127_505],
  [127_508, 127_508], [127_744, 128_267], [128_768, 129_028], [129_033, 129_033], [129_283, 129_283],
  [129_291, 129_291], [129_539, 129_539], [129_546, 129_546], [129_550, 129_550], [130_306, 130_316],
  [130_560, 130_560], [130_576, 130_576], [130_579, 130_579], [130_582, 130_582], [130_585, 130_585],
];
const FIRST_FAST_PACKET_PGN = 126_208;

/** Where an instance alone does not tell two things apart: fuel tank 0 is not water tank 0. As [start, length]. */
// biome-ignore format: a table
const SUBJECT_FIELDS: Readonly<Record<number, readonly (readonly [number, number])[]>> = {
  127505: [[0, 4], [4, 4]],
  127508: [[0, 8]],
  130311: [[8, 6]],
  ...Object.fromEntries([130_312, 130_313, 130_314, 130_315, 130_316].map((pgn) => [pgn, [[8, 8], [16, 8]]])),
};

export function isNmea2000(pgn: number): boolean {
  return pgn >= 0x1f000 && pgn <= 0x1ffff;
}

/** Whether the message's first byte says which engine it is about. */
export function hasEngineInstance(pgn: number): boolean {
  return ENGINE_PGNS.includes(pgn);
}

export function isFastPacket(pgn: number, { length, family }: Message): boolean {
  if (family === "plain" || pgn < FIRST_FAST_PACKET_PGN) return false;
  if (SINGLE_FRAME_PGNS.some(([first, last]) => pgn >= first && pgn <= last)) return false;
  return length > 8 || family === "nmea2000";
}

/** The fields that say which of its sender's tanks, batteries or sensors a message is about. */
export function subjectFields(pgn: number, { family, signals }: Message): BitField[] {
  if (family !== "nmea2000" || hasEngineInstance(pgn)) return [];
  const known = SUBJECT_FIELDS[pgn]?.map(([start, length]) => ({
    start,
    length,
    bigEndian: false,
    kind: "unsigned" as const,
  }));
  return known ?? signals.filter(({ name, flaw }) => /inst(ance)?$/i.test(name) && !flaw);
}
