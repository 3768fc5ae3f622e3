import { createRequire } from "node:module";
import { join } from "node:path";

/** The checkout's root, whether this runs from source or built. */
export const ROOT = join(createRequire(import.meta.url).resolve("forewarn/package.json"), "..");

/** A path in the folder of public data beside the checkout, which may be absent. */
export function sharedPath(path: string): string {
  return join(ROOT, "..", "shared", path);
}
