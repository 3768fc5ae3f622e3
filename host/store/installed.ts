/** The monitors that `install` has put in place of the configured ones, and the one before each, for `rollback`. */
import { join } from "node:path";
import { namesIn, remove, replaceFile } from "./disk/files.ts";
import { SealedFile } from "./disk/sealed.ts";
import type { WriteQueue } from "./disk/write-queue.ts";
import { type LoadedMonitor, type MonitorLoader, NO_MONITOR, readMonitorFile, signaturePath } from "./monitor-file.ts";

const FORMAT = 1;

/** Checksums. An installation stands for as long as the configured file is the one that it replaced. */
interface Installation {
  readonly source: string;
  readonly configured: string;
  readonly current: string;
  readonly previous: string;
  readonly sampling?: Sampling;
}

/** How the frames were made that a source recorded with no monitor. An export cannot tell that to its first one. */
export interface Sampling {
  readonly periodMs?: number;
  readonly running?: string;
}

export interface Replacement {
  readonly source: string;
  readonly configured: LoadedMonitor;
  readonly previous: LoadedMonitor;
  readonly sampling: Sampling;
}

export class Installed {
  readonly #folder: string;
  readonly #index: SealedFile<{ installations: Installation[] }>;
  #installations: Installation[];
  #savedJson: string;

  constructor(
    stateFolder: string,
    private readonly report: (reason: string) => void,
    { readOnly = false } = {},
  ) {
    this.#folder = join(stateFolder, "monitors");
    this.#index = new SealedFile(join(stateFolder, "installed"), FORMAT);
    const found = readOnly ? this.#index.read(report) : this.#index.readOrSetAside(report);
    this.#installations = found?.installations ?? [];
    this.#savedJson = JSON.stringify(this.#installations);
  }

  /** The monitor that a source is to run. One that is damaged or no longer admitted gives way to the one before. */
  choose(source: string, configured: LoadedMonitor, admit: MonitorLoader): LoadedMonitor {
    const installation = this.#find(source, configured);
    for (const checksum of installation ? [installation.current, installation.previous] : []) {
      try {
        return this.#load(checksum, configured, admit);
      } catch (error) {
        this.report(`an installed monitor cannot be used: ${(error as Error).message}`);
      }
    }
    return configured;
  }

  previous(source: string, configured: LoadedMonitor, admit: MonitorLoader): LoadedMonitor | undefined {
    const installation = this.#find(source, configured);
    return installation && this.#load(installation.previous, configured, admit);
  }

  sampling(source: string, configured: LoadedMonitor): Sampling {
    const installation = this.#find(source, configured);
    return (installation?.current !== NO_MONITOR && installation?.sampling) || {};
  }

  /** Stores monitors, so that `choose` can find them once an installation names them. */
  async store(monitors: readonly LoadedMonitor[]): Promise<void> {
    const inUse = this.#installations.flatMap(({ current, previous }) => [current, previous]);
    for (const name of namesIn(this.#folder)) {
      if (!inUse.includes(name.split(".")[0])) await remove(join(this.#folder, name));
    }
    for (const { checksum, bytes, signature } of monitors.filter(({ checksum }) => checksum !== NO_MONITOR)) {
      await replaceFile(this.#path(checksum), bytes);
      if (signature) await replaceFile(signaturePath(this.#path(checksum)), signature);
    }
  }

  install(next: LoadedMonitor, replacements: readonly Replacement[]): void {
    this.#installations = [
      ...this.#installations.filter((old) => !replacements.some(({ source }) => source === old.source)),
      ...replacements.map(({ source, configured, previous, sampling }) => ({
        source,
        configured: configured.checksum,
        current: next.checksum,
        previous: previous.checksum,
        sampling: configured.checksum === NO_MONITOR ? sampling : undefined,
      })),
    ];
  }

  /** Forgets an installation that a new configured file has overtaken, lest the old file bring it back. */
  forgetOvertaken(source: string, configured: LoadedMonitor): void {
    const standing = this.#find(source, configured);
    this.#installations = this.#installations.filter((old) => old.source !== source || old === standing);
  }

  /** Queues any change that is not yet written. A power cut leaves either all the sources on a new monitor, or none. */
  save(writes: WriteQueue): void {
    const installations = this.#installations;
    const json = JSON.stringify(installations);
    if (json === this.#savedJson) return;
    void writes.add("the installed monitors", async () => {
      await this.#index.write({ installations });
      this.#savedJson = json;
    });
  }

  #load(checksum: string, configured: LoadedMonitor, admit: MonitorLoader): LoadedMonitor {
    return checksum === configured.checksum ? configured : admit(readMonitorFile(this.#path(checksum)));
  }

  #find(source: string, { checksum }: LoadedMonitor): Installation | undefined {
    return this.#installations.find((old) => old.source === source && old.configured === checksum);
  }

  #path(checksum: string): string {
    return join(this.#folder, `${checksum}.fwm`);
  }
}
