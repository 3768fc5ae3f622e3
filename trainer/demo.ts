/** `npm start`: the whole job on a made-up fleet, through the two programs as a user would run them. */
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { counted } from "../core/wording.ts";
import type { EndingEvent, Event } from "../host/runtime/events.ts";

const LEAD = 30;
const UNSEEN_ENGINES = 8;
const FAULT_FRAME = 100;
const PROGRAMS = { forewarn: "#dist/trainer/main.js", "forewarn-host": "#dist/host/main.js" };

/** Shows a command and runs it. Its output is returned if it is piped, and shown if not. */
function run(title: string, program: keyof typeof PROGRAMS, words: string, output: "inherit" | "pipe" = "inherit") {
  console.log(`\n== ${title}\n$ ${program} ${words}\n`);
  const script = createRequire(import.meta.url).resolve(PROGRAMS[program]);
  return execFileSync(process.execPath, [script, ...words.split(" ")], {
    encoding: "utf8",
    stdio: ["ignore", output, "inherit"],
  });
}

function watch(title: string, file: string): Event[] {
  const lines = run(title, "forewarn-host", `run --monitor out/engine.fwm --input ${file}`, "pipe");
  return lines
    .trim()
    .split("\n")
    .map((line): Event => JSON.parse(line));
}

function tellStory(unit: number, all: readonly Event[]): void {
  const events = all.filter((event) => event.unit === String(unit));
  const alarm = events.find((event) => event.event === "alarm");
  const failure = events.find((event): event is EndingEvent => event.event === "failure");
  const told = alarm ? `alarm "${alarm.rule}" at frame ${alarm.frame}\n  ${alarm.summary}` : "no alarm";
  console.log(`Engine ${unit}: ${told}`);
  if (failure) {
    const lead = counted(alarm ? failure.frame - alarm.frame : 0, "frame");
    console.log(`  It failed at frame ${failure.frame}: a lead of ${lead}, where ${LEAD} was wanted.`);
  } else console.log("  It is still running.");
}

mkdirSync("out", { recursive: true });
run(
  "Make up a fleet: wear, noise, two load regimes and an event code",
  "forewarn",
  "simulate --units 100 --survivors 0.2 --out out/fleet.csv",
);
run("Learn from it", "forewarn", `train out/fleet.csv --lead ${LEAD} --out out/engine.fwm --report out/report.html`);
run(
  "Make up engines that the monitor has never seen",
  "forewarn",
  `simulate --units ${UNSEEN_ENGINES} --survivors 0.25 --seed 2 --out out/unseen.csv`,
);
const events = watch("Stream them through the gateway's decoder and WASM monitor", "out/unseen.csv");
for (let engine = 1; engine <= UNSEEN_ENGINES; engine++) tellStory(engine, events);
run(
  `Make up a fault that no engine had in training: the battery charger fades from frame ${FAULT_FRAME}`,
  "forewarn",
  `simulate --units 1 --healthy --seed 3 --drift battery_voltage=-1.5@${FAULT_FRAME} --out out/charger.csv`,
);
tellStory(1, watch("The same monitor knows what is normal", "out/charger.csv"));
console.log("\nOpen out/report.html for the charts and the rules in plain English.");
