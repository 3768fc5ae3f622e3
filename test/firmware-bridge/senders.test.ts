/** Telling apart the things that speak on one bus, and keeping each one whole. */
import { expect, test } from "vitest";
import { decodeBytes, named, scratchFile } from "../support/feeds.ts";

const NONE = Number.NaN;

function decode(frames, names, source = {}, listener = {}) {
  const log = frames.map((frame) => `(0.0) can0 ${frame}`).join("\n");
  const dbc = source.dbc && scratchFile("x.dbc", source.dbc);
  const heard = decodeBytes(log, named(...names), { protocol: "candump", ...source, dbc }, [], listener);
  return { ...heard, said: heard.readings.map(([engine, , value]) => `${engine.slice(5)}=${value}`) };
}

const hex = (byte) => byte.toString(16).padStart(2, "0");
const claim = (address, name) => `18EEFF${hex(address)}#${hex(name)}00200000000090`;
/** 32 rpm a step. */
const speed = (address, steps) => `0CF004${hex(address)}#FFFFFF00${hex(steps)}FFFFFF`;

test.each([
  ["moves", [claim(0, 1), speed(0, 1), claim(1, 1), speed(1, 2)], ["0=32", "0=64"]],
  [
    "is ousted",
    [claim(0, 1), speed(0, 1), claim(0, 2), claim(1, 1), speed(0, 9), speed(1, 2)],
    ["0=32", "0-2=288", "0=64"],
  ],
  [
    "holds its address",
    [speed(0, 1), claim(0, 2), claim(0, 1), claim(1, 2), speed(1, 9), speed(0, 2)],
    ["0=32", "1=288", "0=64"],
  ],
  ["is replaced", [claim(0, 1), speed(0, 1), claim(0, 2), speed(0, 2)], ["0=32", "0=64"]],
])("a controller that %s keeps its engine", (_, frames, said) => {
  expect(decode(frames, ["EngineSpeed"]).said).toEqual(said);
});

test("a pinned address follows its controller", () => {
  const frames = [claim(0, 1), speed(0, 1), claim(0, 2), claim(1, 1), speed(0, 9), speed(1, 2)];
  expect(decode(frames, ["EngineSpeed"], { address: 0 }).said).toEqual(["0=32", "0=64"]);
});

const field = (name, start, length) => ` SG_ ${name} : ${start}|${length}@1+ (1,0) [0|0] "" X\n`;
const message = (id, length, ...fields) => `BO_ ${2 ** 31 + id} M${id}: ${length} X\n${fields.join("")}`;

test("a maker's own PGN is heard from the DBC's address only, wherever that controller moves", () => {
  const dbc = message(0x18ff0000, 8, field("rail", 0, 8));
  const frames = [claim(0, 1), "18FF0000#01", "18FF0021#09", claim(5, 1), "18FF0005#02"];
  expect(decode(frames, ["rail"], { dbc, j1939: true }).said).toEqual(["0=1", "0=2"]);
});

const rapid = (address, steps) => `09F200${hex(address)}#0000${hex(steps)}FFFF7FFFFF`;

test("two senders that give one signal for one instance are two engines", () => {
  const { said, problems } = decode([rapid(16, 1), rapid(17, 0), rapid(16, 2), rapid(17, 0)], ["EngineSpeed"]);
  expect(said).toEqual(["engine0=64", "engine0@17=0", "engine0=128", "engine0@17=0"]);
  expect(problems).toEqual([expect.stringContaining("16 and 17 both say engine 0")]);
});

test("they keep their names over a restart, whichever speaks first", () => {
  const knows = (name) => ["can0:engine0", "can0:engine0@17"].includes(name);
  const { said } = decode([rapid(17, 0), rapid(16, 2), rapid(17, 0)], ["EngineSpeed"], {}, { knows });
  expect(said).toEqual(["engine0@17=0", "engine0=128", "engine0@17=0"]);
});

test("two senders that share the signals of one instance are one engine", () => {
  const frames = [rapid(16, 1), "09F20011#00FFFF0A007FFFFF"];
  expect(decode(frames, ["EngineSpeed", "BoostPressure"], { periodMs: 1000 }).frames).toEqual([
    ["can0:engine0", 64, 1],
  ]);
});

test.each([0xfe, 0x30])("tanks are told apart by instance and by fluid, with the DBC's address %i", (address) => {
  const dbc = message(0x19f21100 + address, 8, field("level", 8, 8));
  expect(decode(["19F21130#000A", "19F21130#015A", "19F21130#1014"], ["level"], { dbc }).said).toEqual([
    "48=10",
    "48:1.0=90",
    "48:0.1=20",
  ]);
});

test("any field that a DBC calls an instance tells things apart", () => {
  const dbc = message(0x19f307fe, 8, field("DcInstance", 8, 8), field("volts", 16, 8));
  expect(decode(["19F30730#00000C", "19F30730#000218"], ["volts"], { dbc }).said).toEqual(["48=12", "48:2=24"]);
});

test.each([9, 8])("a fast packet is put together, though the DBC gives it %i bytes", (length) => {
  const dbc = message(0x19f209fe, length, field("trip", 8, 16));
  expect(decode(["15F20910#4009012C01640078", "15F20910#41003200"], ["trip"], { dbc }).said).toEqual(["engine1=300"]);
  expect(decode(["15F20910#6003012C01FFFFFF"], ["trip"], { dbc }).said).toEqual(["engine1=300"]);
});

test("a status word is the last of its period, and not a mean", () => {
  const dynamic = (status) => ["401A00FFFFFFFFFF", "41FFFFFFFFFFFFFF", "42FFFFFFFFFFFFFF", `43${status}00007F7FFF`];
  const frames = [...dynamic("0400"), ...dynamic("0180")].map((data) => `09F20110#${data}`);
  expect(decode(frames, ["EngineStatus1"], { periodMs: 1000 }).frames).toEqual([["can0:engine0", 0x8001]]);
});

test.each([
  [1, "000C81"],
  [2, "0C0081"],
  [3, "640001"],
])("a fault in the old layout %i is counted, and is SPN 100 only if that layout is stated", (spnMethod, code) => {
  const values = (source) =>
    decode([`18FECA00#04FF${code}81FFFF`], ["ActiveFaults", "SPN100_FMI1", "SPN110"], source).readings.map(
      ([, , value]) => value,
    );
  expect(values({})).toEqual([1, NONE, 0]);
  expect(values({ spnMethod })).toEqual([1, 1, 0]);
});
