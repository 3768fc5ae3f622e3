import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Monitor, Watch } from "../../host/index.ts";
import { Fitter } from "../../trainer/evaluation/fitter.ts";
import { compile, framesFor, makeFleet, parsePool, train } from "../../trainer/index.ts";

const monitorOf = (text) => Monitor.loadSync(compile(parsePool(text)));

function alarmsOf(monitor, rows) {
  const events = [];
  const watch = new Watch(monitor, "u", (event) => events.push(event));
  for (const row of rows) watch.step(Float32Array.from([row].flat()));
  return events.filter(({ event }) => event === "alarm");
}

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

test("a pattern is told by its events and when they came, though they read 0 by now", () => {
  const monitor = monitorOf(`period 1h
    lead 24
    signal e2: of code, event "error2"
    signal e3: of code, event "error3"
    component pump
    learned alarm cause for pump from patterns: once[3,3] (e3 > 0 && once[0,5] e2 > 0)`);
  const [alarm] = alarmsOf(
    monitor,
    times(20, (at) => [Number(at === 1 || at === 8), Number(at === 10)]),
  );
  expect(alarm.summary).toBe("Pump likely to fail in about 24 h. error2 came 5 h ago. error3 came 3 h ago.");
  expect(alarm.evidence).toEqual([
    { signal: "e2", value: 1, expected: 0 },
    { signal: "e3", value: 1, expected: 0 },
  ]);
});

test.each([
  [
    'signal heat: unit "°C", usual 88\nalarm hot: historically[0,4] heat > 100',
    times(40, (at) => 70 + at),
    "Rule hot fired. Heat has been above 100 °C for 5 frames: 105 °C where 88 is normal, and rising.",
  ],
  [
    'signal code: categories ["", "E7"]\nalarm retries: count[0,9] (code == "E7") >= 3',
    [1, 0, 0, 1, 1],
    'Rule retries fired. Code was "E7" 3 times in the last 5 frames, last just now.',
  ],
  [
    "alarm dip: once[4,6] oil_p < 150",
    [200, 120, 200, 200, 200, 200],
    "Rule dip fired. oil_p was below 150, 4 frames ago: 120.",
  ],
  [
    'signal e1: of code, event "E1"\nsignal e2: of code, event "E2"\nalarm both: e1 > 0 && e2 > 0',
    [[1, 1]],
    "Rule both fired. E1 and E2 came just now.",
  ],
  ["alarm either: a1 > 5 || b1 > 5", [[0, 9]], "Rule either fired. b1 is above 5: 9, and steady."],
])("%s", (text, rows, summary) => expect(alarmsOf(monitorOf(text), rows)[0]?.summary).toBe(summary));

test("a summary keeps to 300 characters and to text, whatever the names", () => {
  const property = fc.property(fc.string({ unit: "binary", minLength: 1, maxLength: 400 }), (name) => {
    const rules = [{ kind: "alarm", name, formula: { kind: "compare", name, comparison: ">", value: 0 } }];
    const [{ summary }] = alarmsOf(
      Monitor.loadSync(compile({ signals: [{ name }], channels: [], bands: [], rules })),
      [1],
    );
    expect(summary.length).toBeLessThanOrEqual(300);
    expect(summary).not.toMatch(/\p{Cc}|\p{Cs}/u);
  });
  fc.assert(property, { seed: 1 });
});

test("a watch that was saved, or rebuilt from recorded frames, tells the same alarm as one that never stopped", () => {
  const monitor = monitorOf("signal x: usual 1\nalarm late: once[6,9] y > 0 && x > 500");
  const rows = times(503, (at) => [at, Number(at % 100 === 94)]);
  const [whole] = alarmsOf(monitor, rows);
  expect(whole.summary).toContain("7 frames ago");
  for (const cut of [1, 494, 495, 496, 501]) {
    const first = new Watch(monitor, "u", () => {});
    for (const row of rows.slice(0, cut)) first.step(Float32Array.from(row));
    const events = [];
    const restored = new Watch(monitor, "u", (event) => events.push(event), {
      saved: JSON.parse(JSON.stringify(first.save())),
    });
    restored.engine.restore(first.engine.save());
    const rebuilt = new Watch(monitor, "u", (event) => events.push(event));
    rebuilt.catchUp(Float32Array.from(rows.slice(0, cut).flat()));
    for (const row of rows.slice(cut)) for (const watch of [restored, rebuilt]) watch.step(Float32Array.from(row));
    expect(events).toEqual([whole, whole]);
  }
});

test("a monitor of format 1 has a summary too", () => {
  const monitor = Monitor.loadSync(readFileSync(new URL("../formats/v1.fwm", import.meta.url)));
  const alarms = alarmsOf(
    monitor,
    times(200, (at) => monitor.signals.map((_, signal) => (at * (signal + 7)) % 1000)),
  );
  expect(alarms.length).toBeGreaterThan(0);
  for (const { summary, evidence } of alarms) expect(summary).toContain(evidence[0].signal);
});

/** Whether the rule still fires at its alarm's frame, had these signals read as normal for their regime all along. */
function stillFires(monitor, frames, alarm, evidence) {
  const width = monitor.signals.length;
  const mended = frames.slice(0, alarm.frame * width);
  const [regimes] = monitor.engine().trace(mended, ["regime"]).channels;
  for (const { signal, expected } of evidence) {
    const position = monitor.signals.indexOf(signal);
    const { categories } = monitor.description.signals[position];
    const { normals } = monitor.description.clues.gauges.find((gauge) => gauge.signal === position);
    expect(categories ? categories[normals[0]] : normals[regimes.at(-1)]).toBe(expected);
    // A sensor that never moved would count as stuck, and the alarm would go for the wrong reason.
    const reading = (at) => (categories ? normals[0] : normals[regimes[at]] * (1 + (at % 2) * 1e-6));
    for (let at = 0; at < alarm.frame; at++) mended[at * width + position] = reading(at);
  }
  const engine = monitor.engine();
  engine.run(mended);
  return engine.verdict(alarm.rule) !== "ok";
}

test("a learned alarm names no channel, and goes away with its sensors put back to what was expected", async () => {
  const plan = { units: 40 };
  const { fit } = await train(makeFleet(plan), { lead: 30 }, { fitter: new Fitter({ threads: 1 }) });
  const monitor = Monitor.loadSync(fit.bytes);
  const unseen = makeFleet({ ...plan, units: 20, seed: 2 });
  const parts = new Set();
  for (const life of unseen.lives) {
    const frames = framesFor(monitor.description.signals, unseen, life);
    const width = monitor.signals.length;
    const [alarm] = alarmsOf(
      monitor,
      times(life.frameCount, (at) => [...frames.subarray(at * width, (at + 1) * width)]),
    );
    if (!alarm) continue;
    parts.add(monitor.description.rules.find(({ name }) => name === alarm.rule).part);
    const words = alarm.summary.toLowerCase().split(/\W+/);
    expect(monitor.description.channels.filter(({ name }) => words.includes(name))).toEqual([]);
    expect(stillFires(monitor, frames, alarm, [])).toBe(true);
    expect(stillFires(monitor, frames, alarm, alarm.evidence), alarm.summary).toBe(false);
  }
  expect([...parts]).toEqual(expect.arrayContaining(["wear", "patterns"]));
});
