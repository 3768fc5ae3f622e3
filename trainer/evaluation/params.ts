/** What a user asks of a monitor, with the defaults for what they leave unsaid. */
import { InputError } from "../../core/input-error.ts";
import type { PaperGoal } from "../learn/paper/goal.ts";
import type { Method } from "./fit.ts";

export interface TrainParams extends Partial<PaperGoal> {
  /** 0 where there is no failure to warn of. */
  readonly lead: number;
  readonly method?: Method;
}

export const DEFAULTS = { falseAlarms: 0.01, maxFormulas: 32, seed: 1, horizonInLeads: 2 } as const;

const MAX_LEAD = 1_000_000;
const MAX_FORMULAS = 1000;

export function goalOf({ method: _, ...params }: TrainParams): PaperGoal {
  const {
    lead,
    horizon = DEFAULTS.horizonInLeads * lead,
    falseAlarms = DEFAULTS.falseAlarms,
    maxFormulas = DEFAULTS.maxFormulas,
    seed = DEFAULTS.seed,
  } = params;
  requireWhole("--lead", lead, 0, MAX_LEAD);
  requireWhole("--max-formulas", maxFormulas, 1, MAX_FORMULAS);
  requireWhole("--seed", seed, 0, 2 ** 32 - 1);
  if (lead > 0 && !(horizon > lead)) throw new InputError(`--horizon must be longer than the lead (${lead} frames)`);
  if (!(falseAlarms >= 0 && falseAlarms <= 1)) {
    throw new InputError("--false-alarms takes a share from 0 to 1, such as 0.01 for 1%");
  }
  return { ...params, horizon, falseAlarms, maxFormulas, seed };
}

function requireWhole(option: string, value: number, least: number, most: number): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  throw new InputError(`${option} takes a whole number from ${least} to ${most}`);
}
