import fc from "fast-check";
import { expect, test } from "vitest";
import { Watch } from "../../host/runtime/watch.ts";
import { monitorOf } from "../support/monitors.ts";
import { brief } from "../support/running-host.ts";

const HOT = monitorOf("signal x: hold 0\nalarm hot: x > 5");
const SHELF = { until: "2030-01-01T00:00:00.000Z", seconds: 60 };

/** One character a step: # fires, . does not, ? is missing; a, s, u acknowledge, shelve and unshelve; f fails. */
function play(script, { watch, events } = watching()) {
  const values = { "#": 9, ".": 0, "?": Number.NaN };
  for (const step of script) {
    if (step in values) watch.step(Float32Array.of(values[step]));
    else if (step === "a") watch.alarms.acknowledge("hot");
    else if (step === "s") watch.alarms.shelve("hot", SHELF);
    else if (step === "u") watch.alarms.unshelve("hot");
    else watch.end("failure");
  }
  return events.map(({ event, frame }) => `${event}@${frame}`).join(" ");
}

function watching(options = {}, monitor = HOT) {
  const events = [];
  return { events, watch: new Watch(monitor, "7", (event) => events.push(event), options) };
}

const scripts = fc.string({ unit: fc.constantFrom(..."###...?aasuf"), maxLength: 40, size: "max" });

test.each([
  ["is raised once", ".###", "alarm@2"],
  ["stays latched however it chatters", "#.#.#.#.", "alarm@1 clear@2 recur@3"],
  ["is raised again once acknowledged and cleared", "#a.#", "alarm@1 ack@1 clear@2 alarm@3"],
  ["may clear before it is acknowledged", "#.a#", "alarm@1 clear@2 ack@2 alarm@3"],
  ["does not sound again straight after an acknowledgement", "#a##a#", "alarm@1 ack@1"],
  ["says the clear that it held back", "#.#.a#", "alarm@1 clear@2 recur@3 ack@4 clear@4 alarm@5"],
  ["neither clears nor rises while blind", "#a??#", "alarm@1 ack@1 blind@2 restored@4"],
  ["is silent on the shelf, and new after it", "#s.#u#", "alarm@1 shelve@1 unshelve@3 alarm@4"],
  ["ends with the life", "#f#", "alarm@1 failure@1 alarm@1"],
  ["stays shelved into the next life", "sf#", "shelve@0 failure@0"],
])("an alarm %s", (_, script, expected) => {
  expect(play(script)).toBe(expected);
});

test.each([
  ["##.##.###", "alarm@9"],
  ["###.#..", "alarm@3 clear@7"],
  ["##?#", "blind@3 restored@4 alarm@4"],
])("with delays of 2 frames on and 1 off, %s gives %s", (script, expected) => {
  expect(play(script, watching({ delaysOf: () => ({ onFrames: 2, offFrames: 1 }) }))).toBe(expected);
});

test("an ack and a clear stand between any two alarms, and a firing rule is never left told as clear", () => {
  const property = fc.property(scripts, (script) => {
    const run = watching();
    play(`${script}u#`, run);
    const lives = run.events.map(({ event }) => event).filter((event) => !/blind|restored|unshelve/.test(event));
    for (const stretch of lives.join(" ").split(/failure|shelve/)) {
      for (const between of stretch.split("alarm").slice(1, -1)) expect(between).toMatch(/ack.*clear|clear ack/);
    }
    expect(lives.findLast((event) => event !== "ack")).toMatch(/alarm|recur/);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a saved watch and the events since give the same alarms as one that never stopped", () => {
  const property = fc.property(scripts, scripts, (before, since) => {
    const original = watching();
    play(before, original);
    const copy = watching({ saved: JSON.parse(JSON.stringify(original.watch.save())) });
    const seen = original.events.length;
    play(since, original);
    for (const event of original.events.slice(seen)) copy.watch.apply(event);
    // What it recalls comes from frames, and the copy has had only events.
    expect({ ...copy.watch.save(), explainer: null }).toEqual({ ...original.watch.save(), explainer: null });
  });
  fc.assert(property, { seed: 2, numRuns: 500 });
});

test("a loose wire is told a few times, and then stays blind until it has been steady", () => {
  const story = play(`${"?.".repeat(500)}${".".repeat(200)}`);
  expect(story).toBe("blind@1 restored@2 blind@3 restored@4 blind@5 restored@6 blind@7 restored@1099");
});

test("working round a signal is degraded, and an alarm on one rule does not hide that another is blind", () => {
  const rules = "signal x: hold 0\nsignal y: hold 0\nsignal z: hold 0\nalarm a: x > 5\nalarm b: y > 5 && z > 5";
  const { watch, events } = watching({}, monitorOf(rules));
  for (const frame of [
    [0, 0, 0],
    [0, 0, NaN],
    [9, 9, NaN],
    [9, 0, 0],
  ])
    watch.step(Float32Array.from(frame));
  expect(events).toMatchObject([
    { event: "degraded", frame: 2, signals: ["z"] },
    { event: "blind", frame: 3, signals: ["z"], rules: ["b"] },
    { event: "alarm", frame: 3, rule: "a", because: [{ condition: "x > 5", readings: { x: 9 } }] },
    { event: "restored", frame: 4 },
  ]);
});

test("rules past the first word of verdicts raise their own alarms", () => {
  const rules = Array.from({ length: 70 }, (_, level) => `alarm r${level}: x == ${level}`);
  const { watch, events } = watching({}, monitorOf(rules.join("\n")));
  for (const level of [31, 32, 69]) watch.step(Float32Array.of(level));
  expect(events.filter(({ event }) => event === "alarm").map(brief)).toEqual([
    "alarm 7@1 r31",
    "alarm 7@2 r32",
    "alarm 7@3 r69",
  ]);
});

test("a feed that stays far outside its training range is reported, and a spike is not", () => {
  const run = watching({}, monitorOf("signal x: range [100, 200]\nalarm low: x < 0"));
  const hold = (value, count) => Array.from({ length: count }, () => run.watch.step(Float32Array.of(value)));
  hold(9999, 2);
  hold(240, 64);
  expect(run.events).toEqual([]);
  hold(1000, 64);
  hold(150, 64);
  expect(run.events).toMatchObject([
    { event: "out-of-range", signal: "x", value: 1000 },
    { event: "degraded", signals: ["x"] },
    { event: "in-range" },
    { event: "restored" },
  ]);
});
