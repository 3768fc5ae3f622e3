/**
 * The files that the state folder must hold, so that one that is deleted or cut short does not pass for one that never
 * was. It is written with each snapshot, and emptied before the host itself removes a file.
 */
import { statSync } from "node:fs";
import { join, relative } from "node:path";
import { SealedFile } from "./sealed.ts";

const FORMAT = 1;

export interface StoredFile {
  readonly path: string;
  readonly bytes: number;
}

export class Inventory {
  readonly #file: SealedFile<{ files: [name: string, leastBytes: number][] }>;
  #isEmpty = false;

  constructor(private readonly stateFolder: string) {
    this.#file = new SealedFile(join(stateFolder, "inventory"), FORMAT);
  }

  /** Reports each listed file that is gone or has shrunk. */
  check(onLoss: (reason: string) => void): void {
    for (const [name, leastBytes] of this.#file.read(onLoss)?.files ?? []) {
      const path = join(this.stateFolder, name);
      const bytes = statSync(path, { throwIfNoEntry: false })?.size;
      if (bytes === undefined) onLoss(deleted(path));
      else if (bytes < leastBytes) onLoss(`${path} has been cut short`);
    }
  }

  /** Whether a file has been written, by anyone, since the inventory was. */
  isOlderThan(path: string): boolean {
    const [own, other] = [this.#file.path, path].map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    return own < other;
  }

  /** `bytes` must be what would outlast a power cut. */
  async write(files: readonly StoredFile[]): Promise<void> {
    this.#isEmpty = false;
    await this.#file.write({ files: files.map(({ path, bytes }) => [relative(this.stateFolder, path), bytes]) });
    this.#isEmpty = files.length === 0;
  }

  readonly empty = async (): Promise<void> => {
    // Removing needs no room, which matters on a full disk.
    if (!this.#isEmpty) await this.write([]).catch(() => this.#file.remove());
  };
}

export function deleted(path: string): string {
  return `${path} has been deleted`;
}
