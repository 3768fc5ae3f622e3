import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { Framer } from "../../firmware-bridge/frames/framer.ts";
import { blocksOf } from "../../firmware-bridge/modbus/blocks.ts";
import { ModbusDecoder } from "../../firmware-bridge/modbus/decoder.ts";
import { FrameFinder, RTU, TCP, transactionOf } from "../../firmware-bridge/modbus/framing.ts";
import { parseRegisterMap } from "../../firmware-bridge/modbus/map.ts";
import { REPLIES, REQUESTS } from "../../firmware-bridge/modbus/pdu.ts";
import { readStored } from "../../firmware-bridge/modbus/register.ts";
import { check, named, recorder, someCuts } from "../support/feeds.ts";

const NONE = Number.NaN;
const parse = (text) => parseRegisterMap(Buffer.from(`${text}\n`), "map.csv");

const formatRequest = (request) => RTU.wrap(REQUESTS.write(request));
const formatReply = (reply) => RTU.wrap(REPLIES.write(reply));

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
  expect(readStored({ type, order }, Buffer.from(`0000${hex}`, "hex"), 1)).toBe(value);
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
  ["name;address;scale\nrpm;1;1.250", 'map.csv:2: "1.250" may have decimals or thousands'],
  ["name,address,labels\nmode,1,0=\ufffdko", "map.csv:2: this is not UTF-8"],
  ['name,address,comment\nrpm,1,"two\nlines"\noil,x', "map.csv:4: address must be a number"],
  ["name,address,type\nrpm,1,real", "map.csv:2: type must be one of"],
  ["name,address\nrpm,1\nrpm,2", "map.csv:3: rpm is given twice"],
  ["name,address,scale\nrpm,1,0,5", "more cells than the header"],
  ["name,address,device\nrpm,1,0", "device must be a whole number from 1"],
  ["name,register,table\nrpm,40001,input", "map.csv:2: register 40001 is in the table holding, but table says input"],
  ["name,register,table\nstop,10001,coil", "is in the table discrete"],
  ["name,address,bit\nlow,1,16", "bit must be from 0 to 15"],
  ["name,address,bit\nlow,1,07-Apr", "or a field such as 4-7"],
  ["name,address,bit,type\nlow,1,1,float32", "has no bits"],
  ["name,address,type\nlow,1,bool", "which bit"],
  ["name,address,table,type\non,1,coil,int32", "is one bit"],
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
      const finder = new FrameFinder(RTU, REPLIES, (reply) => found.push(reply));
      const ends = [0, ...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length];
      for (let part = 1; part < ends.length; part++) finder.push(bytes.subarray(ends[part - 1], ends[part]));
      expect(found).toEqual(replies);
    }),
  );
});

/**
 * Polls by a fake clock. `respond` gets each request, a way to reply after so many milliseconds, and the bytes both
 * ways.
 */
async function pollDevice(map, names, seconds, respond, source = { serial: "port" }) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setImmediate", "performance"] });
  const { heard, listener } = recorder();
  const framer = new Framer(source, listener);
  const decoder = new ModbusDecoder(framer, parse(map));
  const framing = source.tcp ? TCP : RTU;
  const push = (bytes, delayMs) => setTimeout(() => decoder.push(bytes), delayMs);
  const requests = [];
  const send = (bytes) => {
    const request = REQUESTS.read(bytes.subarray(framing.head));
    requests.push({ ...request, atMs: performance.now() });
    const reply = (answer, delayMs = 1) =>
      push(framing.wrap(REPLIES.write({ ...request, answer }), transactionOf(bytes)), delayMs);
    respond(request, reply, { bytes, push });
  };
  const closing = new AbortController();
  decoder.plan({ signals: named(...names) });
  decoder.connect({ send, suspect() {}, signal: closing.signal });
  await vi.advanceTimersByTimeAsync(seconds * 1000);
  closing.abort();
  vi.clearAllTimers();
  return { ...heard, requests, dropped: framer.dropped };
}

const words = (...values) => Buffer.from(values.flatMap((value) => [value >> 8, value & 0xff]));
const range = (first, count) => Array.from({ length: count }, (_, at) => first + at);

/**
 * Each register holds 100 times its device plus its address. `delayOf` says how long a device takes over its n-th
 * request, or undefined if it ignores it; it answers them in order.
 */
function poll(map, names, seconds, delayOf, source = undefined) {
  const [asked, busyUntil] = [{}, {}];
  const respond = ({ device, address }, reply) => {
    asked[device] = (asked[device] ?? 0) + 1;
    const delayMs = delayOf(device, asked[device]);
    if (delayMs === undefined) return;
    busyUntil[device] = Math.max(busyUntil[device] ?? 0, performance.now()) + delayMs;
    reply(address === 99 ? 2 : words(100 * device + address), busyUntil[device] - performance.now());
  };
  return pollDevice(map, names, seconds, respond, source);
}

const LINKS = [{ serial: "port" }, { tcp: "device:502" }];

test.each(LINKS)("on %j, one silent device costs the others no poll, and is taken up again", async (link) => {
  const map = "name,device,address\nrpm,1,0\nrpm,2,0\n";
  const { frames, problems } = await poll(
    map,
    ["rpm"],
    60,
    (device, count) => (device === 1 && count < 6 ? undefined : 10),
    link,
  );
  expect(frames.filter(([engine]) => engine === "2")).toEqual(Array(60).fill(["2", 200]));
  expect(frames.at(-2)).toEqual(["1", 100]);
  expect(problems).toEqual(["Modbus device 1 does not answer"]);
});

test.each(LINKS)("on %j, a late reply is never taken for another request", async (link) => {
  const map = "name,address\na,0\nb,10\n";
  const delays = fc.array(fc.oneof(fc.constant(10), fc.constant(undefined), fc.nat(4000)), { maxLength: 12 });
  await check(
    fc.asyncProperty(delays, async (delays) => {
      const { frames } = await poll(
        map,
        ["a", "b"],
        90,
        (_, count) => (count > delays.length ? 10 : delays[count - 1]),
        link,
      );
      expect(frames.filter(([, a, b]) => (a || 100) !== 100 || (b || 110) !== 110)).toEqual([]);
      expect(frames.at(-1)).toEqual(["1", 100, 110]);
    }),
    40,
  );
});

test("one lost request costs one poll", async () => {
  const map = "name,address\na,0\n";
  expect((await poll(map, ["a"], 9.5, (_, count) => (count === 3 ? undefined : 10))).frames).toHaveLength(9);
});

test("a fault code and an exception are no readings", async () => {
  const map = "name,address,scale,offset,invalid\na,0,0.5,1,\nb,10,,,110\nc,99,,,\n";
  expect(await poll(map, ["a", "b", "c"], 0.5, () => 10)).toMatchObject({
    frames: [["1", 51, NONE, NONE]],
    dropped: { exception: 1 },
    problems: ["Modbus device 1 refuses to give c (address 99): exception 2"],
  });
});

test("a Modbus TCP request has the header of the specification", () => {
  const request = REQUESTS.write({ device: 255, functionCode: 3, address: 4, count: 1 });
  expect(TCP.wrap(request, 0x1501).toString("hex")).toBe("150100000006ff0300040001");
});

test("bits, fields, coils and discrete inputs are read, and neighbours in one request", async () => {
  const map = `name,register,table,bit,type,invalid
low,40001,,0,,
top,40001,,15,int16,
mode,40001,,4-7,,
absent,40001,,11..8,,15
wide,40002,,0,uint32,
sign,40002,,31,uint32,
unfitted,40004,,2,,0xFFFF
run,00001,,,,
fan,2,Coils,,bool,
stop,10001,,,,`;
  const answers = { 1: Buffer.of(0b10), 2: Buffer.of(1), 3: words(0x8f51, 0x8000, 0x0001, 0xffff) };
  const names = map.match(/(?<=\n)\w+/g);
  const { frames, requests } = await pollDevice(map, names, 0.5, ({ functionCode }, reply) =>
    reply(answers[functionCode]),
  );
  expect(frames).toEqual([["1", 1, 1, 5, NONE, 1, 1, NONE, 0, 1, 1]]);
  expect(requests.map(({ functionCode, count }) => `${functionCode}x${count}`)).toEqual(["1x2", "2x1", "3x4"]);
});

test("whatever a device lacks and however little it gives at once, the rest is read and only the lack is blamed", async () => {
  const names = range(0, 12).map((address) => `r${address}`);
  const map = `name,address\n${names.map((name, address) => `${name},${address}`).join("\n")}`;
  await check(
    fc.asyncProperty(
      fc.subarray(range(0, 12), { maxLength: 4 }),
      fc.integer({ min: 1, max: 13 }),
      async (lacks, most) => {
        const refusal = ({ address, count }) =>
          count > most ? 3 : range(address, count).some((at) => lacks.includes(at)) && 2;
        const respond = (request, reply) => reply(refusal(request) || words(...range(request.address, request.count)));
        const { frames, problems, requests } = await pollDevice(map, names, 1.5, respond);
        expect(frames).toEqual(Array(2).fill(["1", ...range(0, 12).map((at) => (lacks.includes(at) ? NONE : at))]));
        expect(problems).toEqual(
          lacks.map((at) => `Modbus device 1 refuses to give r${at} (address ${at}): exception 2`),
        );
        const secondPoll = requests.filter(({ atMs }) => atMs - requests[0].atMs > 900);
        expect(secondPoll.filter(refusal).map(({ address }) => address)).toEqual(lacks);
      },
    ),
    40,
  );
});

const FOUR = "name,address\na,0\nb,1\nc,2\nd,3";

test("a device that refused all as it started is asked in one block again", async () => {
  let asked = 0;
  const respond = ({ address, count }, reply) => reply(++asked <= 7 ? 4 : words(...range(address, count)));
  const { requests } = await pollDevice(FOUR, [..."abcd"], 3.5, respond);
  expect(requests.at(-1)).toMatchObject({ address: 0, count: 4 });
});

test.each(LINKS)("on %j, the limit of a device that ignores long requests is learned too", async (link) => {
  const respond = ({ address, count }, reply) => count <= 2 && reply(words(...range(address, count)));
  expect((await pollDevice(FOUR, [..."abcd"], 5, respond, link)).frames.at(-1)).toEqual(["1", 0, 1, 2, 3]);
});

test.each(LINKS)("on %j, a register that a device ignores costs the others few polls", async (link) => {
  for (const lack of range(0, 4)) {
    const respond = ({ functionCode, address, count }, reply) =>
      functionCode === 3 && !range(address, count).includes(lack) && reply(words(...range(address, count)));
    const { frames, problems } = await pollDevice(FOUR, [..."abcd"], 300, respond, link);
    const whole = ["1", ...range(0, 4).map((at) => (at === lack ? NONE : at))].join();
    expect(frames.filter((frame) => frame.join() === whole).length).toBeGreaterThan(220);
    expect(problems.at(-1)).toBe(`Modbus device 1 ignores requests for ${"abcd"[lack]} (address ${lack})`);
  }
});

test.each([
  ["two registers at 1030", "name,address,type\nx,1030,uint32", words(0, 7), 7],
  [
    "17 coils at 768",
    `name,address,table\nx,768,coil${range(769, 16)
      .map((at) => `\nc${at},${at},coil`)
      .join("")}`,
    Buffer.of(1, 0, 0),
    1,
  ],
])("the echo of a request for %s, with a stray zero, is not its reply", async (_, map, answer, value) => {
  const { frames } = await pollDevice(map, map.match(/(?<=\n)\w+/g), 0.5, (_, reply, { bytes, push }) => {
    push(Buffer.of(...bytes, 0), 1);
    reply(answer, 10);
  });
  expect(frames.map((frame) => frame[1])).toEqual([value]);
});

test("a request waits for 3.5 characters after the last byte on the line, even a stray one", async () => {
  const respond = (_, reply, { push }) => {
    reply(words(0), 1);
    push(Buffer.of(0), 20);
  };
  const { requests } = await pollDevice("name,address\na,0\nb,9", ["a", "b"], 0.5, respond, {
    serial: "p",
    baud: 1200,
  });
  expect(requests[1].atMs - requests[0].atMs - 20).toBeGreaterThanOrEqual((3.5 * 11 * 1000) / 1200);
});
