/** What users stored must open in every later release. The samples were written by the release that began a format. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Monitor } from "../../host/runtime/monitor.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { monitorOf } from "../support/monitors.ts";

const sample = (name) => readFileSync(new URL(name, import.meta.url));
const frames = (first, count) =>
  Float32Array.from({ length: 3 * count }, (_, at) => {
    const mixed = (Math.imul((3 * first + at) ** 2, 0x9e3779b1) >>> 8) % 97;
    return at % 3 === 2 ? mixed % 2 : mixed === 4 ? Number.NaN : ((mixed % 9) - 4) / 2;
  });

test.each(["v1", "v2"])(
  "a %s monitor holds its rule file, and gives the verdicts that the file compiles to today",
  (version) => {
    const stored = Monitor.loadSync(sample(`${version}.fwm`));
    const text = sample(`${version}.rules`).toString();
    expect(parsePool(stored.description.text)).toEqual(parsePool(text));
    const results = stored.engine().run(frames(0, 2000));
    expect(results).toEqual(monitorOf(text).engine().run(frames(0, 2000)));
    expect(results.rules.reduce((fired, word) => fired | word)).toBe(2 ** stored.rules.length - 1);
  },
);

test.each(["v1", "v2"])("a %s engine, saved after 100 frames, goes on as if it had never stopped", (version) => {
  const monitor = Monitor.loadSync(sample(`${version}.fwm`));
  const [restored, unbroken] = [monitor.engine(), monitor.engine()];
  restored.restore(sample(`${version}.state`));
  // Any component was replaced after frame 90.
  unbroken.run(frames(0, 90));
  for (const component of monitor.components) unbroken.renew(component);
  unbroken.run(frames(90, 10));
  expect(restored.run(frames(100, 100))).toEqual(unbroken.run(frames(100, 100)));
});
