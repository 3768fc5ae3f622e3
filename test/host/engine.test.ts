import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../core/random.ts";
import { EVERY_RECORD, monitorOf, noisyFrames } from "../support/monitors.ts";

const frame = (...values) => Float32Array.from(values);

test("run gives status, rule words and no estimate for a pool of rules", () => {
  const rules = Array.from({ length: 33 }, (_, rule) => `alarm r${rule}: x > ${rule}`);
  const engine = monitorOf(["signal x: hold 0", ...rules].join("\n")).engine();
  expect(engine.status).toBe("unknown");
  expect(engine.run(frame(-1, 2.5, Number.NaN, 40))).toEqual({
    status: Uint8Array.of(0, 1, 2, 1),
    rules: Uint32Array.of(0, 0, 7, 0, 0, 0, 0xffffffff, 1),
    rul: new Float32Array(4).fill(Number.NaN),
  });
  expect([engine.frame, engine.status, [...engine.rules]]).toEqual([4, "alarm", [0xffffffff, 1]]);
});

test("stepping, running, and saving at any frame all agree, whatever other engines do", () => {
  const monitor = monitorOf(EVERY_RECORD);
  const width = monitor.signals.length;
  const lastResults = ({ status, rules, unknown, rul, interval, stale }) => ({
    status,
    rules,
    unknown,
    rul,
    interval,
    stale,
  });
  fc.assert(
    fc.property(fc.nat(), fc.nat(150), fc.constantFrom(0, 0.02, 0.5), (seed, cut, missing) => {
      const frames = noisyFrames(monitor, 151, seeded(seed), missing);
      const [runner, first, second, other] = Array.from({ length: 4 }, () => monitor.engine());
      const whole = runner.run(frames);
      first.run(frames.subarray(0, cut * width));
      second.restore(first.save());
      const stepped = { status: [], rules: [], rul: [] };
      for (let at = cut; at < 151; at++) {
        stepped.status.push(
          ["ok", "alarm", "unknown"].indexOf(second.step(frames.subarray(at * width, (at + 1) * width))),
        );
        other.step(frames.subarray(0, width));
        stepped.rules.push(...second.rules);
        stepped.rul.push(second.rul);
      }
      for (const part of ["status", "rules", "rul"]) expect(stepped[part]).toEqual([...whole[part].subarray(cut)]);
      expect(lastResults(second)).toEqual(lastResults(runner));
      runner.reset();
      expect(runner.run(frames)).toEqual(whole);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("engines keep their state while the memory grows, and a disposed one's place starts clean", () => {
  const monitor = monitorOf("alarm seen: once (x > 0)");
  const early = monitor.engine();
  early.step(frame(1));
  const crowd = Array.from({ length: 20_000 }, () => monitor.engine());
  expect([early.step(frame(0)), crowd.at(-1).step(frame(0))]).toEqual(["alarm", "ok"]);
  early.dispose();
  expect(monitor.engine().step(frame(0))).toBe("ok");
  expect(() => early.step(frame(0))).toThrow(/disposed/);
});

test("a frame of the wrong size, and another monitor's state, are refused", () => {
  const engine = monitorOf("alarm a: x > 1 || y > 1").engine();
  expect(() => engine.step(frame(1))).toThrow(/2 values, not 1/);
  expect(() => engine.run(frame(1, 2, 3))).toThrow(/whole frames/);
  expect(() => engine.restore(monitorOf("alarm a: x > 2 || y > 1").engine().save())).toThrow(/another monitor/);
});

test("a rule works round a stale signal where it can, and is unknown where it cannot", () => {
  const monitor = monitorOf("signal oil: hold 0\nalarm either: oil < 5 || heat > 100\nalarm dry: once[0,1] (oil < 5)");
  const engine = monitor.engine();
  const after = (oil, heat) => [engine.step(frame(oil, heat)), engine.verdict(0), engine.verdict(1), engine.stale];
  expect(after(Number.NaN, 120)).toEqual(["alarm", "alarm", "unknown", [0]]);
  expect(after(9, 20)).toEqual(["unknown", "ok", "unknown", []]);
  expect(after(9, 20)).toEqual(["ok", "ok", "ok", []]);
});

test("a category has its code, an unlisted one is a reading, and an empty one is missing", () => {
  const monitor = monitorOf('alarm a: event != "E1" && event != "E7"');
  const statuses = ["E7", "e7", "E9", "", "NaN"].map((text) =>
    monitor.engine().step(frame(monitor.code("event", text))),
  );
  expect(statuses).toEqual(["ok", "ok", "alarm", "unknown", "unknown"]);
});

test.each([
  [">", [0, 0, 1]],
  [">=", [0, 1, 1]],
  ["<", [1, 0, 0]],
  ["<=", [1, 1, 0]],
  ["==", [0, 1, 0]],
  ["!=", [1, 0, 1]],
])("%s treats a reading that is written like its threshold as equal to it", (comparison, expected) => {
  for (const limit of [47.47, -47.47, 0]) {
    const { status } = monitorOf(`alarm a: x ${comparison} ${limit}`)
      .engine()
      .run(frame(limit - 1e-5, limit, limit + 1e-5));
    expect([...status]).toEqual(expected);
  }
});

test("nothing is known of an engine until a frame has come, even if it was aged", () => {
  const engine = monitorOf("channel rul = x\nestimate rul\nalarm worn: rul < 30").engine();
  const results = () => [engine.status, engine.verdict("worn"), engine.rul];
  expect(results()).toEqual(["unknown", "unknown", Number.NaN]);
  engine.skip(100);
  expect(results()).toEqual(["unknown", "unknown", Number.NaN]);
  engine.step(frame(7));
  engine.skip(100);
  expect(results()).toEqual(["alarm", "alarm", 7]);
  for (const stranger of ["torn", 1, -1]) expect(() => engine.verdict(stranger)).toThrow(/no rule/);
});
