import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import yargs from "yargs";
import { runOptions } from "../../host/commands/options.ts";
import { plainRunArguments } from "../../host/commands/run.ts";
import { loadConfig } from "../../host/config/config.ts";
import { scratchFolder } from "../support/programs.ts";

function load(text, flags = {}, folder = scratchFolder()) {
  writeFileSync(join(folder, "gateway.json"), text);
  return loadConfig({ config: join(folder, "gateway.json"), link: {}, ...flags });
}

test("a config may have comments, trailing commas and a BOM, and its paths start from its folder", async () => {
  const folder = scratchFolder();
  const text = `\ufeff{\r\n// pump room\r\n"monitor": "a.fwm", "http": { "port": 9100 },
    "sources": [{ "serial": "/dev/ttyS0", "period": "2s", "signals": { "oil": { "stale": "1min" } }, },], }`;
  expect(await load(text, {}, folder)).toMatchObject({
    http: { host: "127.0.0.1", port: 9100 },
    sources: [{ monitor: join(folder, "a.fwm"), link: { periodMs: 2000, signals: { oil: { staleMs: 60_000 } } } }],
  });
});

test("flags win, and a file to read replaces the port", async () => {
  const text = '{ "monitor": "a.fwm", "sources": [{ "serial": "/dev/ttyS0", "engine": "pump" }] }';
  const [source] = (await load(text, { monitor: "b.fwm", link: { input: "log" } })).sources;
  expect(source).toMatchObject({ monitor: "b.fwm", link: { input: "log", engine: "pump" } });
  expect(source.link.serial).toBeUndefined();
});

test.each([
  ['{\n  "monitr": "a"\n}', ':2:3: monitr: is not a known key. Did you mean "monitor"?'],
  ['{ "sources": [{ "serial": "p",\n"baud": "fast" }] }', ":2:1: sources[0].baud: must be a whole number"],
  ['{ "sources": [{ "serial": "p", "period": "soon" }] }', "sources[0].period: it must be a length of time"],
  ['{ "sources": [{ "serial": "p", "protocol": "lines", "dbc": "d" }] }', "sources[0]: dbc is for slcan and candump"],
  ['{ "sources": [{ "serial": "p" }, { "serial": "q" }] }', 'sources[0]: needs a "name"'],
  ['{ "sources": [{ "name": "a", "serial": "p" }, { "name": "a", "serial": "q" }] }', "sources[1]: has the name of"],
  ['{ "alarms": { "rules": { "hot": { "onDelay": -1 } } } }', "alarms.rules.hot.onDelay: must be a whole number"],
  ['{ "http": {} }', "http.port: is missing"],
  ['{ "state": "a",\n"state": "b" }', ":2:1: state: is given twice"],
  ['{ "state": "a"\n"monitor": "b" }', ":2:1: this is not JSON: comma expected"],
  ["", "this is not JSON"],
  ["[]", "the config: must be an object"],
  ["[".repeat(100_000), "nested too deeply"],
  ['{ "monitor": "a", "sources": [{ "input": "-" }], "mqtt": { "url": "mqtt://b" } }', '"mqtt" needs a state folder'],
  ['{ "mqtt": { "url": "mqtt://b", "caFile": "ca" } }', "needs a URL of mqtts://"],
])("mistake %# is named by its key and place", async (text, message) => {
  await expect(load(text)).rejects.toThrow(message);
});

test.each([
  '{ "url": "mqtt://me:314159@broker" }',
  '{ "url": "mqtt://broker", "username": "me", "password": 314159 }',
  '{ "url": "mqtt://broker", "username": "me", "pasword": "314159" }',
  '"314159"',
])("the refusal of %s does not repeat the secret", async (mqtt) => {
  const { message } = await load(`{ "mqtt": ${mqtt} }`).catch((error) => error);
  expect(message).toMatch(/: mqtt/);
  expect(message).not.toContain("314159");
});

test("a plain run command line is read as yargs reads it", () => {
  const args = "run --monitor 7 --input - --baud=9600 --stop-bits 2 --protocol lines --map a=b --map c=d".split(" ");
  const plain = plainRunArguments(args);
  expect(Object.keys(plain)).toHaveLength(6);
  expect(yargs(args).options(runOptions).parseSync()).toMatchObject(plain);
});

test.each([
  "--help",
  "--baud fast",
  "--protocol can",
  "--monitor",
  "--monitor --input",
  "--checksum",
  "extra",
  "--dbc a --dbc b",
])("run %s is left to yargs", (args) => expect(plainRunArguments(["run", ...args.split(" ")])).toBeUndefined());
