/** From a history to a pool: learn each signal, set aside what does not look healthy, learn again, and write. */
import { SINCE_START } from "../../../firmware-bridge/frames/since-start.ts";
import type { Pool, Rule } from "../../logic/syntax/syntax.ts";
import type { NormalCheck, SmallestFault, Unjudged } from "../goal/normal-check.ts";
import { EMPTY_POOL } from "../pool/merge.ts";
import { withoutUnused } from "../pool/names.ts";
import { call } from "../pool/writing.ts";
import { type Behaviour, behavioursOf } from "./behaviour/behaviour.ts";
import { Design } from "./behaviour/design.ts";
import { SetAsideFrames, type Suspect } from "./behaviour/set-aside.ts";
import { judgeCategories } from "./categories.ts";
import { writeConditions } from "./conditions.ts";
import { Drafts } from "./history/drafts.ts";
import { groupingsOf, statesOf } from "./history/groupings.ts";
import type { History } from "./history/history.ts";
import { rolesOf } from "./history/sensors.ts";
import { type Judgement, writeRule } from "./rules.ts";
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
  const judged = sensors.filter((sensor) => sensor.isJudged);
  const drafts = new Drafts(history.fleet.signals);
  const setAside = new SetAsideFrames(history);
  if (judged.length === 0 && history.isNet) return { pool: EMPTY_POOL, unjudged, smallestFaults: [], setAside: [] };
  const groupings = groupingsOf(history);
  const states = history.isNet ? [] : groupings.flatMap((grouping) => statesOf(grouping, drafts));
  const stops = findStops(history, sensors);
  setAside.add(doubted);
  for (let round = 1; ; round++) {
    const excluded = stops ? stops.mask.map((stopped, at) => stopped | setAside.mask[at]) : setAside.mask;
    const design = new Design(history, [...sensors, ...states], groupings, excluded.includes(1) ? excluded : undefined);
    const found = behavioursOf(design, judged);
    const behaviours = found.filter(isJudged);
    if (round < ROUNDS && setAside.add(behaviours.flatMap(({ suspects }) => suspects))) continue;
    const categories = judgeCategories(history, setAside.mask, behaviours);
    return {
      pool: writePool(drafts, design, behaviours, categories.filter(isJudged), stops),
      warnings: stops ? [stops.warning] : [],
      unjudged: [...unjudged, ...[...found, ...categories].filter((one) => "reason" in one)],
      smallestFaults: behaviours.map((behaviour) => smallestFaultOf(history, behaviour)),
      setAside: setAside.list(),
    };
  }
}

function isJudged<Found extends object>(found: Found | Unjudged): found is Found {
  return !("reason" in found);
}

function smallestFaultOf({ slowFrames }: History, { equation, offset, limits }: Behaviour): SmallestFault {
  const { drift, shift } = limits;
  // An offset that follows the error takes in most of a shift before it shows as a drift.
  const [up, down] = offset?.name === "smooth" ? [shift, shift] : [drift.high, -drift.low];
  return { signal: equation.target.signal.name, up, down, frames: slowFrames };
}

function writePool(
  drafts: Drafts,
  design: Design,
  behaviours: readonly Behaviour[],
  categories: readonly Judgement[],
  stops?: Stops,
): Pool {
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
    rules: [...written, ...categories].map(({ signal, formula }): Rule => {
      const name = drafts.ruleName(`${signal}_abnormal`);
      return { kind: "alarm", name, learned: true, part: "normal", judges: signal, formula };
    }),
    expectations: written.flatMap(({ expectation }) => expectation ?? []),
    cautions,
  });
}
