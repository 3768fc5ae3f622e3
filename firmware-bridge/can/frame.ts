import { readHexBytes } from "../../core/hex.ts";

export const MAX_STANDARD_ID = 0x7ff;
export const MAX_EXTENDED_ID = 0x1fffffff;
/** A CAN FD frame's length, by its length code. */
export const FD_LENGTHS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 48, 64];
/** Some logs hold NMEA 2000 messages that are already put together. */
export const MAX_FRAME_BYTES = 223;

/** A data frame. Readers fill the same one again and again. */
export class CanFrame {
  /** The interface or channel; "" where there is only one. */
  bus = "";
  id = 0;
  extended = false;
  readonly data = Buffer.alloc(MAX_FRAME_BYTES);
  length = 0;
  /** NaN if the data gives none. */
  timeMs = Number.NaN;

  /** Takes its data from pairs of hex digits. False if there is anything else. */
  readData(words: DataView, start: number, length: number): boolean {
    this.length = length;
    return readHexBytes(words, start, length, this.data);
  }

  hasValidId(): boolean {
    return this.id >= 0 && this.id <= (this.extended ? MAX_EXTENDED_ID : MAX_STANDARD_ID);
  }
}

/** Of reading a line: true for a frame, false for a line that holds none, or else the reason to drop it. */
export type Outcome = boolean | string;

export interface FrameReceiver {
  frame(frame: CanFrame): void;
  drop(reason: string, count?: number): void;
}

/** A frame to be written. */
export interface OutgoingFrame {
  readonly id: number;
  readonly extended: boolean;
  readonly data: Uint8Array;
}
