import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Framer } from "../../../firmware-bridge/frames/framer.ts";
import { SINCE_START } from "../../../firmware-bridge/frames/since-start.ts";
import { check } from "../../support/feeds.ts";

/** A framer with no protocol, which is given rows by hand. */
function open(wanted, source) {
  const heard = { frames: [], doubts: [] };
  const framer = new Framer(source, {
    frame: (engine, frame) => heard.frames.push([engine, ...frame]),
    doubt: (_, reason) => heard.doubts.push(reason),
  });
  framer.plan(wanted, { plan: ({ signals }) => framer.want(signals) });
  const send = (timeMs, values, name = "1") => {
    if (framer.live) framer.nowMs = timeMs;
    else framer.position.timeMs = timeMs;
    const engine = framer.engine(name);
    engine.advance(framer.timeMs());
    engine.row(Float64Array.from(values));
  };
  return { ...heard, framer, send };
}

const PIPE = { input: "-", periodMs: 1000 };
const PORT = { serial: "port" };
const throughJson = (saved) => JSON.parse(JSON.stringify(saved));

test("a restart at any row changes no frame", () => {
  const signals = [{ name: "a" }, { name: "k", of: "a", gather: "kurtosis" }, { name: SINCE_START }];
  const wanted = { signals, running: "rpm > 1" };
  const row = fc.tuple(
    fc.constantFrom(100, 300, 2000, 40_000),
    fc.constantFrom(1, 2, 7, Number.NaN),
    fc.constantFrom(0, 5, 5, Number.NaN),
  );
  check(
    fc.property(fc.array(row, { size: "medium" }), fc.nat(), (rows, cut) => {
      const run = (restartAt) => {
        let [feed, timeMs] = [open(wanted, PIPE), 0];
        const feeds = [feed];
        for (const [index, [stepMs, a, rpm]] of rows.entries()) {
          if (index === restartAt) {
            feed = open(wanted, PIPE);
            feed.framer.restore(throughJson(feeds[0].framer.save()));
            feeds.push(feed);
          }
          timeMs += stepMs;
          feed.send(timeMs, [a, a, Number.NaN, rpm]);
        }
        feed.framer.end();
        return feeds.flatMap(({ frames }) => frames);
      };
      expect(run(cut % (rows.length + 1))).toEqual(run(-1));
    }),
  );
});

test("a period that is timed by arrival ends after a restart, under other signals", () => {
  const source = { ...PORT, periodMs: 3_600_000 };
  const before = open({ signals: [{ name: "a" }, { name: "b" }] }, source);
  before.send(performance.now(), [1, 2]);
  const saved = throughJson(before.framer.save());
  const after = open({ signals: [{ name: "b" }] }, source);
  after.framer.restore({ ...saved, wallMs: saved.wallMs - source.periodMs });
  after.send(performance.now(), [9]);
  expect(after.frames[0]).toEqual(["1", 2]);
});

test("an open period of format 1 still opens", () => {
  const feed = open({ signals: [{ name: "a" }] }, PIPE);
  feed.framer.restore(JSON.parse(readFileSync(new URL("framing-v1.json", import.meta.url), "utf8")));
  feed.send(5900, [6]);
  feed.framer.end();
  expect(feed.frames).toEqual([["1", 3]]);
});

test.each([
  ["more often", 100],
  ["less often", 6000],
])("a port whose rows come %s is doubted, until they keep the pace", (how, stepMs) => {
  const { send, doubts } = open({ signals: [{ name: "a" }], spacingMs: 1000 }, PORT);
  for (let row = 0; row < 20; row++) send(row * stepMs, [1]);
  expect(doubts).toEqual([expect.stringContaining(how)]);
  for (let row = 0; row < 20; row++) send(20 * stepMs + row * 1000, [1]);
  expect(doubts.slice(1)).toEqual([undefined]);
});

test("bursts and gaps at the right pace are not doubted", () => {
  const { send, doubts } = open({ signals: [{ name: "a" }], spacingMs: 100 }, PORT);
  for (let row = 0; row < 500; row++) send(Math.floor(row / 10) * 1000 + (row >= 250 ? 1e6 : 0), [1]);
  expect(doubts).toEqual([]);
});

test.each([
  ["a pickup that has failed is doubted", 395, [expect.stringContaining("the other signals read as running")]],
  ["an engine that has stopped is not", 3, []],
])("%s", (_, oil, expected) => {
  const { send, doubts, frames } = open(
    { signals: ["rpm", "oil", "coolant"].map((name) => ({ name })), running: "rpm > 400" },
    PORT,
  );
  for (let row = 0; row < 60; row++) send(row * 1000, row < 30 ? [1500, 400, 85, 1500] : [0, oil, 85, 0]);
  expect([frames.length, doubts]).toEqual([30, expected]);
});

test("a reading of an engine that was running down does not hide the next stop", () => {
  const { send, doubts } = open({ signals: [{ name: "air" }, { name: "coolant" }], running: "rpm > 400" }, PORT);
  for (let row = 0; row < 90; row++) send(row * 1000, row < 60 ? [row === 20 ? 0 : 8, 85, 800] : [0, 85, 0]);
  expect(doubts).toEqual([]);
});

const HOT = [{ name: "hot", of: "event", event: "HOT" }];

test("events alone make a frame every period, for every engine", () => {
  const { send, frames, framer } = open({ signals: HOT }, PIPE);
  for (const [timeMs, name] of [
    [0, "A"],
    [10, "A"],
    [2000, "B"],
    [3000, "A"],
  ])
    send(timeMs, [1], name);
  framer.end();
  const of = (name) => frames.filter(([engine]) => engine === name).map(([, count]) => count);
  expect([of("A"), of("B")]).toEqual([
    [2, 0, 0, 1],
    [0, 0, 1, 0],
  ]);
});

test("events of a second source wait for their period, and a late one joins the next", () => {
  const { send, frames, framer } = open({ signals: [{ name: "a" }, ...HOT] }, { ...PIPE, eventsElsewhere: true });
  framer.addEvents("1", HOT, Float32Array.of(1), 1500);
  for (const timeMs of [0, 1000, 2000]) send(timeMs, [5, Number.NaN]);
  framer.addEvents("1", HOT, Float32Array.of(1), 500);
  framer.end();
  expect(frames.map(([, , count]) => count)).toEqual([0, 1, 1]);
});

test("a period that is closed for a part's sake makes no second frame", () => {
  const { send, frames, framer } = open({ signals: [{ name: "a" }] }, PIPE);
  send(0, [1]);
  framer.closePeriod("1");
  send(500, [2]);
  send(1000, [4]);
  framer.end();
  expect(frames).toEqual([
    ["1", 1],
    ["1", 3],
  ]);
});
