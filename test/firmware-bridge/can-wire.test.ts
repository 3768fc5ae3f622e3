import fc from "fast-check";
import { expect, test } from "vitest";
import { FD_LENGTHS } from "../../firmware-bridge/can/frame.ts";
import { formatCandump } from "../../firmware-bridge/can-logs/candump.ts";
import { LogReader } from "../../firmware-bridge/can-logs/log.ts";
import { formatSlcan, SlcanReader } from "../../firmware-bridge/slcan/records.ts";
import { check, damaged, decodeBytes, named, someCuts } from "../support/feeds.ts";

const NONE = Number.NaN;

/** Each line's frame as [bus, id, extended, data, time], or the reason why it was dropped. */
function read(Reader, ...lines) {
  const results = [];
  const reader = new Reader(
    {
      frame: ({ bus, id, extended, data, length, timeMs }) =>
        results.push([bus, id, extended, Buffer.from(data.subarray(0, length)).toString("hex"), timeMs]),
      drop: (reason) => results.push(reason),
    },
    Reader === LogReader ? { messageNamed: (name) => ({ Known: { id: 0x200, extended: false } })[name] } : undefined,
  );
  for (const line of lines) {
    const bytes = new TextEncoder().encode(`..${line}00`).buffer;
    reader.line(Buffer.from(bytes), 2, line.length + 2, new DataView(bytes));
  }
  return results;
}

test.each([
  ["t1232AABB", ["", 0x123, false, "aabb", NONE]],
  ["t7FF0", ["", 0x7ff, false, "", NONE]],
  ["T0CF004001ffEA5F", ["", 0x0cf00400, true, "ff", 59_999]],
  ["x0CF004001FF00010000", ["", 0x0cf00400, true, "ff", 65_536]],
  [`b1239${"01".repeat(12)}`, ["", 0x123, false, "01".repeat(12), NONE]],
  [`D00000001F${"02".repeat(64)}`, ["", 1, true, "02".repeat(64), NONE]],
  ["r1238", "remote-frame"],
  ["e1a", "bus-error"],
  ["V1013", "unknown-record"],
  ...["t1232AAB", "t1232AABG", "t8001AA", "T200000000", `t1239${"01".repeat(12)}`, "t1230EA60", "t"].map((line) => [
    line,
    "garbled",
  ]),
])("SLCAN %s", (line, expected) => {
  expect(read(SlcanReader, line)).toEqual([expected]);
});

test("SLCAN times wrap at 60,000", () => {
  expect(read(SlcanReader, "t1230EA5F", "t12300001").map((frame) => frame[4])).toEqual([59_999, 60_001]);
});

test.each([
  ["(12.500000) can0 123#AABB", ["can0", 0x123, false, "aabb", 12_500]],
  ["(12.500000001) vcan10 00000123#", ["vcan10", 0x123, true, "", 12_500.000001]],
  ["(1.0) /dev/ttyACM0 123#11 R", ["/dev/ttyACM0", 0x123, false, "11", 1000]],
  ["(1.0) can0 123#11.22.33 R", ["can0", 0x123, false, "112233", 1000]],
  ["(1.0)   can0 123#1122334455667788_E", ["can0", 0x123, false, "1122334455667788", 1000]],
  [`(1.0) can0 123##1${"0A".repeat(12)}`, ["can0", 0x123, false, "0a".repeat(12), 1000]],
  ["  can0  0CF00400   [2]  FF 8A", ["can0", 0x0cf00400, true, "ff8a", NONE]],
  [" (000.250000)  can1  RX - -  123  [02]  41 42   'AB'", ["can1", 0x123, false, "4142", 250]],
  [" (1970-01-02 00:00:00.500000)  can0  123   [0] ", ["can0", 0x123, false, "", 86_400_500]],
  ["<0x18eeff01> [2] 05 a0 ", ["", 0x18eeff01, true, "05a0", NONE]],
  ["   0.009 1  CF00400x        Rx   d 2 60 7D  Length = 1", ["1", 0x0cf00400, true, "607d", 9]],
  ["  3.0 CANFD   2 Rx   201  SomeMsg  0 0 2 2 AA BB 102203 133", ["2", 0x201, false, "aabb", 3000]],
  ["  3.0 CANFD   1 Tx   1C4D80A7x    1 0 1  1 AA 0 0", ["1", 0x1c4d80a7, true, "aa", 3000]],
  ["1970-01-01T00:00:01.080Z,2,127488,16,255,2,00,92", ["", 0x09f20010, true, "0092", 1080]],
  ["  1.0 1  EngineData  Rx   d 1 60  Length = 27 BitCount = 13 ID = 217056256x", ["1", 0x0cf00400, true, "60", 1000]],
  ["  1.0 1  AC  Rx   d 1 60  Length = 27 BitCount = 13 ID = 300", ["1", 300, false, "60", 1000]],
  ["  1.0 1  AC  Rx   d 1 60", ["1", 0xac, false, "60", 1000]],
  ["  1.0 1  Known  Rx   d 1 60", ["1", 0x200, false, "60", 1000]],
  ["  1.0 1  Unknown  Rx   d 1 60", "no-id"],
  ["00:00:01.250 R 09F20010 00 70", ["", 0x09f20010, true, "0070", 1250]],
  ["     1)      1841  0300  2  00 11", ["", 0x300, false, "0011", 1841]],
  ["(1.0) can0 123#R8", "remote-frame"],
  ["  can0  123   [8]  remote request", "remote-frame"],
  ["  2.5 2 100 Rx r", "remote-frame"],
  ["(1.0) can0 20000004#0000000000000000", "bus-error"],
  ["  can0  20000004   [8]  00 00 00 00 00 00 00 00   ERRORFRAME", "bus-error"],
  ["  4.5 2 ErrorFrame Flags = 0xe", "bus-error"],
  ["DROPCOUNT: dropped 3 CAN frames on 'can0' socket (total drops 3)", "overrun"],
  ["(1.0) can0 123#AAB", "garbled"],
  ["(1.0) can0 123#AA  CC", "garbled"],
  ["(1.0) can0 1234#AA", "garbled"],
  [`(1.0) can0 123#${"0A".repeat(12)}`, "garbled"],
  ["  can0  123   [3]  FF 8A", "garbled"],
  ["  1.0 1  100  Rx   d 3 11 22", "garbled"],
])("the log line %s", (line, expected) => {
  expect(read(LogReader, line)).toEqual([expected]);
});

const EEC1 = [0x0cf00400, true, "e02e"];

test.each([
  [
    "TRC 1.1",
    [";$FILEVERSION=1.1", ";$STARTTIME=25570.5", "; remark", "  1)  10.5  Rx  0CF00400  2  E0 2E "],
    ["", ...EEC1, 129_600_010.5],
  ],
  ["TRC 1.1", [";$FILEVERSION=1.1", "  1)  10.5  Rx  0100  2  RTR"], "remote-frame"],
  ["TRC 1.1", [";$FILEVERSION=1.1", "  1)  10.5  Warng  FFFFFFFF  4  00 00 00 08 BUSHEAVY"], "bus-error"],
  ["TRC 1.1", [";$FILEVERSION=1.1", "  1)  10.5  Rx  0100  3  E0 2E"], "garbled"],
  ["TRC 1.3", [";$FILEVERSION=1.3", "  1)  10.5 2  Rx  0CF00400 -  2  E0 2E"], ["2", ...EEC1, 10.5]],
  [
    "TRC 2.0",
    [";$FILEVERSION=2.0", ";$COLUMNS=N,O,T,I,d,l,D", " 1 1.0 ST Rx 00 00 00 08", " 2 10.500 DT 0CF00400 Rx 2 E0 2E"],
    ["", ...EEC1, 10.5],
  ],
  [
    "TRC, unnumbered",
    [";$FILEVERSION=2.0", ";$COLUMNS=O,T,I,d,l,D", " 10.5 DT 0CF00400 Rx 2 E0 2E"],
    ["", ...EEC1, 10.5],
  ],
  [
    "TRC 2.1",
    [";$FILEVERSION=2.1", ";$COLUMNS=N,O,T,B,I,d,R,L,D", ` 2 10.500 FD 1 0300 Rx - 9${" 0A".repeat(12)}`],
    ["1", 0x300, false, "0a".repeat(12), 10.5],
  ],
  [
    "SavvyCAN",
    ["Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3", "1500,0CF00400,true,Rx,0,2,E0,2E,00,"],
    ["0", ...EEC1, 1.5],
  ],
  ["SavvyCAN", ["Time Stamp,ID,Extended,Bus,LEN,D1,D2", "1500,00000100,false,0,1,5"], ["0", 0x100, false, "05", 1.5]],
  [
    "CANedge",
    ["TimestampEpoch;BusChannel;ID;IDE;DLC;DataLength;RTR;DataBytes", "1.5;1;CF00400;1;2;2;0;E02E"],
    ["1", ...EEC1, 1500],
  ],
  ["CANedge", ["TimestampEpoch;BusChannel;ID;IDE;DLC;DataLength;RTR;DataBytes", "1.5;1;100;0;2;0;1;"], "remote-frame"],
  ["CANedge", ["TimestampEpoch;ID;DataLength;DataBytes", "1.5;100;8;1,23E+15"], "garbled"],
  ["a plain table", ["timestamp_ms,can_id,data", '7,0x0CF00400,"E0 2E"'], ["", ...EEC1, 7]],
  ["tshark", ["frame.time_epoch\tcan.id\tcan.flags.xtd\tdata.data", "1.5\t217056256\tTrue\te02e"], ["", ...EEC1, 1500]],
])("%s: %j", (_, lines, expected) => {
  expect(read(LogReader, ...lines)).toEqual([expected]);
});

test("the times of a Yacht Devices log run on past midnight, though frames cross there", () => {
  const times = ["23:59:59.900", "00:00:00.100", "23:59:59.990", "00:00:00.200"];
  const frames = read(LogReader, ...times.map((time) => `${time} R 09F20010 00`));
  expect(frames.map((frame) => frame[4] - frames[0][4])).toEqual([0, 200, 90, 300]);
});

test("an ASC header sets the base and the kind of times, and banners are not faults", () => {
  const banners = ["date Mon Oct 25", "base dec  timestamps relative", "# remark", "0.5 Start of measurement"];
  expect(read(LogReader, ...banners, "0.25 1 256 Rx d 2 255 7")).toEqual([["1", 256, false, "ff07", 750]]);
});

test.each([
  ["short", "000.000000 000.020000 000.010000", true],
  ["perfectly regular", `000.000000${" 000.100000".repeat(200)}`, true],
  ["long", `000.000000${" 000.001000 000.002000 000.003000".repeat(99)}`, true],
  ["-tz, started twice", "000.000000 000.010000 000.010000 000.020000 000.000000 000.005000", false],
  ["absolute", "1000.000000 1000.000000 1000.000000", false],
])("a log whose times are the gaps of candump -td is refused: %s", (_, times, areGaps) => {
  const log = times.replace(/\S+ ?/g, (time) => ` (${time.trim()})  can0  0CF00400   [5]  FF FF FF 40 1F\n`);
  const read = (periodMs) => decodeBytes(log, named("EngineSpeed"), { protocol: "candump", periodMs });
  expect(read(undefined).problems).toHaveLength(Number(areGaps));
  if (areGaps) expect(() => read(1000)).toThrow("candump -td");
  else expect(read(1000).frames).not.toEqual([]);
});

test("any frame reads back from both written forms", () => {
  const data = fc.constantFrom(...FD_LENGTHS).chain((size) => fc.uint8Array({ minLength: size, maxLength: size }));
  check(
    fc.property(fc.nat(0x1fffffff), fc.boolean(), data, fc.nat(59_999), (number, extended, data, timeMs) => {
      const frame = { id: extended ? number : number & 0x7ff, extended, data };
      const expected = [frame.id, extended, Buffer.from(data).toString("hex"), expect.closeTo(timeMs)];
      expect(read(SlcanReader, formatSlcan(frame, timeMs).trim())).toEqual([["", ...expected]]);
      expect(read(LogReader, formatCandump(frame, timeMs).trim())).toEqual([["can0", ...expected]]);
      expect(read(LogReader, ` ${formatCandump(frame, timeMs).trim()} T`)).toEqual([["can0", ...expected]]);
    }),
  );
});

const TRAFFIC = {
  slcan:
    "T0CF004008607D84481400F084\r\x07T1CECFF008200A0002FFCAFE00\rT1CEBFF0080143FFD403097E90\rT1CEBFF008020C1402FFFFFFFF\r",
  candump:
    "(1.0) can0 0CF00400#607D84481400F084\n can0 09F20100 [8] 40 1A 00 2F 06 FF FF BB\r\n1.5 1 CF00400x Rx d 2 60 7D\n" +
    "<0x09f20100> [2] 41 00\n2016-04-09T16:41:09.080Z,2,127488,16,255,3,00,92,0c\n",
};

test.each(Object.keys(TRAFFIC))("damaged %s never throws, splits alike, and recovers", (protocol) => {
  const signals = named("EngineSpeed", "OilPressure", "ActiveFaults");
  const tail = protocol === "slcan" ? "\rT0CF004008FFFFFF401FFFFFFF\r" : "\n(9.0) can0 0CF00400#FFFFFF401FFFFFFF\n";
  check(
    fc.property(damaged(TRAFFIC[protocol]), someCuts, (bytes, cuts) => {
      const data = Buffer.concat([bytes, Buffer.from(tail)]);
      const whole = decodeBytes(data, signals, { protocol });
      expect(decodeBytes(data, signals, { protocol }, cuts)).toEqual(whole);
      expect(whole.readings.at(-1).slice(1)).toEqual([0, 1000, "ok"]);
    }),
    500,
  );
});

test("the flags of candump -x are passed over on every line, however few blanks stand before them", () => {
  const line = "can0 RX - - 123 [1] 41";
  expect(read(LogReader, line, line)).toEqual(Array(2).fill(["can0", 0x123, false, "41", NONE]));
});

test("the times of candump -td are refused, and those of -tz are not", () => {
  const read = (times) => {
    const lines = times.map(
      (time) => ` (${time.toFixed(6).padStart(10, "0")})  can0  0CF00400   [8]  FF FF 84 48 14 00 F0 84`,
    );
    return decodeBytes(lines.join("\n"), named("EngineSpeed"), { protocol: "candump", periodMs: 1000 });
  };
  const steps = Array.from({ length: 30 }, (_, step) => step);
  expect(() => read(steps.map((step) => 0.1 + (step % 3) / 1e5))).toThrow("candump -td");
  expect(read(steps.map((step) => step / 10)).frames).toHaveLength(3);
});
