/** A plant's records as they are: an error log, a register and two maintenance logs, with a pool for each component. */
import { readFleet } from "../../trainer/data/lives/read.ts";
import type { Fitter } from "../../trainer/evaluation/fitter.ts";
import { foldsOf } from "../../trainer/evaluation/folds.ts";
import { goalOf } from "../../trainer/evaluation/params.ts";
import { crossValidate, outcomesOf } from "../../trainer/evaluation/trial.ts";
import { printFormula } from "../../trainer/logic/syntax/print.ts";
import { formulasOf } from "../../trainer/logic/syntax/syntax.ts";
import { summarise } from "../../trainer/scoring/summary.ts";
import { dataPath } from "../support/shared.ts";
import { figure, heading, row } from "../support/table.ts";

export async function components(fitter: Fitter): Promise<void> {
  const file = (name: string) => dataPath(`azure/PdM_${name}.csv`);
  const logs = { failures: file("failures"), repairs: file("maint"), component: ["failure", "comp"] };
  const { fleet } = await readFleet([file("errors"), file("machines")], { ...logs, period: "1h" });
  const goal = goalOf({ lead: 24, falseAlarms: 0.015 });
  const trial = await crossValidate(fitter, "fleet", foldsOf(fleet), goal);
  const outcomes = outcomesOf(trial).filter(({ component }) => component !== undefined);
  heading("Component", "Failures", "On time", "False alarms", "Rules of the first fold");
  for (const name of fleet.components ?? []) {
    const own = outcomes.filter(({ component }) => component === name);
    const { failures, onTime, falseAlarms } = summarise(own, goal);
    const rules = trial.splits[0].fit?.pool.rules.filter(({ component }) => component === name) ?? [];
    const texts = rules.flatMap(formulasOf).map((formula) => `\`${printFormula(formula)}\``);
    row(name, failures, onTime, falseAlarms, texts.join("; "));
  }
  const { failures, onTime, falseAlarms } = summarise(outcomes, goal);
  row("All", failures, figure(onTime, { atLeast: 685 }, 0), figure(falseAlarms, { atMost: 25 }, 0), "");
}
