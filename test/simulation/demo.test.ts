import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../bench/support/shared.ts";
import { scratchFolder } from "../support/programs.ts";

test("the demo warns of known failures in time, and names a fault that training never saw", () => {
  const printed = execFileSync(process.execPath, [join(ROOT, "dist/trainer/demo.js")], {
    cwd: scratchFolder(),
    encoding: "utf8",
  });
  const leads = [...printed.matchAll(/a lead of (\d+) frames/g)].map(([, lead]) => Number(lead));
  expect(leads.map((lead) => lead >= 20 && lead <= 40)).toEqual(Array(6).fill(true));
  const [, rule, frame, summary] = /alarm "(\w+)" at frame (\d+)\n(.*)/.exec(printed.split("==").at(-1));
  expect([rule, frame > 100 && frame < 130]).toEqual(["battery_voltage_abnormal", true]);
  expect(summary).toContain("battery_voltage");
}, 120_000);
