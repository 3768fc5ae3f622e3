/** Opening SLCAN adapters, against models of each firmware's commands. */
import { afterEach, expect, test, vi } from "vitest";
import { Framer } from "../../firmware-bridge/frames/framer.ts";
import { SlcanDecoder } from "../../firmware-bridge/slcan/decoder.ts";
import { recorder } from "../support/feeds.ts";

afterEach(() => vi.useRealTimers());

/** What each command answers, and the mode that each opening command gives. */
const lawicel = {
  answers: { V: "V1013\r", v: "\x07", C: "\x07" },
  otherwise: "\r",
  opens: { L: "silent", O: "active" },
};
const FIRMWARE = {
  lawicel,
  can232: { ...lawicel, baud: 57_600 },
  "lawicel with no L": { ...lawicel, answers: { ...lawicel.answers, L: "\x07" }, opens: { O: "active" } },
  arduino: { ...lawicel, answers: { V: "V1013\r", v: "V1013\r" }, opens: { L: "active", O: "active" } },
  "stock canable": {
    answers: { V: "b158aa7 github.com/normaldotcom/canable2.git\r" },
    opens: { O: "active", OS: "active" },
  },
  "old canable": { answers: {}, opens: { O: "active", OS: "active" } },
  "canable 2.5": {
    answers: { V: "+Board: MksMakerbase\tMCU: STM32G431\tSlcan: 100\r" },
    opens: { O: "active", OS: "silent" },
  },
};

async function open(name, source) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setImmediate"] });
  const { answers, otherwise = "", opens, baud: ownBaud = 115_200 } = FIRMWARE[name];
  const framer = new Framer({ serial: "port", periodMs: 1000, ...source }, recorder().listener);
  const decoder = new SlcanDecoder(framer);
  const adapter = { mode: "closed", baud: 115_200, dropped: framer.dropped };
  decoder.connect({
    signal: new AbortController().signal,
    suspect: (reason) => Object.assign(adapter, { reason }),
    setBaud: async (baud) => Object.assign(adapter, { baud }),
    send(bytes) {
      const command = String(bytes).trim();
      if (adapter.baud !== ownBaud) return;
      adapter.mode = opens[command] ?? adapter.mode;
      if (command.startsWith("S")) adapter.rate = command;
      decoder.push(Buffer.from(answers[command] ?? otherwise));
    },
  });
  await vi.runAllTimersAsync();
  return adapter;
}

test.each(["lawicel", "can232", "canable 2.5"])("%s is opened silent, with or without consent", async (name) => {
  for (const source of [{}, { allowBusAck: true, adapter: "canable" }]) {
    expect(await open(name, source)).toMatchObject({ mode: "silent", rate: "S5", reason: undefined, dropped: {} });
  }
});

test.each(["stock canable", "old canable", "arduino", "lawicel with no L"])("%s needs consent", async (name) => {
  for (const adapter of [undefined, "lawicel", "canable"]) {
    const refusal = { mode: "closed", baud: 115_200, reason: expect.stringContaining("--allow-bus-ack") };
    expect(await open(name, { adapter })).toMatchObject(refusal);
  }
  expect(await open(name, { adapter: "canable", allowBusAck: true })).toMatchObject({
    mode: "active",
    reason: undefined,
  });
});

test("a bit rate that the firmware lacks is not swapped for another", async () => {
  expect(await open("lawicel", { bitrate: 750_000 })).toMatchObject({
    mode: "closed",
    reason: "the adapter has no bit rate of 750000",
  });
});
