/** Real logs and DBC files, against what cantools makes of them. */
import { readdirSync, readFileSync } from "node:fs";
import Papa from "papaparse";
import { expect } from "vitest";
import { readDbc } from "../../firmware-bridge/can/dbc.ts";
import { tabulateReadings } from "../../firmware-bridge/feed/tabulate.ts";
import { scratchFile } from "../support/feeds.ts";
import { sharedPath, sharedTest } from "../support/shared.ts";

const can = (path) => sharedPath(`data/can/${path}`);
const table = (text) => Papa.parse(text, { header: true, skipEmptyLines: true }).data;
const expected = (name) => table(readFileSync(can(`expected/${name}`), "utf8"));

async function decode(input, dbc, protocol = "candump") {
  let text = "";
  const write = (line) => {
    text += line;
  };
  const { dropped } = await tabulateReadings(
    { input, protocol, dbc: dbc && can(`dbc/${dbc}`) },
    { faults: false },
    { write },
  );
  return Object.assign(table(text), { dropped });
}

/** In a form that compares quickly, and whatever the order of a line's signals. */
const digest = (rows) =>
  rows
    .map(
      ({ line, signal, value, quality }) =>
        `${line} ${signal} ${quality === "ok" ? Number(value).toPrecision(14) : quality}`,
    )
    .sort()
    .join("\n");

for (const [log, dbc, answers] of [
  ["css-j1939-idle.log", "engine-j1939.dbc", "css-j1939-idle.engine.csv"],
  ["css-j1939-idle.log", "CSS-Electronics-SAE-J1939-DEMO.dbc", "css-j1939-idle.demo.csv"],
  ["css-j1939-stopped-tp.log", "engine-j1939.dbc", "css-j1939-stopped-tp.engine.csv"],
  ["canboat-j1939-engine-start.txt", "engine-j1939.dbc", "canboat-j1939-engine-start.engine.csv"],
  ["canboat-j1939-engine-start.txt", undefined, "canboat-j1939-engine-start.engine.csv"],
]) {
  sharedTest(`${log} with ${dbc ?? "no DBC"} gives every row of ${answers}`, async () => {
    const rows = (await decode(can(`logs/${log}`), dbc)).filter(({ signal }) => signal !== "EngineHours");
    expect(digest(rows)).toBe(digest(expected(answers)));
  });
}

sharedTest("the idle log reads the same as SLCAN and as ASC", async () => {
  const answers = expected("css-j1939-idle.engine.csv").filter(({ line }) => line <= 6000);
  const slcan = await decode(can("logs/derived-css-j1939-idle.slcan"), "engine-j1939.dbc", "slcan");
  const asc = await decode(can("logs/derived-css-j1939-idle.asc"), "engine-j1939.dbc");
  expect(digest(slcan.filter(({ line }) => line <= 6000))).toBe(digest(answers));
  expect(digest(asc.map((row) => ({ ...row, line: row.line - 3 })))).toBe(digest(answers));
});

sharedTest("every vector of cantools matches", async () => {
  const vectors = expected("cantools-dbc-vectors.csv");
  const frameOf = ({ id, extended, data }) => `(0.0) can0 ${id.padStart(extended === "1" ? 8 : 3, "0")}##0${data}`;
  for (const dbc of new Set(vectors.map((vector) => vector.dbc))) {
    const own = vectors.filter((vector) => vector.dbc === dbc);
    const frames = [...new Set(own.map(frameOf))];
    const answers = own.map((vector) => ({ ...vector, line: frames.indexOf(frameOf(vector)) + 1, quality: "ok" }));
    expect(digest(await decode(scratchFile("vectors.log", frames.join("\n")), dbc)), dbc).toBe(digest(answers));
  }
});

sharedTest("every DBC that has messages loads with all its signals", () => {
  for (const file of readdirSync(can("dbc")).filter((name) => !name.includes("cp1252"))) {
    const text = readFileSync(can(`dbc/${file}`), "latin1").replace(/^BO_ \d+ VECTOR__INDEPENDENT.*(\s+SG_ .*)*/m, "");
    const signals = readDbc(can(`dbc/${file}`)).flatMap((message) => message.signals);
    expect(signals.length, file).toBe(text.match(/^\s*SG_ \S/gm)?.length ?? 0);
  }
});

sharedTest("real NMEA 2000 logs are read with no line garbled", async () => {
  const yanmar = await decode(can("logs/canboat-yanmar-127489.txt"));
  expect(yanmar.find(({ signal }) => signal === "BatteryVoltage").value).toBe("8.55");
  for (const name of ["dirona", "susteranna"]) {
    expect((await decode(can(`logs/canboat-${name}-engine-pgns.raw`))).dropped).toEqual({});
  }
  for (const name of ["candumpSample1", "candumpSample2"]) {
    const { dropped } = await decode(can(`logs/canboat-${name}.txt`), "canboat.dbc");
    expect(dropped.garbled).toBeUndefined();
  }
});
