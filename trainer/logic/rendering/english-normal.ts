/** A rule of normal behaviour as an engineer would state it: an equation, and how far the signal may stray from it. */
import { spellSpan } from "../../../core/spans.ts";
import { series } from "../../../core/wording.ts";
import {
  type Argument,
  type Compare,
  chained,
  chainOf,
  type Formula,
  formulasOf,
  namesIn,
  partsOf,
  type Quantity,
  type Rule,
  type Tree,
  testsOf,
} from "../syntax/syntax.ts";
import { formulaInEnglish } from "./english-formula.ts";
import type { Glossary } from "./glossary.ts";
import { influencesOn } from "./influence.ts";

/** What one alternative of such a rule looks for. */
export interface Symptom {
  readonly kind: "shift" | "drift" | "noise" | "stuck" | "limit";
  readonly test: Compare;
  /** How long it must last or, for a drift, what it is averaged over. */
  readonly frames: number;
  readonly formula: Formula;
}

const [OWN_OFFSET, RECENT_OFFSET] = ["the unit's own offset", "its own recent offset"];

const short = (value: number) => String(Number(Math.abs(value).toPrecision(3)));

/** It is told by the functions between the test and the judged signal. None for a test of something else, such as age. */
export function symptomOf(formula: Formula, judges: string, glossary: Glossary): Symptom | undefined {
  const isOfSignal = (part: Formula): part is Compare =>
    part.kind === "compare" && influencesOn({ kind: "name", name: part.name }, glossary).has(judges);
  const test = partsOf(formula).find(isOfSignal);
  if (!test) return undefined;
  const calls = new Map<string, readonly Argument[]>();
  let inner = glossary.bare({ kind: "name", name: test.name });
  for (; inner.kind === "call" && inner.inputs.length > 0; inner = glossary.bare(inner.inputs[0] as Quantity)) {
    calls.set(inner.name, inner.inputs);
  }
  const [, span] = calls.get("smooth") ?? calls.get("average") ?? [];
  const lasting = "bounds" in formula && formula.bounds ? formula.bounds.to - formula.bounds.from + 1 : 1;
  const found = { test, formula, frames: span?.kind === "number" ? span.value : lasting };
  if (calls.has("increase") && (calls.has("abs") || test.comparison === "==")) {
    return { ...found, kind: test.comparison === "==" ? "stuck" : "noise" };
  }
  return { ...found, kind: calls.size === 0 && inner.kind === "name" ? "limit" : span ? "drift" : "shift" };
}

/** What follows the signal's name in an alarm. */
export function complaintOf({ kind, test }: Symptom): string {
  const side = test.comparison.startsWith("<") ? "low" : "high";
  return {
    shift: `is abnormally ${side}`,
    drift: `has drifted abnormally ${side}`,
    noise: "is abnormally noisy",
    stuck: "has stopped changing",
    limit: `is abnormally ${side} for these conditions`,
  }[kind];
}

export function symptomsOf(rule: Rule, glossary: Glossary): Symptom[] {
  const alternatives = (formula: Formula): Formula[] => {
    if (formula.kind === "or") return chainOf(formula).flatMap(alternatives);
    const choice = formula.kind === "and" ? chainOf(formula).find(({ kind }) => kind === "or") : undefined;
    return choice ? alternatives(choice) : [formula];
  };
  return formulasOf(rule)
    .flatMap(alternatives)
    .flatMap((formula) => symptomOf(formula, rule.judges ?? "", glossary) ?? []);
}

/** "±2 g/s", or "2 below to 3 g/s above". Empty if the rule has no such limits. */
export function toleranceOf(symptoms: readonly Symptom[], kind: Symptom["kind"], unit?: string): string {
  const own = symptoms.filter((symptom) => symptom.kind === kind).map(({ test }) => test);
  const [below, above] = ["<", ">"].map((side) => own.find(({ comparison }) => comparison.startsWith(side)));
  const amount = ({ value }: Compare) => short(value) + (unit ? ` ${unit}` : "");
  if (above && (!below || short(below.value) === short(above.value))) return amount(above);
  return below ? `${amount(below)} below${above ? ` or ${amount(above)} above` : ""}` : "";
}

export function expectationOf(judges: string, glossary: Glossary): Quantity | undefined {
  const name = glossary.pool.expectations?.find(({ signal }) => signal === judges)?.channel;
  return name === undefined ? undefined : { kind: "name", name };
}

export function normalRuleInEnglish(rule: Rule, judges: string, glossary: Glossary): string {
  const { pool } = glossary;
  const { words, unit } = glossary.meaningOf(judges);
  const symptoms = symptomsOf(rule, glossary);
  const spanOf = (kind: Symptom["kind"]) =>
    spellSpan(symptoms.find((symptom) => symptom.kind === kind)?.frames ?? 1, pool);
  const [shift, drift] = (["shift", "drift"] as const).map((kind) => toleranceOf(symptoms, kind, unit));
  const has = (kind: Symptom["kind"]) => symptoms.some((symptom) => symptom.kind === kind);
  const strays = [
    shift && `by ${shift} for ${spanOf("shift")}`,
    drift && `by ${drift} on average over ${spanOf("drift")}`,
  ];
  const changes = [has("noise") && "turns noisy", has("stuck") && `sticks for ${spanOf("stuck")}`];
  const faults = [
    shift || drift ? `strays ${strays.filter(Boolean).join(", or ")}` : "",
    changes.filter(Boolean).join(" or "),
  ].filter(Boolean);
  const limits = symptoms
    .filter(({ kind }) => kind === "limit")
    .map(({ formula }) => ` Also if ${formulaInEnglish(ofReadings(formula, glossary), pool)}.`);
  const expected = expectationOf(judges, glossary);
  const normally = expected ? `is normally ${equationOf(expected, glossary)}` : "normally rises at a steady pace";
  const fires = faults.length > 0 ? ` Fires if it ${faults.join("; or if it ")}.` : "";
  return `${words} ${normally}.${fires}${limits.join("")}${startUpOf(symptoms, glossary)}`;
}

/** A limit's tests of readings, without how long they must last or whether the machine runs. */
function ofReadings(formula: Formula, { signals }: Glossary): Formula {
  const tests = partsOf(formula).filter((part) => "name" in part && signals.has(part.name));
  return tests.length > 0 ? chained("and", tests) : formula;
}

/** The learner marks a stop with a channel that is 0 while some test of the readings holds. */
export function stopOf(glossary: Glossary): Formula | undefined {
  const bounds = glossary.pool.channels.flatMap(({ name, value }) =>
    glossary.isLearned(name) && value.kind === "call" && value.name === "clamp" ? value.inputs : [],
  );
  const tested = namesIn(bounds.flatMap((bound) => (bound.kind === "tree" ? testsOf(bound.tree) : [])));
  const gates = [...tested].map((name) => glossary.definitions.get(name)).filter((value) => value?.kind === "tree");
  return gates.flatMap(({ tree }) => testsOf(tree)).at(0);
}

/** A rule lets a signal settle after a start by bounding its error at 0 until some time has passed. */
function startUpOf(symptoms: readonly Symptom[], glossary: Glossary): string {
  const error = glossary.definitions.get(symptoms.find(({ kind }) => kind === "shift")?.test.name ?? "");
  const bounds = error?.kind === "call" && error.name === "clamp" ? error.inputs.slice(1) : [];
  const waits = bounds.flatMap((bound, side) => {
    const test =
      bound.kind === "tree" && "test" in bound.tree
        ? partsOf(bound.tree.test).find((part) => "name" in part && glossary.meaningOf(part.name).isSpan)
        : undefined;
    return test?.kind === "compare"
      ? `a ${["low", "high"][side]} reading counts only after ${spellSpan(test.value, glossary.pool)}`
      : [];
  });
  return waits.length > 0 ? ` From a start, ${series(waits, "and")}.` : "";
}

/** In the user's names: "0.00011 × manifold × speed + 3.2". */
function equationOf(given: Quantity, glossary: Glossary): string {
  const isOffset = ([, words]: [number, string]) => Number(words === OWN_OFFSET || words === RECENT_OFFSET);
  const terms = termsOf(given, 1, glossary).sort((first, second) => isOffset(first) - isOffset(second));
  const signed = terms.map(([weight, words], at) => {
    const factor =
      words && Math.abs(weight) === 1
        ? words
        : [Number(Math.abs(weight).toPrecision(6)), words].filter(Boolean).join(" × ");
    return `${weight < 0 ? (at > 0 ? "− " : "−") : at > 0 ? "+ " : ""}${factor || 0}`;
  });
  return signed.join(" ") || "0";
}

function termsOf(given: Quantity, weight: number, glossary: Glossary): [weight: number, words: string][] {
  const quantity = glossary.bare(given);
  if (quantity.kind === "number") return quantity.value === 0 ? [] : [[weight * quantity.value, ""]];
  if (quantity.kind !== "sum") return [[weight, factorOf(quantity, glossary)]];
  const terms = quantity.terms.flatMap((term) => termsOf(term.of, weight * term.weight, glossary));
  return [...terms, ...termsOf({ kind: "number", value: quantity.constant }, weight, glossary)];
}

/** The one test of a chain that gives 1, if all the others give 0. */
function stateOf(tree: Tree<Quantity>): Formula | undefined {
  const given: [test: Formula, value?: number][] = [];
  for (let node = tree; "test" in node; node = node.no) {
    given.push([node.test, "leaf" in node.yes && node.yes.leaf.kind === "number" ? node.yes.leaf.value : undefined]);
  }
  const [first, ...others] = given.filter(([, value]) => value !== 0);
  return first?.[1] === 1 && others.length === 0 ? first[0] : undefined;
}

function factorOf(given: Quantity, glossary: Glossary): string {
  const quantity = glossary.bare(given);
  const name = quantity.kind === "call" ? quantity.name : "";
  if (name === "baseline") return OWN_OFFSET;
  // A lag smooths a reading, and an offset a gap.
  if (quantity.kind === "call" && name === "smooth" && glossary.bare(quantity.inputs[0] as Quantity).kind !== "name") {
    return RECENT_OFFSET;
  }
  const state = quantity.kind === "tree" ? stateOf(quantity.tree) : undefined;
  if (state) return `(1 if ${formulaInEnglish(state, glossary.pool)}, else 0)`;
  if (quantity.kind === "call" && name === "product") {
    return quantity.inputs.map((input) => factorOf(input as Quantity, glossary)).join(" × ");
  }
  const { words, isScore } = glossary.meaningOfQuantity(quantity);
  if (isScore) return "a level for each operating regime";
  return quantity.kind === "name" ? words : `(${words})`;
}
