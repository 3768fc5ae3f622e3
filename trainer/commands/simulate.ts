/** `forewarn simulate`: a fleet, made up or read, goes to a file or is played onto a port. */
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { InputError } from "../../core/input-error.ts";
import { columnFinder } from "../../core/names.ts";
import { seeded } from "../../core/random.ts";
import { parseDuration } from "../../core/units.ts";
import { writeWhole } from "../../core/whole-file.ts";
import { quoted } from "../../core/wording.ts";
import { type AnySource, describeLink, linksOf, protocolOf } from "../../firmware-bridge/feed/protocols.ts";
import { madeUpDbc, madeUpRegisterMap } from "../../firmware-bridge/playback/layouts.ts";
import { type Playback, playedBytes, playOnPort } from "../../firmware-bridge/playback/play.ts";
import type { PlayedRow } from "../../firmware-bridge/playback/script.ts";
import { sourceFromArguments } from "../../host/commands/source-options.ts";
import { noSuchColumn } from "../../table/roles.ts";
import type { Fleet, Life } from "../data/fleet.ts";
import { csvChunks } from "../simulation/csv.ts";
import { driftSensor } from "../simulation/faults.ts";
import { checkOutputs } from "./files.ts";
import { LINK_SETTINGS, type SimulateArguments } from "./flags/simulate.ts";

async function obtainFleet(argv: SimulateArguments): Promise<Fleet> {
  const { data = [], units, lifeFrames, healthy, survivors, seizures, missing, signals, seed } = argv;
  const plan = Object.entries({ units, lifeFrames, healthy, survivors, seizures, missing, signals }).filter(
    ([, value]) => value !== undefined,
  );
  if (data.length === 0)
    return (await import("../simulation/fleet.ts")).makeFleet({ ...Object.fromEntries(plan), seed });
  if (plan.length > 0) throw new InputError(`${plan[0][0]} describes a made-up fleet, and does not apply to a file`);
  const { readFleet } = await import("../data/lives/read.ts");
  return (await readFleet(data, { ...argv, keepConstant: true })).fleet;
}

function chosenLives({ lives }: Fleet, units: readonly string[] | undefined): readonly Life[] {
  const stranger = units?.find((name) => !lives.some(({ unit }) => unit === name));
  if (stranger !== undefined) throw new InputError(`there is no unit "${stranger}"; the first is "${lives[0].unit}"`);
  return units ? lives.filter(({ unit }) => units.includes(unit)) : lives;
}

/** "WHAT@FRAME", where the frame is the first unless given. */
function splitOnset(text: string): [what: string, frame: number] {
  const [, what, frame = "1"] = /^(.*?)(?:@([1-9]\d*))?$/s.exec(text) as RegExpExecArray;
  return [what, Number(frame)];
}

function slotOf({ signals }: Fleet, name: string, flag: string): number {
  const names = signals.map((signal) => signal.name);
  const slot = columnFinder(names)(name);
  if (slot < 0) throw noSuchColumn(name, flag, names);
  return slot;
}

/** Blanks a signal from a frame on, for each "SIGNAL@FRAME". */
function killSensors(fleet: Fleet, deaths: readonly string[]): void {
  const width = fleet.signals.length;
  for (const [name, frame] of deaths.map(splitOnset)) {
    const slot = slotOf(fleet, name, "--dead");
    for (const { frames } of fleet.lives) {
      for (let at = (frame - 1) * width + slot; at < frames.length; at += width) frames[at] = Number.NaN;
    }
  }
}

function driftSensors(fleet: Fleet, drifts: readonly string[]): void {
  for (const [drift, frame] of drifts.map(splitOnset)) {
    const [, name, amount] = /^(.+)=(.+)$/s.exec(drift) ?? [];
    if (!Number.isFinite(Number(amount))) {
      throw new InputError(`--drift takes SIGNAL=AMOUNT@FRAME, such as oil_pressure=-40@100, not ${quoted(drift)}`);
    }
    const slot = slotOf(fleet, name, "--drift");
    if (fleet.signals[slot].categories) throw new InputError(`${quoted(name)} is a category, and cannot drift`);
    driftSensor(fleet, slot, Number(amount), frame);
  }
}

function* rowsOf({ signals, lives }: Fleet): Generator<PlayedRow> {
  for (const { unit, frames, frameCount, ending } of lives) {
    for (let frame = 1; frame <= frameCount; frame++) {
      const values = frames.subarray((frame - 1) * signals.length, frame * signals.length);
      const end = frame === frameCount ? ending : "open";
      yield { engine: unit, values, failed: end === "failed", repaired: end === "repaired" };
    }
  }
}

/** The DBC or register map to use, which is written first if it is to be made up. */
function layoutFor(fleet: Fleet, link: AnySource, describe: string | undefined): Pick<Playback, "dbc" | "registers"> {
  const { protocol, dbc, registers } = link;
  if (describe === undefined) return { dbc, registers };
  if (!["slcan", "candump", "modbus"].includes(protocol as string) || dbc || registers) {
    throw new InputError("--describe is for slcan, candump or modbus, in place of --dbc or --registers");
  }
  writeWhole(describe, protocol === "modbus" ? madeUpRegisterMap(fleet.signals) : madeUpDbc(fleet.signals));
  return protocol === "modbus" ? { registers: describe } : { dbc: describe };
}

function playbackOf(fleet: Fleet, link: AnySource, argv: SimulateArguments): Playback {
  const { nmea2000, json, checksum, interval, fault, faultRate, seed } = argv;
  if (!(faultRate >= 0 && faultRate <= 1)) throw new InputError("--fault-rate is a share, from 0 to 1");
  const protocol = protocolOf({ ...link, checksum, input: linksOf(link).length > 0 ? undefined : "-" });
  return {
    ...{ ...link, protocol, nmea2000, json, checksum },
    ...layoutFor(fleet, { ...link, protocol }, argv.describe),
    signals: fleet.signals,
    rows: rowsOf(fleet),
    intervalMs: interval === undefined ? fleet.periodMs : parseDuration(interval, "--interval"),
    mischief: fault && { faults: fault, rate: faultRate, random: seeded(seed) },
  };
}

export async function runSimulate(argv: SimulateArguments): Promise<void> {
  const { out } = argv;
  const link = sourceFromArguments(argv, LINK_SETTINGS);
  const port = linksOf(link).length > 0 ? describeLink(link) : undefined;
  if (port !== undefined && out !== undefined) throw new InputError(`give --${linksOf(link)[0]} or --out, not both`);
  checkOutputs([out, argv.describe], [...(argv.data ?? []), argv.failures, argv.repairs, link.dbc, link.registers]);
  const whole = await obtainFleet(argv);
  const fleet = { ...whole, lives: chosenLives(whole, argv.only) };
  driftSensors(fleet, argv.drift ?? []);
  killSensors(fleet, argv.dead ?? []);
  const playback = playbackOf(fleet, link, argv);
  const announce = () => console.error(`forewarn: playing ${playback.protocol} on ${port}`);
  if (port !== undefined) return playOnPort(port, playback, announce);
  const isTable = playback.protocol === "lines" && !playback.json && !playback.checksum && !playback.mischief;
  const pieces = isTable ? csvChunks(fleet) : playedBytes(playback);
  if (out === undefined) await pipeline(Readable.from(pieces), process.stdout, { end: false });
  else writeWhole(out, pieces);
}
