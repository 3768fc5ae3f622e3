/** `npm start`, and its report in a real browser. Screenshots are left in `out/screenshots`. */
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../../bench/support/shared.ts";
import { forewarn, scratchFolder } from "../support/programs.ts";

const SLOW_MACHINE_MS = 300_000;
/** In pixels, within margins of 2 cm. */
const A4_WIDTH = 642;

async function open(file) {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic"],
    timeout: SLOW_MACHINE_MS,
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1000, height: 900 }, offline: true });
  page.setDefaultTimeout(SLOW_MACHINE_MS);
  const troubles = [];
  page.on("console", (message) => troubles.push(message.text()));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || troubles.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  return { page, troubles };
}

/** What lies past the page's edge. On a screen a table may scroll within its box, but on paper it cannot. */
function cutOff(media) {
  const shown = document.querySelectorAll(`.lanes *, p, li, pre, summary${media === "print" ? ", td, th" : ""}`);
  // The browser lays out in single precision, and `right` is a sum of two such numbers.
  const isOutside = ({ left, right }) => left < 0 || Math.fround(right) > innerWidth;
  const outside = [...shown].filter((element) => isOutside(element.getBoundingClientRect()));
  return outside.slice(0, 5).map((element) => element.outerHTML.slice(0, 200));
}

test("the report of the demo shows every part offline, on a desk, a phone and paper, light and dark", async () => {
  const cwd = scratchFolder();
  const printed = execFileSync(process.execPath, [join(ROOT, "dist/trainer/demo.js")], { cwd, encoding: "utf8" });
  const { page, troubles } = await open(join(cwd, "out/report.html"));
  const [, warned] = /It warned of (\d+ of \d+ failures)/.exec(printed);
  expect(await page.textContent("h1")).toContain(warned);
  for (const id of ["leads", "rules", "normal", "errors", "other-leads", "data", "units"]) {
    await page.click(`nav a[href="#${id}"]`);
    await page.screenshot({ path: join(ROOT, "out/screenshots", `${id}.png`) });
  }
  expect(await page.locator("#leads tbody th").allTextContents()).toEqual([
    "Monitor",
    "Tuned threshold",
    "Fixed service interval",
  ]);
  expect(await page.textContent(".verdict")).toBe("It beats the tuned threshold and the fixed service interval.");

  const timeline = page.locator(".life svg").last();
  expect(await timeline.isVisible()).toBe(false);
  await page.evaluate(() => {
    location.hash = [...document.querySelectorAll(".life figure")].at(-1).id;
  });
  await timeline.waitFor({ state: "visible" });

  await page.$$eval("details", (all) => all.map((details) => details.setAttribute("open", "")));
  for (const [width, media] of [
    [1000, "screen"],
    [390, "screen"],
    [A4_WIDTH, "print"],
  ]) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ media });
    expect(await page.evaluate(cutOff, media), `${media} at ${width}`).toEqual([]);
  }
  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await page.emulateMedia({ media: "screen", colorScheme: "dark" });
  expect(await paper()).toBe("rgb(18, 22, 28)");
  await page.emulateMedia({ media: "print" });
  expect(await paper()).toBe("rgb(255, 255, 255)");
  expect(troubles).toEqual([]);
});

test.each([
  ["6,000 units", "--units 6000 --life-frames 100 --survivors 0.8", 15],
  ["lives of 100,000 frames", "--units 6 --life-frames 100000", 15_000],
])("a report on %s stays under 10 MB, and opens", async (_, fleet, lead) => {
  const cwd = scratchFolder();
  const run = (words) => expect(forewarn(words.split(" "), { cwd }).status).toBe(0);
  run(`simulate ${fleet} --seizures 0 --signals 5 --out fleet.csv`);
  run(`train fleet.csv --lead ${lead} --out engine.fwm`);
  run("evaluate fleet.csv --monitor engine.fwm --report report.html");
  expect(statSync(join(cwd, "report.html")).size).toBeLessThan(10e6);
  const { page, troubles } = await open(join(cwd, "report.html"));
  expect(await page.locator(".life svg").first().isVisible()).toBe(true);
  expect(troubles).toEqual([]);
});
