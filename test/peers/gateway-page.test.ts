/** The status page in a real browser. Screenshots are left in `out/screenshots`. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../../bench/support/shared.ts";
import { site } from "../support/running-host.ts";

const SLOW_MACHINE_MS = 300_000;
const RULES = `spacing 1h
horizon 60
signal vibration: unit "mm/s"
signal oil: unit "kPa", range [280, 320]
channel rul = min(60, 90 - 15 * vibration)
channel usual = baseline(vibration, 5)
estimate rul
expect vibration = usual
alarm wear: rul < 25
alarm dry: oil < 100`;
const HOSTILE = "<img src=x onerror=alert(1)>";
const LONG = "north-hall.compressor-station-4.standby-generator-set-with-a-long-name";
/** Each engine's last vibration, reached over its last 40 frames, and its oil pressure. */
const FLEET = {
  "genset 1": [2, 300],
  "genset 2": [4.67, 300],
  [HOSTILE]: [2, 400],
  [LONG]: [5.67, 300],
  "pump 7": [3, 300],
};

async function openFleet() {
  const host = await site(RULES, { http: { port: 0 } }).start();
  const row = (unit, hour, vibration, oil) =>
    JSON.stringify({ unit, time: new Date(1.71e12 + hour * 3.6e6), vibration, oil });
  for (let hour = 0; hour < 100; hour++) {
    const wear = Math.max(hour - 59, 0) ** 2 / 1600;
    const noise = hour < 99 ? Math.sin(hour * hour) / 12 : 0;
    host.send(Object.entries(FLEET).map(([unit, [last, oil]]) => row(unit, hour, 2 + (last - 2) * wear + noise, oil)));
  }
  await host.took(500);
  // An engine that is known and not heard.
  await host.ask({ command: "age", unit: "genset 9", component: "bearing", age: 300 });
  await host.ask({ command: "ack", unit: LONG });
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"], timeout: SLOW_MACHINE_MS });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1100, height: 800 } });
  page.setDefaultTimeout(SLOW_MACHINE_MS);
  const [url] = /http:\S+/.exec(host.log);
  const troubles = [];
  page.on("console", (message) => troubles.push(message.text())).on("dialog", () => troubles.push("a dialog"));
  page.on("request", (request) => request.url() === url || troubles.push(request.url()));
  await page.goto(url);
  return { host, page, troubles };
}

test("the page puts the most urgent first, says why, fits a phone and paper, and shows when the host hangs", async () => {
  const { host, page, troubles } = await openFleet();
  const shoot = (name) =>
    page.screenshot({ path: join(ROOT, "out/screenshots", `status-${name}.png`), fullPage: true });
  const styleOf = (selector, property) => page.$eval(selector, (node, name) => getComputedStyle(node)[name], property);

  expect(await page.locator("article h2").allTextContents()).toEqual([LONG, "genset 2", "genset 9", HOSTILE]);
  const urgent = page.locator("article").first();
  expect(await urgent.textContent()).toContain(
    host.events.find(({ event, unit }) => event === "alarm" && unit === LONG).summary,
  );
  expect(await urgent.locator("figcaption").allTextContents()).toEqual(["Remaining life 5 h", "vibration 5.67 mm/s"]);
  expect(await page.locator("tr", { hasText: "genset 1" }).textContent()).toContain("over 60 h");
  expect(await page.textContent("article.degraded")).toContain("far outside the range seen in training: oil");
  expect(await page.textContent("ol li")).toContain("ack");
  expect(await styleOf("article.silent", "borderLeftColor")).not.toBe(
    await styleOf("article.alarm", "borderLeftColor"),
  );
  expect(await page.locator("img, form, button, a").count()).toBe(0);
  await shoot("desk");

  const light = await styleOf("body", "backgroundColor");
  for (const [name, width, media] of [
    ["print", 680, { media: "print" }],
    ["phone", 360, { media: "screen", colorScheme: "dark" }],
  ]) {
    await page.emulateMedia(media);
    await page.setViewportSize({ width, height: 800 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    await shoot(name);
  }
  expect(await styleOf("body", "backgroundColor")).not.toBe(light);
  expect(troubles).toEqual([]);

  host.child.kill("SIGSTOP");
  await page.waitForSelector("body.stale");
  expect(await page.innerText("body")).toMatch(/^No answer from the gateway for \d+ s/);
  await shoot("hung");
  host.child.kill("SIGCONT");
  await host.ask({ command: "end", unit: LONG, ending: "repaired" });
  await page.waitForSelector('body:not(.stale) h1:text("1 of 6 engines in alarm.")');
});
