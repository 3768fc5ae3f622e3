/** J1939 identifiers, which NMEA 2000 shares. */

const GLOBAL_ADDRESS = 0xff;
/** The source address that DBC files use for "any". */
export const PLACEHOLDER_ADDRESS = 0xfe;
const FIRST_BROADCAST_FORMAT = 240;

const hasDestination = (pgn: number) => ((pgn >> 8) & 0xff) < FIRST_BROADCAST_FORMAT;

export function pgnOf(id: number): number {
  const pgn = (id >> 8) & 0x3ffff;
  return hasDestination(pgn) ? pgn & ~0xff : pgn;
}

export function identifier(pgn: number, source: number, destination = GLOBAL_ADDRESS, priority = 6): number {
  return (priority << 26) | ((hasDestination(pgn) ? pgn | destination : pgn) << 8) | source;
}

export function isNmea2000(pgn: number): boolean {
  return pgn >= 0x1f000 && pgn <= 0x1ffff;
}

export const ENGINE_RAPID_PGN = 127_488;
export const ENGINE_DYNAMIC_PGN = 127_489;

/** Whether the message's first byte says which engine it is about. */
export function hasEngineInstance(pgn: number): boolean {
  return pgn === ENGINE_RAPID_PGN || pgn === ENGINE_DYNAMIC_PGN;
}
