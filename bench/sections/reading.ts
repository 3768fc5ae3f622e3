/** Reading histories: against a CSV library that only parses, as the input grows, and in the forms that users bring. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { parquetWriteBuffer } from "hyparquet-writer";
import Papa from "papaparse";
import { seeded, shuffled } from "../../core/random.ts";
import { readFleet } from "../../trainer/data/lives/read.ts";
import type { DataOptions } from "../../trainer/data/read/options.ts";
import { fleetToCsv } from "../../trainer/simulation/csv.ts";
import { makeFleet } from "../../trainer/simulation/fleet.ts";
import { race, report } from "../support/measure.ts";

/** About the size of NASA's FD001. */
const PLAN = { units: 110, signals: 24 };
const GROWTH = 10;

type Save = (name: string, content: string | Buffer) => string;

export async function run(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "forewarn-"));
  const save: Save = (name, content) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  try {
    const text = fleetToCsv(makeFleet(PLAN));
    await compareSizes(text, save);
    await compareForms(text, save);
    await compareWidths(save);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function compareSizes(text: string, save: Save): Promise<void> {
  const small = save("small.csv", text);
  const copies = (count: number) => {
    const [header, ...rows] = text.trimEnd().split("\n");
    const bodies = Array.from({ length: count }, (_, copy) => `${copy}-${rows.join(`\n${copy}-`)}`);
    return save(`copies-${count}.csv`, [header, ...bodies].join("\n"));
  };
  const [large, larger] = [copies(GROWTH), copies(GROWTH * 5)];
  const parse = () => Papa.parse(readFileSync(small, "utf8"), { dynamicTyping: true });
  const times = await race({ small: () => readFleet([small]), large: () => readFleet([large]), parse }, 5);
  report("a clean CSV to a fleet", (statSync(large).size * 1e3) / times.large, "MB/s");
  report("against Papa Parse merely making numbers of it", times.parse / times.small, "times as fast", { atLeast: 1 });
  report(`${GROWTH} times the rows`, times.large / times.small, "times as long", { atMost: 12 });
  const [first, cold, warm] = [small, large, larger].map(inNewProcess);
  report("the small file, first read in a new process", first.ms, "ms", { atMost: 100 });
  const bytesEach = (warm.peakBytes - cold.peakBytes) / (warm.readings - cold.readings);
  report("peak memory for each further reading", bytesEach, "bytes", { atMost: 12 });
}

async function compareWidths(save: Save): Promise<void> {
  const random = seeded(1);
  const readingOf = (width: number) => {
    const row = (cell: (column: number) => string) => Array.from({ length: width }, (_, column) => cell(column)).join();
    const body = Array.from({ length: 300 }, () => row(() => (random() * 100).toFixed(2)));
    const path = save(`wide-${width}.csv`, [row((column) => `s${column}`), ...body].join("\n"));
    return () => readFleet([path]);
  };
  const { narrow, wide } = await race({ narrow: readingOf(500), wide: readingOf(2000) }, 5);
  report("2,000 columns against 500", wide / narrow, "times as long", { atMost: 5 });
}

function inNewProcess(path: string): { ms: number; peakBytes: number; readings: number } {
  const script = `
    const { readFleet } = await import(${JSON.stringify(new URL("../../trainer/data/lives/read.js", import.meta.url))});
    const began = performance.now();
    const { notes } = await readFleet([process.argv[1]]);
    const [ms, peakBytes] = [performance.now() - began, process.resourceUsage().maxRSS * 1024];
    console.log(JSON.stringify({ ms, peakBytes, readings: notes.frames * notes.signals.length }));`;
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", script, path], { encoding: "utf8" }));
}

async function compareForms(text: string, save: Save): Promise<void> {
  const [header, ...rows] = text.trimEnd().split("\n");
  const names = header.split(",");
  const minute = (cycle: string) => new Date(Number(cycle) * 60_000).toISOString();
  const dated = text.replace(/^(\d+),(\d+)/gm, (_, unit, cycle) => `${unit},${minute(cycle)}`);
  const long = rows.flatMap((row) => {
    const [unit, cycle, ...values] = row.split(",");
    return values.map((value, column) => `${unit},${cycle},${names[column + 2]},${value}`);
  });
  const cells = rows.map((row) => row.split(","));
  const columnData = names.map((name, column) => {
    const texts = cells.map((row) => row[column]);
    return { name, data: texts.some((text) => Number.isNaN(Number(text))) ? texts : texts.map(Number) };
  });
  const forms: Record<string, [content: string | Buffer, options?: DataOptions]> = {
    clean: [text],
    gzipped: [gzipSync(text)],
    "semicolons and decimal commas": [text.replaceAll(",", ";").replaceAll(".", ",")],
    "UTF-16": [Buffer.from(`\uFEFF${text}`, "utf16le")],
    "every cell quoted": [text.replace(/[^,\n]+/g, '"$&"')],
    "shuffled rows": [[header, ...shuffled(rows, seeded(1))].join("\n")],
    timestamps: [dated],
    "timestamps, with --period": [dated, { period: "5min" }],
    "a named time zone": [dated.replaceAll("Z,", ","), { timeZone: "Asia/Tokyo" }],
    Parquet: [Buffer.from(parquetWriteBuffer({ columnData }))],
    "long format": [["unit,cycle,tag,value", ...long].join("\n")],
  };
  const jobs = Object.entries(forms).map(([name, [content, options]], index) => {
    const path = save(`form-${index}`, content);
    return [name, () => readFleet([path], options)] as const;
  });
  const byUnit = new Map<string, string[]>();
  for (const row of rows) {
    const unit = row.slice(0, row.indexOf(","));
    byUnit
      .set(unit, byUnit.get(unit) ?? [header])
      .get(unit)
      ?.push(row);
  }
  const files = [...byUnit].map(([unit, lines]) => save(`unit-${unit}.csv`, lines.join("\n")));
  const { clean, ...others } = await race<string>(
    { ...Object.fromEntries(jobs), "a file for each unit": () => readFleet(files) },
    5,
  );
  for (const [name, time] of Object.entries(others)) report(name, time / clean, "times as long as the clean file");
  const growth = forms["long format"][0].length / text.length;
  report("long format, byte for byte", others["long format"] / clean / growth, "times as long as the clean file");
}
