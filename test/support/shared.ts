import { existsSync } from "node:fs";
import { test } from "vitest";
import { sharedPath } from "../../bench/support/shared.ts";

export { sharedPath };

const present = existsSync(sharedPath("data"));

/** A check on the public data beside the checkout. Without that data it skips, and says why. */
export function sharedTest(name, body) {
  test(name, (context) => {
    if (!present) console.warn(`Skipped "${name}": there is no ../shared/data`);
    context.skip(!present, "needs ../shared/data");
    return body(context);
  });
}
