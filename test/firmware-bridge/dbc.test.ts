import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../core/input-error.ts";
import { parseDbc } from "../../firmware-bridge/can/dbc.ts";
import { FieldReader, writeField } from "../../firmware-bridge/can/signal.ts";
import { check, damaged, decodeBytes, named, scratchFile } from "../support/feeds.ts";

const DBC = `VERSION ""
BO_ 256 Plain: 8 X
 SG_ Big : 7|12@0- (0.5,1) [0|1] "°C" X
 SG_ Gear : 16|8@1+ (1,0) [0|0] "" X
 SG_ Float : 32|32@1- (2,0) [0|0] "" X
BO_ 2147483904 Paged: 4 X
 SG_ Page M : 0|8@1+ (1,0) [0|0] "" X
 SG_ First m1 : 8|8@1+ (1,0) [0|0] "" X
 SG_ Inner m2M : 8|8@1+ (1,0) [0|0] "" X
 SG_ Deep m0 : 16|8@1+ (1,0) [0|0] "" X
BO_ 300 9Untidy : 2 X
 SG_ Beyond : 16|8@1+ (1,0) [0|0] "" X
 SG_ Left : 0|8@1+ (1,0) [0|0] "" X
 SG_ Right : 4|8@1+ (1,0) [0|0] "" X
 SG_ Torn : 0|
 SG_ Gear : 12|4@1+ (1,0) [0|0] "" X
CM_ SG_ 256 Big "A comment over
BO_ 256 Lines: 1 X
with a \\" in it";
VAL_ 256 Gear 0 "Neutral" 1 "Drive: low" ;
SIG_VALTYPE_ 256 Float : 1;
SG_MUL_VAL_ 2147483904 Deep Inner 3-5, 9-9;
`;

function decode(frames, signals, content = DBC) {
  const log = frames.map((frame) => `(0.0) can0 ${frame}\n`).join("");
  const { readings, ...rest } = decodeBytes(log, signals, { protocol: "candump", dbc: scratchFile("x.dbc", content) });
  return { ...rest, values: readings.map(([, slot, value]) => [signals[slot].name, value]) };
}

/** The definition: walk the bits, upward if little-endian, and else down and on to the top of the next byte. */
function walk(data, { start, length, bigEndian, kind }) {
  const bits = [];
  for (let bit = start; bits.length < length; bit += bigEndian ? (bit % 8 === 0 ? 15 : -1) : 1) {
    bits.push((data[bit >> 3] >> (bit % 8)) & 1);
  }
  const value = BigInt(`0b${(bigEndian ? bits : bits.reverse()).join("")}`);
  return Number(kind === "signed" ? BigInt.asIntN(length, value) : value);
}

test("a field of any place, width, order and sign is read as its definition says, and written back", () => {
  const field = fc.record({
    start: fc.nat(40),
    length: fc.nat(63).map((bits) => bits + 1),
    bigEndian: fc.boolean(),
    kind: fc.constantFrom("signed", "unsigned"),
  });
  check(
    fc.property(field, fc.uint8Array({ minLength: 16, maxLength: 16 }), (field, data) => {
      const raw = walk(data, field);
      expect(new FieldReader(field).read(data)).toBe(raw);
      const blank = new Uint8Array(16);
      writeField(blank, field, raw);
      if (Number.isSafeInteger(raw)) expect(walk(blank, field)).toBe(raw);
    }),
    2000,
  );
});

test("big-endian, float and labelled signals are read, and never clamped to their range", () => {
  const signals = named("Big", "Float", { name: "Plain.Gear", code: (text) => ["Drive: low", "7"].indexOf(text) });
  expect(decode(["100#FFC001000000C03F", "100#00000700"], signals)).toMatchObject({
    values: [
      ["Big", -1],
      ["Float", 3],
      ["Plain.Gear", 0],
      ["Big", 1],
      ["Plain.Gear", 1],
    ],
    dropped: { short: 1 },
  });
});

test("a multiplexed signal is absent, not zero, unless all its selectors choose it", () => {
  const frames = ["01040700", "02040700", "02060800", "02090900"].map((data) => `00000100#${data}`);
  const content = `${DBC}SG_MUL_VAL_ 2147483904 Inner Page 2-2;\n`;
  expect(decode(frames, named("First", "Deep"), content).values).toEqual([
    ["First", 4],
    ["Deep", 7],
    ["Deep", 9],
  ]);
});

test.each(["latin1", "utf8"])("a unit is converted from a file in %s", (encoding) => {
  const { values } = decode(["100#0C60"], named({ name: "Big", unit: "degF" }), Buffer.from(DBC, encoding));
  expect(values).toEqual([["Big", expect.closeTo(212)]]);
});

test.each([
  ["Beyond", "x.dbc:12: the signal Beyond lies beyond the 2 bytes"],
  ["Left", "x.dbc:13: the signal Left overlaps Right"],
  ["Torn", "x.dbc:15: the signal Torn cannot be read"],
  ["Gear", "no single signal named Gear; map one from those that it has: Big, Plain.Gear"],
])("the untidy signal %s is refused only when it is wanted", (name, reason) => {
  expect(() => decode([], named(name))).toThrow(reason);
});

test("a damaged DBC is read or refused, and never crashes", () => {
  check(
    fc.property(damaged(DBC), (bytes) => {
      try {
        const signals = parseDbc(String(bytes), "x.dbc").flatMap((message) => message.signals);
        for (const signal of signals.filter(({ flaw }) => !flaw)) {
          expect(new FieldReader(signal).read(new Uint8Array(1785))).toBe(0);
        }
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    }),
    500,
  );
});

const OIL = 'BO_ 257 Oil: 1 X\n SG_ oil : 0|8@1+ (1,0) [0|0] "kPa" X\n';

test.each(['CM_ "Oil circuit"', 'CM_ "Oil circuit', 'CM_ BO_ 257 "two\nlines"', 'BA_ "Cycle" 10', 'VAL_ 1 a 0 "off"'])(
  "the unended statement %j costs no message",
  (statement) => {
    expect(decode(["101#07"], named("oil"), `${statement}\n${OIL}CM_ "later";\n`).values).toEqual([["oil", 7]]);
  },
);

test.each([
  [`${OIL.replace("257", "0x101")}BO_ 1 Other: 1 X`, "is in a message that cannot be read (line 1)"],
  [`${OIL}BO_ 257 Other: 1 X`, "is in a message that has the same id as Other"],
])("a message that is lost is named when its signal is wanted: %#", (content, reason) => {
  expect(() => decode([], named("oil"), content)).toThrow(`x.dbc:2: the signal oil ${reason}`);
});
