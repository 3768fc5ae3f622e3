/** Puts a monitor file together: header, records and description. */
import { crc32 } from "node:zlib";
import { FORMAT_VERSION, Header, MAGIC } from "../../assembly/layout.ts";
import type { Description } from "./description.ts";

/** A table's records, and what the header says of them. */
export interface Records {
  readonly records: readonly Uint8Array[];
  readonly railBytes: number;
  readonly rowBytes: number;
  readonly stateBytes: number;
  readonly verdictsAt: number;
}

export function seal(table: Records, description: Description): Uint8Array {
  const text = Buffer.from(JSON.stringify(description));
  const file = Buffer.concat([Buffer.alloc(Header.Size), ...table.records, text]);
  file.writeUInt32LE(MAGIC, Header.Magic);
  file.writeUInt32LE(FORMAT_VERSION, Header.Version);
  file.writeUInt32LE(file.length, Header.FileBytes);
  file.writeUInt32LE(file.length - text.length, Header.TableBytes);
  file.writeUInt32LE(description.signals.length, Header.SignalCount);
  file.writeUInt32LE(description.rules.length, Header.RuleCount);
  file.writeUInt32LE(table.railBytes, Header.RailBytes);
  file.writeUInt32LE(table.rowBytes, Header.RowBytes);
  file.writeUInt32LE(table.stateBytes, Header.StateBytes);
  file.writeUInt32LE(table.verdictsAt, Header.VerdictsAt);
  file.writeUInt32LE(crc32(file.subarray(Header.TableBytes)), Header.Checksum);
  return new Uint8Array(file);
}
