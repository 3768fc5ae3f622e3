/** The monitors that `install` has put in place of the configured ones, and the one before each, for `rollback`. */
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeWhole } from "../../core/whole-file.ts";
import { type Admit, type MonitorFile, type Release, readMonitorFile, signaturePath } from "../service/release.ts";
import { SealedFile } from "./sealed.ts";

const FORMAT = 1;

/** Checksums. An installation stands for as long as the configured file is the one that it replaced. */
interface Installation {
  readonly source: string;
  readonly configured: string;
  readonly current: string;
  readonly previous: string;
}

export interface Replacement {
  readonly source: string;
  readonly configured: Release;
  readonly previous: Release;
}

export class Installed {
  readonly #folder: string;
  readonly #index: SealedFile<{ installations: Installation[] }>;
  #installations: Installation[];

  constructor(
    stateFolder: string,
    private readonly report: (reason: string) => void,
    { readOnly = false } = {},
  ) {
    this.#folder = join(stateFolder, "monitors");
    this.#index = new SealedFile(join(stateFolder, "installed"), FORMAT);
    const found = readOnly ? this.#index.read(report) : this.#index.readOrSetAside(report);
    this.#installations = found?.installations ?? [];
  }

  /** The monitor that a source is to run. One that is damaged or no longer admitted gives way to the one before. */
  choose(source: string, configured: Release, admit: Admit): Release {
    const installation = this.#find(source, configured);
    for (const checksum of installation ? [installation.current, installation.previous] : []) {
      try {
        return admit(readMonitorFile(this.#path(checksum)));
      } catch (error) {
        this.report(`an installed monitor cannot be used: ${(error as Error).message}`);
      }
    }
    return configured;
  }

  previous(source: string, configured: Release): MonitorFile | undefined {
    const installation = this.#find(source, configured);
    return installation && readMonitorFile(this.#path(installation.previous));
  }

  /** A power cut leaves either all the sources on the new monitor, or none. */
  install(next: Release, replacements: readonly Replacement[]): void {
    mkdirSync(this.#folder, { recursive: true });
    // Tidying comes first, since nothing may fail once the index names the new monitor.
    const inUse = this.#installations.flatMap(({ current, previous }) => [current, previous]);
    for (const name of readdirSync(this.#folder)) {
      if (!inUse.includes(name.split(".")[0])) rmSync(join(this.#folder, name));
    }
    for (const { checksum, bytes, signature } of [next, ...replacements.map(({ previous }) => previous)]) {
      writeWhole(this.#path(checksum), bytes);
      if (signature) writeWhole(signaturePath(this.#path(checksum)), signature);
    }
    this.#write([
      ...this.#installations.filter((old) => !replacements.some(({ source }) => source === old.source)),
      ...replacements.map(({ source, configured, previous }) => {
        return { source, configured: configured.checksum, current: next.checksum, previous: previous.checksum };
      }),
    ]);
  }

  /** Forgets an installation that a new configured file has overtaken, lest the old file bring it back. */
  forgetOvertaken(source: string, configured: Release): void {
    const standing = this.#installations.filter(
      (old) => old.source !== source || old === this.#find(source, configured),
    );
    if (standing.length < this.#installations.length) this.#write(standing);
  }

  #write(installations: Installation[]): void {
    this.#index.write({ installations });
    this.#installations = installations;
  }

  #find(source: string, { checksum }: Release): Installation | undefined {
    return this.#installations.find((old) => old.source === source && old.configured === checksum);
  }

  #path(checksum: string): string {
    return join(this.#folder, `${checksum}.fwm`);
  }
}
