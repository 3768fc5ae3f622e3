/** A pool as rule text, which parses back to the same pool. */
import type { Signal } from "../../../core/signal.ts";
import { formatDuration } from "../../../core/units.ts";
import type { Component, Estimate } from "../../../host/runtime/description.ts";
import { headed, list, printNumber } from "./layout.ts";
import { Printer } from "./printer.ts";
import type { Caution, Formula, Pool, Quantity, Rule } from "./syntax.ts";
import { printName, printText, ROLES, SIGNAL_FLAGS } from "./words.ts";

const inFrames = new Printer();

/** A part by itself, with its bounds and spans in frames. */
export const printFormula = (formula: Formula): string => inFrames.formula(formula);
export const printQuantity = (quantity: Quantity): string => inFrames.quantity(quantity);

export function printPool(pool: Pool): string {
  const { estimate, components = [], expectations = [], cautions = [] } = pool;
  const printer = new Printer(pool.periodMs);
  const sections = [
    settings(pool, printer),
    pool.signals.map((signal) => printSignal(signal, printer)),
    pool.channels.map(({ name, value }) => headed(`channel ${printName(name)} =`, printer.quantity(value))),
    pool.bands.map(({ name, cuts }) => `bands ${printName(name)}: ${list(cuts.map(printNumber))}`),
    expectations.map(({ signal, channel }) => `expect ${printName(signal)} = ${printName(channel)}`),
    [...(estimate ? [printEstimate(estimate)] : []), ...components.map(printComponent)],
    pool.rules.map((rule) => printRule(rule, printer)),
    cautions.map((caution) => printCaution(caution, printer)),
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? [`${lines.join("\n")}\n`] : [])).join("\n");
}

function settings(
  { columns, periodMs, spacingMs, frameUnit, running, lead, horizon }: Pool,
  printer: Printer,
): string[] {
  return [
    lead !== undefined && `lead ${printer.frames(lead)}`,
    horizon !== undefined && `horizon ${printer.frames(horizon)}`,
    periodMs !== undefined && `period ${formatDuration(periodMs)}`,
    spacingMs !== undefined && `spacing ${formatDuration(spacingMs)}`,
    frameUnit !== undefined && `frame ${printText(frameUnit)}`,
    running !== undefined && `running ${printText(running)}`,
    columns !== undefined && `columns ${list(columns.names.map(printName))}`,
    ...ROLES.map((role) => columns?.[role] !== undefined && `role ${role}: ${printName(columns[role])}`),
    columns?.tagPattern !== undefined && `tags ${printText(columns.tagPattern)}`,
  ].filter((line) => line !== false);
}

function printSignal(signal: Signal, printer: Printer): string {
  const { name, of, event, ageOf, unit, range, categories, usual, holdFrames, stuckFrames, gather } = signal;
  const properties = [
    of !== undefined && `of ${printName(of)}`,
    event !== undefined && `event ${printText(event)}`,
    ageOf !== undefined && `age of ${printName(ageOf)}`,
    ...SIGNAL_FLAGS.filter((flag) => signal[flag]),
    unit !== undefined && `unit ${printText(unit)}`,
    range && `range ${list(range.map(printNumber))}`,
    categories && `categories ${list(categories.map((value) => printText(value)))}`,
    usual !== undefined &&
      `usual ${categories?.[usual] === undefined ? printNumber(usual) : printText(categories[usual])}`,
    holdFrames !== undefined && `hold ${printer.frames(holdFrames)}`,
    stuckFrames !== undefined && `stuck after ${printer.frames(stuckFrames)}`,
    gather && `gather ${gather}`,
  ].filter(Boolean);
  return `signal ${printName(name)}${properties.length > 0 ? `: ${properties.join(", ")}` : ""}`;
}

function printEstimate({ channel, interval }: Estimate): string {
  return `estimate ${printName(channel)}${interval ? ` between ${interval.map(printName).join(" and ")}` : ""}`;
}

function printComponent({ name, estimate }: Component): string {
  return `component ${printName(name)}${estimate ? `: ${printEstimate(estimate)}` : ""}`;
}

function printRule(rule: Rule, printer: Printer): string {
  const { learned, kind, name, component, judges, part } = rule;
  const head = `${learned ? "learned " : ""}${kind} ${printName(name)}`;
  const marks = clause("for", component) + clause("judging", judges) + clause("from", part);
  const body =
    rule.kind === "tree" ? printer.tree(rule.tree, (fires) => (fires ? "alarm" : "ok")) : printer.laidOut(rule.formula);
  return headed(`${head}${marks}:`, body);
}

function printCaution({ name, component, part, reason, formula }: Caution, printer: Printer): string {
  return headed(
    `caution ${printName(name)}${clause("for", component)}${clause("from", part)} saying ${printText(reason)}:`,
    printer.laidOut(formula),
  );
}

function clause(word: string, name: string | undefined): string {
  return name === undefined ? "" : ` ${word} ${printName(name)}`;
}
