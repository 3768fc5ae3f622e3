/** What goes wrong on a real wire, on request. */

/**
 * - `noise`: a burst of random bytes. `garble`: one bit of a record changes. `truncate`: a record loses its end.
 * - `drop`: a record is lost. `stall`: a record comes late, and those after it wait.
 */
export const WIRE_FAULTS = ["noise", "garble", "truncate", "drop", "stall"] as const;
export type WireFault = (typeof WIRE_FAULTS)[number];

const MAX_NOISE_BYTES = 24;

export interface Mischief {
  readonly faults: readonly WireFault[];
  /** The share of records that suffer one of them. */
  readonly rate: number;
  /** Uniform in [0, 1). */
  readonly random: () => number;
}

/** A record as the wire delivers it. */
export function suffer(record: Buffer, { faults, rate, random }: Mischief): { bytes: Buffer; late: boolean } {
  const below = (limit: number) => Math.floor(random() * limit);
  const fault = faults.length > 0 && random() < rate ? faults[below(faults.length)] : undefined;
  let bytes = record;
  if (fault === "noise") {
    bytes = Buffer.concat([Uint8Array.from({ length: 1 + below(MAX_NOISE_BYTES) }, () => below(256)), record]);
  } else if (fault === "garble") {
    bytes = Buffer.from(record);
    bytes[below(bytes.length)] ^= 1 << below(8);
  } else if (fault === "truncate" || fault === "drop") {
    bytes = record.subarray(0, fault === "drop" ? 0 : below(record.length));
  }
  return { bytes, late: fault === "stall" };
}
