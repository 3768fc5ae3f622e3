import { readFileSync, statSync } from "node:fs";
import { crc32 } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Field, Header, ListField, LookupField, Op, VALUE_LEAF } from "../../assembly/layout.ts";
import { InputError } from "../../core/input-error.ts";
import { seeded } from "../../core/random.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import { EVERY_RECORD, fileOf, noisyFrames } from "../support/monitors.ts";

const good = Buffer.from(fileOf(EVERY_RECORD));
const tableBytes = good.readUInt32LE(Header.TableBytes);
const records = [];
for (let at = Header.Size; at < tableBytes; at += good.readUInt32LE(at + Field.Bytes)) records.push(at);

/** A changed copy whose checksum is right, so that the deeper checks are reached. */
function resealed(change) {
  const file = Buffer.from(good);
  change(file);
  file.writeUInt32LE(crc32(file.subarray(Header.TableBytes)), Header.Checksum);
  return file;
}

test("the module is at most 16 KiB and imports nothing", () => {
  const path = new URL("../../dist/assembly/monitor.wasm", import.meta.url);
  expect(statSync(path).size).toBeLessThanOrEqual(16 << 10);
  expect(WebAssembly.Module.imports(new WebAssembly.Module(readFileSync(path)))).toEqual([]);
});

test("the sample holds every kind of record", () => {
  const ops = new Set(records.map((at) => Op[good.readUInt32LE(at + Field.Op)]));
  expect(Object.keys(Op).filter((name) => !/^\d/.test(name) && !ops.has(name))).toEqual([]);
});

test.each([
  ["an empty file", Buffer.alloc(0), /not a monitor/],
  ["rule text", Buffer.from(EVERY_RECORD), /not a monitor/],
  ["a later format", resealed((file) => file.writeUInt32LE(7, Header.Version)), /format 7.*reads up to format 2/],
  ["extra bytes", Buffer.concat([good, Buffer.from("\n")]), /after its end/],
  ["an unknown record", resealed((file) => file.writeUInt32LE(99, records[1])), /a record is out of range/],
  [
    "a description that begins like the last record",
    resealed((file) => file.copy(file, tableBytes, records.at(-1), records.at(-1) + Field.Out)),
    /a record is out of range/,
  ],
  ["too many rules", resealed((file) => file.writeUInt32LE(1e6, Header.RuleCount)), /its header is out of range/],
  ["a description of another table", resealed((file) => file.writeUInt32LE(4, Header.RuleCount)), /description/],
])("%s is refused with the reason", async (_, file, reason) => {
  await expect(Monitor.load(file)).rejects.toThrow(reason);
});

test("a leaf that names a value outside the row is refused", () => {
  const trees = records.find((at) => good.readUInt32LE(at) === Op.Trees);
  const leaves = trees + good.readUInt32LE(trees + ListField.Items + LookupField.Leaves);
  const stray = resealed((file) => file.writeUInt32LE(VALUE_LEAF + good.readUInt32LE(Header.RowBytes), leaves));
  expect(() => Monitor.loadSync(stray)).toThrow(/a record is out of range/);
});

test("a file cut anywhere, or with any bit flipped, is refused", () => {
  fc.assert(
    fc.property(fc.integer({ min: 4, max: good.length - 1 }), fc.nat(7), (at, bit) => {
      expect(() => Monitor.loadSync(good.subarray(0, at))).toThrow(/cut short/);
      const flipped = Buffer.from(good);
      flipped[at] ^= 1 << bit;
      expect(() => Monitor.loadSync(flipped)).toThrow(InputError);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a mutated table with a repaired checksum is refused, or runs without touching another engine", () => {
  const nearField = fc.tuple(fc.constantFrom(16, ...records), fc.nat(30)).map(([record, word]) => record + 4 * word);
  const place = fc.oneof({ arbitrary: nearField, weight: 4 }, fc.integer({ min: 16, max: good.length - 4 }));
  const word = fc.oneof(fc.nat(40), fc.nat(2000), fc.integer(), fc.constantFrom(-1, -2, -16, 2 ** 31 - 1, 65_535));
  const outcomes = { refused: 0, ran: 0 };
  fc.assert(
    fc.property(fc.array(fc.tuple(place, word), { minLength: 1, maxLength: 3 }), (edits) => {
      const file = resealed((bytes) => {
        for (const [at, value] of edits) bytes.writeInt32LE(value, at);
      });
      let monitor: Monitor;
      try {
        monitor = Monitor.loadSync(file);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        outcomes.refused++;
        return;
      }
      const [before, engine, after] = [monitor.engine(), monitor.engine(), monitor.engine()];
      const untouched = Buffer.from(before.save());
      engine.run(noisyFrames(monitor, 40, seeded(1)));
      engine.step(noisyFrames(monitor, 1, seeded(2)));
      for (const rule of monitor.rules.keys()) engine.explain(rule);
      expect(untouched.equals(before.save()) && untouched.equals(after.save())).toBe(true);
      outcomes.ran++;
    }),
    { seed: 2, numRuns: 2500 },
  );
  expect(Math.min(outcomes.refused, outcomes.ran)).toBeGreaterThan(300);
});

test("any bytes restored as state run without touching another engine", () => {
  const monitor = Monitor.loadSync(good);
  const [before, engine, after] = [monitor.engine(), monitor.engine(), monitor.engine()];
  const untouched = before.save();
  const random = seeded(3);
  for (let trial = 0; trial < 200; trial++) {
    engine.restore(untouched.map((byte, at) => (at < 4 ? byte : random() < trial / 200 ? 256 * random() : 0)));
    engine.run(noisyFrames(monitor, 30, random));
  }
  expect([before.save(), after.save()]).toEqual([untouched, untouched]);
});
