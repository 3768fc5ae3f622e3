/** Random kills find a race only now and then. These stop the host at every one of its writes in turn. */
import { expect, test, vi } from "vitest";
import { DAY, expectRecovery, momentsOf, NEW_FOLDER, plant, Run } from "../support/crashes.ts";
import { standingIn, standingOf } from "../support/latching.ts";

vi.mock("node:fs", async (real) => (await import("../support/watched-disk.ts")).watchedFs(await real()));

test.each([
  ["kill", false, false],
  ["power cut", true, false],
  ["kill, with a slow disk,", false, true],
  ["power cut, with a slow disk,", true, true],
])("a %s at any write of a day loses nothing, nor does a kill in the restart", async (_, cutsPower, lags) => {
  const place = await plant();
  const moments = await momentsOf(place, NEW_FOLDER, DAY, cutsPower, lags);
  const kinds = [...new Set(moments.at(-1).journal.map(({ event }) => event))];
  expect(kinds.join(" ")).toBe(
    "ready alarm clear recur ack false-alarm shelve failure repaired install retired unshelve",
  );
  const names = new Set(moments.at(-1).files.map(([name]) => name));
  const gone = moments.flatMap(({ files }) => files.map(([name]) => name)).filter((name) => !names.has(name));
  // The day must reach a trim of the journal, and the dropping of a life.
  expect(gone.join()).toMatch(/^(?=.*\.log)(?=.*\.frames)/);
  for (const moment of moments) await expectRecovery(place, moment);
  for (const moment of moments.filter((_, at) => at % 30 === 10)) {
    for (const next of await momentsOf(place, moment, ["a9 c0 b7F b0"])) {
      await expectRecovery(place, { ...next, cutsPower });
    }
  }
});

test("a write that fails, whichever it is, costs no event and no latch, and leaves no install half done", async () => {
  const place = await plant();
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  for (let failing = 0, changes = 1; failing < changes; failing++) {
    const run = new Run(place, NEW_FOLDER);
    changes = 0;
    const [, { status }] = await run.play(DAY, () => {
      if (changes++ === failing) throw Object.assign(new Error("the disk is full"), { syscall: "write" });
    });
    const steps = run.printed.slice(1).map(({ id }, at) => id - run.printed[at].id);
    expect(steps.filter((step) => step !== 1 && step < 1e9)).toEqual([]);
    expect(standingOf(status)).toEqual(standingIn(run.printed));
    const [restarted] = await new Run(place, run.moment(false)).play([]);
    expect(standingOf(restarted.status)).toEqual(standingOf(status));
    expect(restarted.status.sources[0].checksum).toBe(status.sources[0].checksum);
  }
});
