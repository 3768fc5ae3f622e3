/** Proposes one rule for gradual wear: an alarm on the remaining life, which is read from a model of health. */
import { counted } from "../../../core/wording.ts";
import type { Channel, Formula, Pool } from "../../logic/syntax/syntax.ts";
import type { HeldOut } from "../calibration/conformal.ts";
import { estimateFrom } from "../calibration/estimate.ts";
import { featuresOf } from "../features/features.ts";
import { channelMaker, withoutUnused } from "../pool/names.ts";
import { call } from "../pool/writing.ts";
import { evaluate } from "../sample/replay.ts";
import { isBrief, type Run } from "../sample/runs.ts";
import type { Sample } from "../sample/sample.ts";
import type { Candidate, Proposer, Room } from "../selection/proposer.ts";
import { settingsOf } from "../settings/settings.ts";
import { channelsOf, FULL_HEALTH } from "./channels.ts";
import { heldOutShifts } from "./fitting.ts";
import { fitModel } from "./model.ts";
import type { Scorecard } from "./scorecard.ts";

/** The model is fitted when it is first asked for, within the room that there is then. */
export function wearProposer(sample: Sample): Proposer {
  let proposals: Candidate[] | undefined;
  return ({ room }) => {
    proposals ??= room.formulas > 0 ? propose(sample, room) : [];
    return proposals;
  };
}

function propose(sample: Sample, room: Room): Candidate[] {
  const { fleet, goal } = sample;
  const taken = new Set(fleet.signals.map(({ name }) => name));
  const features = featuresOf(sample.withoutVariants(), taken);
  const model = fitModel(sample, features, room);
  const beneath = [...features.channels, ...channelsOf(model, taken)];
  const health = beneath[beneath.length - 1].name;
  const [healths] = sample.trace(beneath, [health]);
  // A stopwatch can only be wrong about the variants of a life, and that must move neither its estimate nor its level.
  const isStopwatch = model.card.indices.every((index) => model.ages.has(index));
  const counts = ({ life, variant }: Run) => !model.sudden.has(life) && !(isStopwatch && variant);
  const ofWear = sample.column(({ run }, row) => (counts(run) ? healths[row] : Number.NaN));
  const estimate = estimateFrom(health, ofWear, sample);
  if (!estimate) return [];
  const named = channelMaker(taken);
  const [rul, age] = [named("rul", estimate), named("age", call("age"))];
  const pool = withoutUnused({
    signals: fleet.signals,
    channels: [...beneath, rul, age],
    bands: [],
    ...alarmOn(rul.name, age.name, sample.frames(settingsOf(goal, "wear").quickSpan)),
  });
  return [
    {
      pool: { ...pool, signals: fleet.signals },
      variants: sample.runs.filter((run) => run.variant === "late start" && !isBrief(run, goal) && !isStopwatch),
      warnings: warningsOf(sample),
      heldOut: heldOutOf(model.card, rul, health, healths),
    },
  ];
}

/** The level is left at 0, for the loop to set. No alarm rests on fewer frames than the quickest smoothing takes. */
function alarmOn(rul: string, age: string, settling: number): Pick<Pool, "rules" | "cautions" | "estimate"> {
  const whenAge = (comparison: ">" | "<="): Formula => ({
    kind: "and",
    left: { kind: "compare", name: rul, comparison: "<=", value: 0 },
    right: { kind: "compare", name: age, comparison, value: settling },
  });
  const reason = `it looks worn, but the alarm is held back for the first ${counted(settling, "frame")}`;
  return {
    estimate: { channel: rul },
    rules: [{ kind: "alarm", name: "wear", part: "wear", learned: true, formula: whenAge(">") }],
    cautions: [{ name: "wear_held_back", reason, formula: whenAge("<=") }],
  };
}

/** Where a pool's estimate is not this one, a pattern has given a lower one, and that stands. */
function heldOutOf(card: Scorecard, rul: Channel, health: string, healths: Float32Array): HeldOut {
  return (estimates) => {
    const { groups, goal } = card.sample;
    const { folds } = settingsOf(goal, "calibration");
    const shifts = heldOutShifts(
      card,
      groups.map((life) => life % folds),
    );
    const shifted = healths.map((value, row) => value + FULL_HEALTH * shifts[row]);
    const [fitted, heldOut] = [healths, shifted].map((values) => evaluate(rul.value, health, values));
    return estimates.map((estimate, row) => (estimate === fitted[row] ? heldOut[row] : estimate));
  };
}

function warningsOf({ scarce, failures }: Sample): string[] {
  const warning =
    `With only ${counted(failures, "failure")} to learn from, the pool was kept plain. It knows no other way of ` +
    "failing than theirs, and its interval for the remaining life is a rough guess.";
  return scarce ? [warning] : [];
}
