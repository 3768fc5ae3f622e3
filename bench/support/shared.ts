/** Where the checkout and the public data are. */
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";

/** The checkout's root, whether this runs from source or built. */
export const ROOT = join(createRequire(import.meta.url).resolve("forewarn/package.json"), "..");

/** A path in the folder of public data and peers' scripts beside the checkout, which may be absent. */
export function sharedPath(path: string): string {
  return join(ROOT, "..", "shared", path);
}

let dataFolder = sharedPath("data");

export function useDataFolder(folder: string): void {
  dataFolder = resolve(process.env.INIT_CWD ?? ".", folder);
}

export class MissingData extends Error {}

/** A file or folder of a public data set, such as "cmapss/train_FD001.txt". */
export function dataPath(path: string): string {
  const found = join(dataFolder, path);
  if (!existsSync(found)) throw new MissingData(`there is no ${found}; name the public data's folder with --data`);
  return found;
}
