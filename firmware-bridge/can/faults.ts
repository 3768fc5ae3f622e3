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

export interface Fault {
  readonly spn: number;
  /** Undefined stands for any. */
  readonly fmi?: number;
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

export function readFaults(data: Uint8Array, length: number): Fault[] {
  const faults: Fault[] = [];
  for (let at = LAMP_BYTES; at + FAULT_BYTES <= length; at += FAULT_BYTES) {
    const spn = data[at] | (data[at + 1] << 8) | ((data[at + 2] >> 5) << 16);
    // Zeros say that there is no fault, and ones are padding.
    if (spn !== 0 && spn !== NO_SPN) faults.push({ spn, fmi: data[at + 2] & 0x1f });
  }
  return faults;
}

/** How to get a diagnostic signal's value from a DM1's first byte and its faults. */
export function faultSignal(name: string): (lamps: number, faults: readonly Fault[]) => number {
  const wanted = parseFaultName(name);
  if (wanted)
    return (_, faults) => Number(faults.some(({ spn, fmi }) => spn === wanted.spn && (wanted.fmi ?? fmi) === fmi));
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
