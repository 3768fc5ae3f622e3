import fc from "fast-check";
import { expect, test } from "vitest";
import { parseTime, timeStepMs } from "../../core/times.ts";
import { LastTime } from "../../table/time/last-time.ts";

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
  "Sat Mar  9 08:05:00 CST 2024",
  "2024-03-09 16:05 CEST",
  "2024-03-09-14:05:00",
  "20240309140500",
  "09-MAR-24 02.05.00.000000 PM",
  "09MAR2024:14:05:00",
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

test("a time known from the last one's digits is the time read in full", () => {
  const forms = [
    "2024-03-09T14:05:00.250+01:00",
    "3/9/2024 11:05 AM",
    "9:05:00",
    "09.03.24;21:05:00",
    "2024-03-09-04:05",
  ];
  const agrees = (form, place, digit) => {
    const at = place % form.length;
    const [before, after] = [form, form.slice(0, at) + digit + form.slice(at + 1)];
    const parse = (text) => parseTime(text.replace(";", " "), "mdy");
    const last = new LastTime();
    last.remember(Buffer.from(before), 0, form.length, parse(before));
    const recalled = last.recall(Buffer.from(after), 0, form.length);
    if (!Number.isNaN(recalled)) expect([after, recalled]).toEqual([after, parse(after)]);
    return !Number.isNaN(recalled) && before !== after;
  };
  const edits = [...Array(30).keys()].flatMap((place) => [..."0123456789x"].map((digit) => [place, digit]));
  const shortcuts = forms.map((form) => edits.filter((edit) => agrees(form, ...edit)).length);
  expect(Math.min(...shortcuts.slice(0, -1))).toBeGreaterThan(10);
});

test("the unit of a numeric time comes from its heading, or from the size of a Unix time", () => {
  expect(timeStepMs({ name: "t", unit: "min" }, 0)).toBe(60_000);
  expect(timeStepMs({ name: "Date" }, 45_000)).toBe(86_400_000);
  expect(timeStepMs({ name: "time_ms" }, 0)).toBe(1);
  expect([1.7e9, 1.7e12, 45_000].map((value) => timeStepMs({ name: "time" }, value))).toEqual([1000, 1, undefined]);
});
