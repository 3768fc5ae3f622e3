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

/** Each maker lays these out as it likes, so two controllers mean different things by one of them. */
export function isProprietary(pgn: number): boolean {
  const format = (pgn >> 8) & 0xff;
  return format === 0xef || format === 0xff;
}
