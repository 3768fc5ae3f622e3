/** DM1, the list of active faults that a J1939 controller broadcasts, as signals that rules can test. */
import { nameKey } from "../../core/names.ts";
import type { Offer } from "../source/source.ts";

export const DM1_PGN = 65_226;
/** From the lowest two bits of the first byte upward. */
const LAMPS = ["ProtectLamp", "AmberWarningLamp", "RedStopLamp", "MalfunctionLamp"];
const COUNT = "ActiveFaults";
const LAMP_BYTES = 2;
const FAULT_BYTES = 4;
export const MIN_DM1_BYTES = LAMP_BYTES + FAULT_BYTES;
const NO_SPN = 0x7ffff;

const OLD_LAYOUT_FLAG = 0x80;

export interface Fault {
  readonly spn: number;
  /** Undefined stands for any. */
  readonly fmi?: number;
}

/** A fault in a DM1. Its SPN is one of these: there are several where the layout is not known. */
export interface ActiveFault {
  readonly spns: readonly number[];
  readonly fmi: number;
}

export const FAULT_SUMMARY: readonly Offer[] = [COUNT, ...LAMPS].map((name) => ({ name, diagnostic: true }));

/** "SPN100" or "SPN100_FMI1" */
export function parseFaultName(name: string): Fault | undefined {
  const [, spn, fmi] = /^spn(\d{1,6})(?:fmi(\d\d?))?$/.exec(nameKey(name)) ?? [];
  return spn === undefined ? undefined : { spn: Number(spn), fmi: fmi === undefined ? undefined : Number(fmi) };
}

export function faultName({ spn, fmi }: Fault): string {
  return fmi === undefined ? `SPN${spn}` : `SPN${spn}_FMI${fmi}`;
}

/**
 * A flag marks a fault as being in one of three older layouts, but not which. The SPN's upper 16 bits come first, high
 * byte leading in method 1 and low byte in method 2. Method 3 is as today's.
 */
export function readFaults(data: Uint8Array, length: number, method?: number): ActiveFault[] {
  const faults: ActiveFault[] = [];
  for (let at = LAMP_BYTES; at + FAULT_BYTES <= length; at += FAULT_BYTES) {
    const [first, second, third, fourth] = data.subarray(at, at + FAULT_BYTES);
    const spn = first | (second << 8) | ((third >> 5) << 16);
    // Zeros say that there is no fault, and ones are padding.
    if (spn === 0 || spn === NO_SPN) continue;
    const older = [(first << 11) | (second << 3) | (third >> 5), (second << 11) | (first << 3) | (third >> 5), spn];
    faults.push({ spns: fourth & OLD_LAYOUT_FLAG ? (method ? [older[method - 1]] : older) : [spn], fmi: third & 0x1f });
  }
  return faults;
}

/** How to get a diagnostic signal's value from a DM1's first byte and its faults. */
export function faultSignal(name: string): (lamps: number, faults: readonly ActiveFault[]) => number {
  const wanted = parseFaultName(name);
  if (wanted) {
    return (_, faults) => {
      const matches = faults.filter(({ spns, fmi }) => spns.includes(wanted.spn) && (wanted.fmi ?? fmi) === fmi);
      return matches.length === 0 ? 0 : matches.some(({ spns }) => spns.length === 1) ? 1 : Number.NaN;
    };
  }
  if (name === COUNT) return (_, faults) => faults.length;
  const shift = 2 * LAMPS.indexOf(name);
  return (lamps) => ((lamps >> shift) & 2 ? Number.NaN : (lamps >> shift) & 1);
}

/** A DM1 with its lamps off. */
export function writeFaults(faults: readonly Fault[]): Uint8Array {
  const listed = faults.length > 0 ? faults : [{ spn: 0 }];
  const codes = listed.flatMap(({ spn, fmi = 0 }) => [spn, spn >> 8, ((spn >> 16) << 5) | fmi, spn === 0 ? 0 : 1]);
  return Uint8Array.from([0, 0xff, ...codes, ...(listed.length === 1 ? [0xff, 0xff] : [])]);
}
