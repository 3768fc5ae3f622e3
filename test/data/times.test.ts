import fc from "fast-check";
import { expect, test } from "vitest";
import { parseTime, timeStepMs } from "../../firmware-bridge/times.ts";

test.each([
  "2024-03-09T14:05:00Z",
  "2024-03-09 15:35:00+01:30",
  "2024-03-09T09:05:00.000-0500",
  "2024/3/9 14:05 UTC",
  "20240309T140500Z",
  "09.03.2024 14:05",
  "9.3.24 14:05:00,0",
  "09-Mar-24 14:05:00",
  "9. März 2024 14:05",
  "March 9th, 2024 2:05 PM",
  "Sat, 09 Mar 2024 14:05:00 GMT",
])("%s is the same moment in either order", (text) => {
  for (const order of ["dmy", "mdy"]) expect(parseTime(text, order)).toBe(Date.UTC(2024, 2, 9, 14, 5));
});

test.each(["", "12", "1.5", "2024-02-30", "13/13/2024", "2024-01-01 25:00", "10:61", "1.2.3", "Monday"])(
  "%j is no time",
  (text) => expect(parseTime(text, "dmy")).toBeNaN(),
);

test("any moment reads back as Date and Intl spell it", () => {
  const form = { timeZone: "UTC", dateStyle: "short", timeStyle: "medium" };
  const orders = { "en-US": "mdy", "en-GB": "dmy", "de-DE": "mdy", "sv-SE": "mdy" };
  const spellings = Object.entries(orders).map(([locale, order]) => [new Intl.DateTimeFormat(locale, form), order]);
  const readsBack = (seconds) => {
    const moment = new Date(seconds * 1000);
    expect(parseTime(moment.toISOString(), "dmy")).toBe(+moment);
    for (const [format, order] of spellings) expect(parseTime(format.format(moment), order)).toBe(+moment);
  };
  fc.assert(fc.property(fc.integer({ min: 0, max: 3e9 }), readsBack), { seed: 1, numRuns: 300 });
});

test("the unit of a numeric time comes from its heading, or from the size of a Unix time", () => {
  expect(timeStepMs({ name: "t", unit: "min" }, 0)).toBe(60_000);
  expect(timeStepMs({ name: "Date" }, 45_000)).toBe(86_400_000);
  expect(timeStepMs({ name: "time_ms" }, 0)).toBe(1);
  expect([1.7e9, 1.7e12, 45_000].map((value) => timeStepMs({ name: "time" }, value))).toEqual([1000, 1, undefined]);
});
