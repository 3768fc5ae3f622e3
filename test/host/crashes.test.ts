/** The quick form of peers/gateway-crashes.test.ts. */
import { test, vi } from "vitest";
import { DAY, expectRecovery, momentsOf, NEW_FOLDER, plant } from "../support/crashes.ts";

vi.mock("node:fs", async (real) => (await import("../support/watched-disk.ts")).watchedFs(await real()));

test("a kill at any write of a morning loses nothing, and raises nothing twice", async () => {
  const place = await plant();
  for (const moment of await momentsOf(place, NEW_FOLDER, DAY.slice(0, 6))) await expectRecovery(place, moment);
});
