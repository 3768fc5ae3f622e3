import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { Framer } from "../../firmware-bridge/frames/framer.ts";
import { blocksOf, ModbusDecoder } from "../../firmware-bridge/modbus/decoder.ts";
import { parseRegisterMap } from "../../firmware-bridge/modbus/map.ts";
import { readRegister } from "../../firmware-bridge/modbus/register.ts";
import { FrameFinder, formatReply, formatRequest, REPLIES, REQUESTS } from "../../firmware-bridge/modbus/rtu.ts";
import { check, named, recorder, scratchFile, someCuts } from "../support/feeds.ts";

const NONE = Number.NaN;
const parse = (text) => parseRegisterMap(text, "map.csv");

afterEach(() => vi.useRealTimers());

test("a request has the CRC of the usual worked example", () => {
  expect(formatRequest({ device: 17, functionCode: 3, address: 107, count: 3 }).toString("hex")).toBe(
    "1103006b00037687",
  );
});

test.each([
  ["int16", "ABCD", "fffe", -2],
  ["uint16", "BADC", "3412", 0x1234],
  ["uint32", "CDAB", "56781234", 0x12345678],
  ["int32", "DCBA", "feffffff", -2],
  ["float32", "BADC", "c03f0000", 1.5],
  ["float64", "CDAB", "0000000000003ff8", 1.5],
])("%s in the order %s", (type, order, hex, value) => {
  expect(readRegister({ type, order }, Buffer.from(`00${hex}`, "hex"), 1)).toBe(value);
});

test("a map reads the same as a spreadsheet saves it", () => {
  const clean = parse("name,register,type,scale,invalid\nrpm,40001,int16,0.5,-32768\noil,30011,,,\n");
  expect(clean).toMatchObject([
    { device: 1, functionCode: 3, address: 0, scale: 0.5, faultCodes: [-32_768] },
    { functionCode: 4, address: 10, type: "uint16" },
  ]);
  const messy =
    "\ufeffGenset map\r\n\r\nName;Address;Table;Type;Scale;Invalid;Remarks\nrpm;0;;INT16;0,5;0x8000\r\n;;\r\noil;10;Input";
  expect(parse(messy)).toEqual(clean);
});

test.each([
  ["name,register\nrpm,100", "map.csv:2: register counts from 40001"],
  ["name,address,scael\nrpm,1,2", 'map.csv:1: the column "scael" is unknown'],
  ["name,address,type\nrpm,1,real", "map.csv:2: type must be one of"],
  ["name,address\nrpm,1\nrpm,2", "map.csv:3: rpm is given twice"],
  ["name,address,scale\nrpm,1,0,5", "more cells than the header"],
  ["name,address,device\nrpm,1,0", "device must be a whole number from 1"],
  ["", "needs a header"],
])("the map %j is refused", (text, reason) => {
  expect(() => parse(text)).toThrow(reason);
});

test("neighbours are read together, up to 125, and gaps are not", () => {
  const rows = [...Array(64).keys(), 100].map((index) => `s${index},${2 * index},float32`);
  const blocks = blocksOf(parse(`name,address,type\n${rows.join("\n")}`));
  expect(blocks.map(({ address, count }) => `${address}+${count}`)).toEqual(["0+124", "124+4", "200+2"]);
});

test("replies are found among noise however the bytes are split, and a changed one never is", () => {
  const replies = [Buffer.from("01020304", "hex"), 2].map((answer) => ({ device: 9, functionCode: 3, answer }));
  const noise = fc.uint8Array({ maxLength: 300 });
  check(
    fc.property(noise, noise, fc.nat(71), someCuts, (before, between, bit, cuts) => {
      const spoilt = formatReply(replies[0]);
      spoilt[bit >> 3] ^= 1 << (bit & 7);
      const bytes = Buffer.concat([before, spoilt, formatReply(replies[0]), between, formatReply(replies[1])]);
      const found = [];
      const finder = new FrameFinder(REPLIES, (reply) => found.push(reply));
      const ends = [0, ...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length];
      for (let part = 1; part < ends.length; part++) finder.push(bytes.subarray(ends[part - 1], ends[part]));
      expect(found).toEqual(replies);
    }),
  );
});

/**
 * Polls made-up devices by a fake clock. Each register holds 100 times its device plus its address. `delayOf` says
 * how long a device takes over its n-th request, or undefined if it ignores it; it answers them in order.
 */
async function poll(map, names, seconds, delayOf) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  const { heard, listener } = recorder();
  const framer = new Framer({ serial: "port", registers: map }, listener);
  const decoder = new ModbusDecoder(framer);
  const [asked, busyUntil] = [{}, {}];
  const send = (bytes) => {
    const { device, functionCode, address } = REQUESTS.read(bytes);
    asked[device] = (asked[device] ?? 0) + 1;
    const delayMs = delayOf(device, asked[device]);
    if (delayMs === undefined) return;
    busyUntil[device] = Math.max(busyUntil[device] ?? 0, performance.now()) + delayMs;
    const answer = address === 99 ? 2 : Buffer.of((100 * device + address) >> 8, 100 * device + address);
    setTimeout(
      () => decoder.push(formatReply({ device, functionCode, answer })),
      busyUntil[device] - performance.now(),
    );
  };
  const closing = new AbortController();
  decoder.plan({ signals: named(...names) });
  decoder.connect({ send, midStream: false, signal: closing.signal });
  await vi.advanceTimersByTimeAsync(seconds * 1000);
  closing.abort();
  vi.clearAllTimers();
  return { ...heard, dropped: framer.dropped };
}

test("one silent device costs the others no poll, and is taken up again when it returns", async () => {
  const map = scratchFile("map.csv", "name,device,address\nrpm,1,0\nrpm,2,0\n");
  const { frames, problems } = await poll(map, ["rpm"], 60, (device, count) =>
    device === 1 && count < 6 ? undefined : 10,
  );
  expect(frames.filter(([engine]) => engine === "2")).toEqual(Array(60).fill(["2", 200]));
  expect(frames.at(-2)).toEqual(["1", 100]);
  expect(problems).toEqual(["Modbus device 1 does not answer"]);
});

test("a late reply is never taken for another request", async () => {
  const map = scratchFile("map.csv", "name,address\na,0\nb,10\n");
  const delays = fc.array(fc.oneof(fc.constant(10), fc.constant(undefined), fc.nat(4000)), { maxLength: 12 });
  await check(
    fc.asyncProperty(delays, async (delays) => {
      const { frames } = await poll(map, ["a", "b"], 90, (_, count) =>
        count > delays.length ? 10 : delays[count - 1],
      );
      expect(frames.filter(([, a, b]) => (a || 100) !== 100 || (b || 110) !== 110)).toEqual([]);
      expect(frames.at(-1)).toEqual(["1", 100, 110]);
    }),
    100,
  );
});

test("one lost request costs one poll", async () => {
  const map = scratchFile("map.csv", "name,address\na,0\n");
  expect((await poll(map, ["a"], 9.5, (_, count) => (count === 3 ? undefined : 10))).frames).toHaveLength(9);
});

test("a fault code and an exception are no readings", async () => {
  const map = scratchFile("map.csv", "name,address,scale,offset,invalid\na,0,0.5,1,\nb,10,,,110\nc,99,,,\n");
  expect(await poll(map, ["a", "b", "c"], 0.5, () => 10)).toMatchObject({
    frames: [["1", 51, NONE, NONE]],
    dropped: { exception: 1 },
    problems: ["Modbus device 1 refuses to give c (address 99): exception 2"],
  });
});
