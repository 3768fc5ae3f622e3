import fc from "fast-check";
import { expect, test } from "vitest";
import { Monitor } from "../../../host/runtime/monitor.ts";
import { Watch } from "../../../host/runtime/watch.ts";
import { monitorOf } from "../../support/monitors.ts";

const PLANT = monitorOf(`
  signal x
  signal pump_age: age of pump
  channel left = 10 - age()
  channel worn = smooth(x + pump_age, 4)
  component pump: estimate left
  component seal: estimate left
  alarm pump_due for pump: left <= 7
  alarm seal_due for seal: left <= 7
  alarm rough: worn > 1000
`);

function watching(monitor = PLANT, saved = undefined) {
  const events = [];
  const watch = new Watch(monitor, "7", (event) => events.push(event), { saved });
  const frame = Float32Array.from(monitor.signals, (name) => (name === "x" ? 1 : Number.NaN));
  const run = (count) => Array.from({ length: count }, () => watch.step(frame, watch.engine.frame * 10));
  return { watch, events, run };
}

test("replacing one part leaves the other's history, estimate and latch alone", () => {
  const { watch, events, run } = watching();
  watch.setAge("pump", 100);
  run(4);
  watch.end("repaired", "pump");
  expect(watch.parts).toEqual([
    { name: "pump", age: 0 },
    { name: "seal", rul: 6 },
  ]);
  expect([...watch.alarms.latches.keys()]).toEqual(["seal_due"]);
  run(3);
  expect(events).toMatchObject([
    { event: "age", component: "pump", age: 100 },
    { event: "alarm", frame: 3, component: "pump", rul: 7, at: 20 },
    { event: "alarm", frame: 3, component: "seal", rul: 7 },
    { event: "repaired", frame: 4, component: "pump" },
    { event: "alarm", frame: 7, component: "pump", rul: 7, because: [{ readings: { left: 7 } }] },
  ]);
  expect(watch.parts).toEqual([
    { name: "pump", age: 3, rul: 7 },
    { name: "seal", rul: 3 },
  ]);
});

test("an age is missing until it is stated, or the part or the machine is replaced", () => {
  const { watch, run } = watching();
  run(1);
  expect(watch.concerns).toMatchObject([{ reason: "no age has been stated for pump_age" }]);
  watch.setAge("pump", 100);
  run(1);
  expect(watch.engine.reading(1)).toBe(101);
  watch.end("failure");
  run(2);
  expect([watch.engine.reading(1), watch.ageOf("seal"), watch.healthTracker.health]).toEqual([2, 2, "ok"]);
});

test("a monitor that is installed later catches up to where it would have been, parts and all", () => {
  const steps = fc.array(fc.constantFrom("frames", "frames", "pump", "seal", "age"), { maxLength: 20 });
  fc.assert(
    fc.property(steps, (script) => {
      const [always, recording] = [watching(), watching(Monitor.blank())];
      for (const { watch, run } of [always, recording]) {
        for (const step of [...script, "frames"]) {
          if (step === "frames") run(3);
          else if (step === "age") watch.setAge("pump", 50);
          else watch.end("repaired", step);
        }
      }
      const { watch } = watching(PLANT, JSON.parse(JSON.stringify(recording.watch.save())));
      watch.catchUp(Float32Array.from({ length: 2 * always.watch.engine.frame }, (_, at) => (at % 2 ? Number.NaN : 1)));
      expect(watch.parts).toEqual(always.watch.parts);
      expect(watch.engine.channel("worn")).toBe(always.watch.engine.channel("worn"));
      expect(watch.engine.rules).toEqual(always.watch.engine.rules);
    }),
    { seed: 1, numRuns: 100 },
  );
});
