/** From a history to a pool: learn each signal, set aside what does not look healthy, learn again, and write. */
import { SINCE_START } from "../../../firmware-bridge/frames/since-start.ts";
import type { Pool } from "../../logic/syntax/syntax.ts";
import type { NormalCheck } from "../goal/normal-check.ts";
import { withoutUnused } from "../pool/names.ts";
import { call } from "../pool/writing.ts";
import { type Behaviour, behavioursOf } from "./behaviour/behaviour.ts";
import { Design } from "./behaviour/design.ts";
import { SetAsideFrames, type Suspect } from "./behaviour/set-aside.ts";
import { writeConditions } from "./conditions.ts";
import { Drafts } from "./history/drafts.ts";
import { groupingsOf, statesOf } from "./history/groupings.ts";
import type { History } from "./history/history.ts";
import { rolesOf } from "./history/sensors.ts";
import { writeRule } from "./rules.ts";
import { findStops, type Stops } from "./stops.ts";

/** A gross fault bends the first fit, and hides a lesser one until it is set aside. */
const ROUNDS = 3;

export interface Model extends Omit<NormalCheck, "later"> {
  readonly pool: Pool;
  readonly warnings?: readonly string[];
}

/** `doubted` are stretches that are already known not to be healthy. */
export function learnModel(history: History, doubted: readonly Suspect[] = []): Model {
  const { sensors, unjudged } = rolesOf(history);
  const judged = sensors.filter(({ isJudged }) => isJudged);
  const drafts = new Drafts(history.fleet.signals);
  const setAside = new SetAsideFrames(history);
  if (judged.length === 0) {
    return { pool: { signals: [], channels: [], bands: [], rules: [] }, unjudged, smallestFaults: [], setAside: [] };
  }
  const groupings = groupingsOf(history, drafts);
  const states = history.isNet ? [] : groupings.flatMap((grouping) => statesOf(grouping, drafts));
  const stops = findStops(history, sensors);
  setAside.add(doubted);
  for (let round = 1; ; round++) {
    const excluded = stops ? stops.mask.map((stopped, at) => stopped | setAside.mask[at]) : setAside.mask;
    const design = new Design(history, [...sensors, ...states], groupings, excluded.includes(1) ? excluded : undefined);
    const found = behavioursOf(design, judged);
    const behaviours = found.flatMap((one) => ("reason" in one ? [] : one));
    if (round < ROUNDS && setAside.add(behaviours.flatMap(({ suspects }) => suspects))) continue;
    return {
      pool: writePool(drafts, design, behaviours, stops),
      warnings: stops ? [stops.warning] : [],
      unjudged: [...unjudged, ...found.flatMap((one) => ("reason" in one ? one : []))],
      smallestFaults: behaviours.map(({ equation, offset, limits: { drift, shift } }) => ({
        signal: equation.target.signal.name,
        // An offset that follows the error takes in most of a shift before it shows as a drift.
        ...(offset?.name === "smooth" ? { up: shift, down: shift } : { up: drift.high, down: -drift.low }),
        frames: history.slowFrames,
      })),
      setAside: setAside.list(),
    };
  }
}

function writePool(drafts: Drafts, design: Design, behaviours: readonly Behaviour[], stops?: Stops): Pool {
  const { fleet } = design.history;
  const operating = stops && drafts.channel("operating", stops.operating);
  const age = drafts.channel("age", call("age"));
  // A caller of the library that does not count the frames since a start sends none.
  const running = drafts.channel("running_frames", call("otherwise", SINCE_START, age));
  const { unfamiliar, cautions } = writeConditions(drafts, design, behaviours, { running, operating });
  const written = behaviours.map((behaviour) =>
    writeRule(drafts, design, { age, running, unfamiliar, operating }, behaviour),
  );
  return withoutUnused({
    signals: [...fleet.signals, { name: SINCE_START }],
    channels: drafts.channels,
    bands: [],
    rules: written.map(({ rule }) => rule),
    expectations: written.flatMap(({ expectation }) => expectation ?? []),
    cautions,
  });
}
