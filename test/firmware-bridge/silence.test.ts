import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { afterEach, expect, test, vi } from "vitest";
import { afterReads } from "../../firmware-bridge/links/link.ts";
import { named, scratchFile } from "../support/feeds.ts";
import { liveFeed } from "../support/live-feed.ts";
import { scratchFolder } from "../support/programs.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** A feed of lines on a pipe, by a fake clock. `send` writes a line, and lets so many seconds pass. */
async function pipedFeed(source, header = "unit,rpm", signals = named("rpm")) {
  const pipe = new PassThrough();
  vi.spyOn(process, "stdin", "get").mockReturnValue(pipe);
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  const live = await liveFeed({ input: "-", ...source }, signals);
  const send = async (line, seconds) => {
    pipe.write(`${line}\n`);
    await new Promise(setImmediate);
    await vi.advanceTimersByTimeAsync(seconds * 1000);
  };
  await send(header, 0.1);
  return { ...live, send };
}

test("an engine that falls silent is told while another talks on, and again when it returns", async () => {
  const { send, states, links } = await pipedFeed({});
  await send("a,1", 1);
  for (let second = 0; second < 12; second++) await send("b,1", 1);
  await send("a,1", 1);
  expect(states.flat()).toEqual(["a", "silent", "a", "running"]);
  expect(links).toEqual(["up"]);
});

test("engines that report in a burst every minute are not silent, once their pace is known", async () => {
  const { send, states, links } = await pipedFeed({});
  for (let minute = 0; minute < 6; minute++) {
    if (minute === 2) states.length = links.length = 0;
    for (const unit of "abc") await send(`${unit},1`, unit === "c" ? 60 : 0.1);
  }
  expect([states, links]).toEqual([[], []]);
  await send("", 130);
  expect(links).toEqual(["no readings arrive"]);
});

test("a silence does not split a period, and the period's frame does not end the silence", async () => {
  const { send, frames, states } = await pipedFeed({ periodMs: 60_000, silenceMs: 5000 });
  await send("a,1", 20);
  await send("a,3", 45);
  expect(frames).toEqual([["a", 2]]);
  expect(states.map(([, state]) => state)).toEqual(["silent", "running", "silent", "silent"]);
});

test("a feed faster than the period makes one frame a period, without waiting for the next line", async () => {
  const { send, frames } = await pipedFeed({ periodMs: 1000 });
  for (const rpm of [1, 2, 3, 4, 5, 6]) await send(`a,${rpm}`, 0.33);
  expect(frames.map(([, rpm]) => rpm)).toEqual([2, 5]);
});

test("lines whose own clock has stuck make no frames, and so are silence", async () => {
  const { send, frames, states, links } = await pipedFeed({ periodMs: 1000 }, "time [s],rpm");
  for (let second = 0; second < 15; second++) await send(`5,${second}`, 1);
  expect([frames, states, links]).toEqual([[], [["1", "silent"]], ["up", "no readings arrive"]]);
  await send("6,1", 0.1);
  expect([frames.length, links.at(-1)]).toEqual([1, "up"]);
});

test("CAN frames that never hold the wanted signal do not keep the link up", async () => {
  const dbc = scratchFile("mux.dbc", 'BO_ 1 M: 2 X\n SG_ page M : 0|8@1+ (1,0) ""\n SG_ rpm m1 : 8|8@1+ (1,0) ""');
  const { send, links } = await pipedFeed({ dbc, periodMs: 1000 }, "");
  for (let second = 0; second < 12; second++) await send(`(${second}.0) can0 001#0007`, 1);
  expect(links).toEqual(["up", "bytes arrive, but nothing can be read"]);
});

test("an adapter that repeats one frame does not keep other signals fresh", async () => {
  const source = { protocol: "slcan", periodMs: 1000, clock: "arrival" };
  const { send, feed, frames } = await pipedFeed(
    source,
    "T18FEEF008FFFFFF64FFFFFFFF",
    named("EngineSpeed", "OilPressure"),
  );
  for (let half = 0; half < 10; half++) await send("T0CF004008FFFFFF401FFFFFFF", 0.5);
  expect(frames.map(([, ...values]) => values.join())).toEqual([...Array(3).fill("1000,400"), "1000,NaN", "1000,NaN"]);
  expect(feed.status().engines[0].ageMs).toEqual([500, 5100]);
});

test("bytes that came while the process was held up are read before silence is judged", async () => {
  const server = createServer().listen(join(scratchFolder(), "socket"));
  const sender = connect(server.address());
  const [[receiver]] = await Promise.all([once(server, "connection"), once(sender, "connect")]);
  receiver.resume();
  await new Promise(setImmediate);
  const judged = new Promise((resolve) => afterReads(() => resolve(receiver.bytesRead), 1));
  sender.write("1\n");
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
  expect(await judged).toBe(2);
  sender.destroy();
  server.close();
});

test("after a restart, a period's frame still comes as the period ends", async () => {
  const { send, feed, frames } = await pipedFeed({ periodMs: 1000, clock: "arrival" });
  const saved = feed.framing.save();
  feed.framing.restore({ ...saved, clockMs: saved.clockMs + 250 });
  await send("a,1", 0.7);
  expect(frames).toEqual([["a", 1]]);
});
