/** Lines of JSON that carry their own checksum: eight hex digits of CRC-32, a space, the JSON, a line feed. */
import { readFileSync, renameSync } from "node:fs";
import { crc32 } from "node:zlib";
import { remove, replaceFile } from "./files.ts";

const PREFIX_CHARS = 9;

export function seal(json: string): string {
  return `${prefixOf(json)}${json}\n`;
}

/** The JSON of a line without its line feed, or undefined if it is damaged. */
export function unseal(line: string): string | undefined {
  const json = line.slice(PREFIX_CHARS);
  return json !== "" && line.startsWith(prefixOf(json)) ? json : undefined;
}

function prefixOf(json: string): string {
  return `${crc32(json).toString(16).padStart(8, "0")} `;
}

/** A file of one sealed line. What follows it is left from a longer one. Earlier formats hold a part of `Content`. */
export class SealedFile<Content extends object> {
  constructor(
    readonly path: string,
    private readonly format: number,
  ) {}

  /** Undefined if there is no such file, or if it is of no use; then `onDamage` hears why. */
  read(onDamage: (reason: string) => void): Content | undefined {
    try {
      const json = unseal(readFileSync(this.path, "utf8").split("\n", 1)[0]);
      if (json === undefined) throw new Error("its checksum is wrong");
      const { format, ...content } = JSON.parse(json);
      if (!(format <= this.format)) throw new Error(`it is format ${format}, and this release reads ${this.format}`);
      return content;
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code !== "ENOENT") onDamage(`${this.path} is damaged: ${message}`);
      return undefined;
    }
  }

  /** Like `read`, but a damaged file is moved out of the way, so that the next write does not destroy the evidence. */
  readOrSetAside(report: (reason: string) => void): Content | undefined {
    return this.read((reason) => {
      try {
        renameSync(this.path, `${this.path}.damaged`);
        report(`${reason}. It is set aside as ${this.path}.damaged`);
      } catch {
        report(reason);
      }
    });
  }

  write(content: Content): Promise<void> {
    return replaceFile(this.path, this.lineOf(content));
  }

  lineOf(content: Content): Buffer {
    return Buffer.from(seal(JSON.stringify({ format: this.format, ...content })));
  }

  remove(): Promise<void> {
    return remove(this.path);
  }
}
