import { expect, test } from "vitest";
import { Watch } from "../../../host/runtime/watch.ts";
import { monitorOf } from "../../support/monitors.ts";

/** `frameAt` gives the readings of each frame, from 1. */
function watched(text, frameCount, frameAt) {
  const events = [];
  const watch = new Watch(monitorOf(text), "7", (event) => events.push(event));
  for (let frame = 1; frame <= frameCount; frame++) watch.step(Float32Array.from(frameAt(frame)));
  return { watch, events, story: events.map(({ event, frame }) => `${event}@${frame}`).join(" ") };
}

test("a stuck sensor is missing, and is reported as stuck", () => {
  const text = "signal x: hold 0, stuck after 5\nsignal set_point\nalarm hot: x > 100 && set_point > 0";
  const { events, story } = watched(text, 30, (frame) => [frame < 10 || frame > 20 ? frame : 10, 1]);
  expect(story).toBe("blind@15 restored@21");
  expect(events[0]).toMatchObject({ signals: ["x"], reason: "stuck at one value: x" });
});

test("a caution degrades the engine with its reason, and a second one is told too", () => {
  const text = `alarm hot: x > 100
    caution cold saying "colder than in training": x < 0
    caution icy saying "freezing": x < -5`;
  const { events, story } = watched(text, 5, (frame) => [[1, -1, -2, -9, 1][frame - 1]]);
  expect(story).toBe("degraded@2 degraded@4 restored@5");
  expect(events[1].reason).toBe("colder than in training; freezing");
});

test("one unknown category is reported by a learned pool, and means nothing to rules written by hand", () => {
  const text = 'signal state: categories ["OK", "LOW_OIL"]\nlearned alarm dry: state == "LOW_OIL"';
  const frameAt = (frame) => [frame === 3 ? monitorOf(text).code("state", "LOW OIL") : 0];
  const { events, story } = watched(text, 200, frameAt);
  expect(story).toBe("degraded@3 restored@103");
  expect(events[0]).toMatchObject({ signals: ["state"], reason: expect.stringMatching(/never seen/) });
  expect(watched(text.replace("learned ", ""), 200, frameAt).story).toBe("");
});

test("swapped columns show at the third frame, and never look healthy", () => {
  const text = "signal oil: range [300, 420]\nsignal rpm: range [1400, 1600]\nalarm low: oil < 150 && rpm > 600";
  const { watch, story } = watched(text, 500, () => [1500, 400]);
  expect(story).toBe("out-of-range@3 out-of-range@3 degraded@3");
  expect(watch.concerns).toMatchObject([{ kind: "range", signals: ["oil", "rpm"] }]);
  watch.end("repaired");
  watch.step(Float32Array.of(1500, 400));
  expect(watch.healthTracker.health).toBe("degraded");
});

test("a dead sensor takes only its own rule of normal behaviour away", () => {
  const text = "signal x: hold 0\nsignal y: hold 0\nalarm a from normal: x > 5\nalarm b from normal: y > 5";
  expect(watched(text, 2, (frame) => [Number.NaN, frame < 2 ? 0 : Number.NaN]).story).toBe("degraded@1 blind@2");
});

test("a doubt about the feed outlasts a stop", () => {
  const { watch, events } = watched("alarm hot: x > 100", 1, () => [0]);
  watch.healthTracker.doubt("pace", "rows come six times too fast");
  watch.healthTracker.rest();
  expect(events).toMatchObject([{ event: "degraded", reason: "rows come six times too fast" }]);
  watch.healthTracker.doubt("pace", undefined);
  expect(watch.healthTracker.health).toBe("ok");
});

test("a learned warning holds for two leads after it last fired, and any other rule clears at once", () => {
  const text = `lead 30
    learned alarm mined: x == 1
    alarm written: x == 1
    learned alarm odd from normal: x == 1`;
  const { events } = watched(text, 200, (frame) => [Number(frame === 10 || frame === 40)]);
  const clears = events.filter(({ event }) => event === "clear").map(({ rule, frame }) => `${rule}@${frame}`);
  expect(clears).toEqual(["written@11", "odd@11", "mined@101"]);
});

test("the hold is neither lost nor begun again by an acknowledgement or a restart", () => {
  const { watch } = watched("lead 30\nlearned alarm mined: x == 1", 20, (frame) => [Number(frame === 10)]);
  watch.alarms.acknowledge("mined");
  const events = [];
  const saved = JSON.parse(JSON.stringify(watch.save()));
  const restarted = new Watch(watch.monitor, "7", (event) => events.push(event), { saved });
  restarted.engine.restore(watch.engine.save());
  for (let frame = 0; frame < 100; frame++) restarted.step(Float32Array.of(0));
  expect(events).toMatchObject([{ event: "clear", frame: 71 }]);
});
