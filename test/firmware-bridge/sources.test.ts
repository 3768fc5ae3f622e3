import { expect, test } from "vitest";
import { protocolOf } from "../../firmware-bridge/feed/protocols.ts";
import { parseAddress } from "../../firmware-bridge/links/tcp.ts";
import { Topics } from "../../firmware-bridge/mqtt/topics.ts";
import { parseBitField } from "../../firmware-bridge/source/bit-field.ts";
import { decodeBytes, named } from "../support/feeds.ts";

test.each([
  [{ tcp: "a:1" }, "lines"],
  [{ tcp: "a:1", registers: "map" }, "modbus"],
  [{ tcp: "a:1", dbc: "x" }, "slcan"],
  [{ input: "a.log", dbc: "x" }, "candump"],
  [{ input: "a.TRC" }, "candump"],
  [{ input: "a.slcan.gz" }, "slcan"],
  [{ socketcan: "can0" }, "candump"],
  [{ mqtt: { url: "mqtt://a" }, timeUnit: "s" }, "mqtt"],
])("%j speaks %s", (source, protocol) => expect(protocolOf(source)).toBe(protocol));

test.each([
  [{ serial: "a", tcp: "b:1" }, "give exactly one of"],
  [{ input: "a", registers: "map" }, "registers is for modbus"],
  [{ input: "a", protocol: "modbus" }, "input is for lines and slcan and candump, not for modbus"],
  [{ mqtt: { url: "mqtt://a" }, baud: 9600 }, "is for"],
  [{ serial: "a", address: 254 }, "address must be from 0 to 253"],
])("%j is refused", (source, reason) => expect(() => protocolOf(source)).toThrow(reason));

test("an address needs its port", () => {
  expect(parseAddress("[::1]:502")).toEqual({ host: "::1", port: 502 });
  for (const address of ["plc", "plc:0", "plc:70000", "tcp://plc:502"])
    expect(() => parseAddress(address)).toThrow("HOST:PORT");
});

test.each([
  ["plant/+/data", "plant/a/data", false, "a", undefined],
  ["+/+/data", "hall/a/data", false, "hall/a", undefined],
  ["plant/+/#", "plant/a/data", false, "a", undefined],
  ["plant/a", "plant/a", false, undefined, undefined],
  ["plant/+/+", "plant/a/rpm", true, "a", "rpm"],
  ["plant/+/rpm", "plant/a/rpm", true, "a", "rpm"],
  ["plant/+", "plant/rpm", true, undefined, "rpm"],
  ["plant/#", "plant/hall/a/rpm", true, "hall/a", "rpm"],
  ["plant/+/#", "plant/a/oil/pressure", true, "a", "oil.pressure"],
  ["rpm/{unit}", "rpm/a", true, "a", "rpm"],
  ["{signal}/+/state", "rpm/a/state", true, "a", "rpm"],
])("under %s, the topic %s (one value: %s) is unit %s, signal %s", (pattern, topic, isSingle, unit, signal) => {
  expect(new Topics(pattern).read(topic, isSingle)).toEqual({ unit, signal });
});

test("a mapping picks bits of a word that a float32 could not hold", () => {
  const bitsOf = (text) => ({ from: "status", field: parseBitField(text, 53) });
  const signals = { low: bitsOf("0"), mode: bitsOf("7-4"), top: bitsOf("31") };
  const { frames } = decodeBytes(`status,rpm\n${0x80000051},1\n-2,1\n`, named("low", "mode", "top"), { signals });
  expect(frames).toEqual([
    ["1", 1, 5, 1],
    ["1", 0, 15, 1],
  ]);
});
