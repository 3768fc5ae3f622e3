/** Every engine's state at one moment. What happened since then is in the journal and the recorder. */
import { join } from "node:path";
import type { Heading } from "../../core/names.ts";
import type { LifeEnds } from "../../firmware-bridge/frames/life-ends.ts";
import type { SavedWatch } from "../runtime/watch.ts";
import { SealedFile } from "./disk/sealed.ts";

const FORMAT = 2;

/** From an alarm to its clearing. */
export interface AlarmStretch {
  readonly from: number;
  readonly to?: number;
}

export interface SavedTrend {
  /** Of its monitor. */
  readonly checksum: number;
  /** Float32, in base64. */
  readonly rows: string;
}

export interface SavedEngine {
  readonly unit: string;
  readonly frame: number;
  readonly lifeEnds: LifeEnds["state"];
  readonly watch: SavedWatch;
  /** The checksum of the monitor that `state` belongs to. */
  readonly monitor: string;
  /** `Engine.save`, in base64. */
  readonly state: string;
  /** Format 1 has neither of these. */
  readonly lastAlarms?: [rule: string, stretch: AlarmStretch][];
  readonly trend?: SavedTrend;
}

export interface Snapshot {
  readonly lastEventId: number;
  readonly engines: readonly SavedEngine[];
  /** By source, for ports that have sent one. */
  readonly headers?: Readonly<Record<string, readonly Heading[] | undefined>>;
}

export function snapshotFile(stateFolder: string): SealedFile<Snapshot> {
  return new SealedFile(join(stateFolder, "engines"), FORMAT);
}
