/** What an operator tells a running host. */
import type { Argv, CommandModule } from "yargs";
import { InputError } from "../../core/input-error.ts";
import { parseDuration } from "../../core/units.ts";
import { tellHost } from "./client.ts";
import { type HostArguments, hostOptions, NAMES_MAY_HAVE_DASHES } from "./options.ts";
import { text } from "./source-options.ts";

type OfEngine = HostArguments & { unit?: string };
type OfRule = OfEngine & { rule?: string };

/** yargs leaves what follows `--` out of the positionals. */
function takeNamesAfterDashes(argv: OfRule & { _: unknown[] }): void {
  const names = argv._.slice(1).map(String);
  argv.unit ??= names.shift();
  argv.rule ??= names.shift();
}

const ofEngine = (parser: Argv) =>
  parser
    .parserConfiguration(NAMES_MAY_HAVE_DASHES)
    .options(hostOptions)
    .nargs("unit", 1)
    .middleware(takeNamesAfterDashes)
    .positional("unit", { type: "string", describe: "The engine, if there are several" });

const ofRule = (parser: Argv, otherwise: string) =>
  ofEngine(parser).positional("rule", { type: "string", describe: `One rule; ${otherwise} by default` });

export const ackCommand: CommandModule<object, OfRule & { all?: boolean; "false-alarm"?: boolean }> = {
  command: "ack [unit] [rule]",
  describe: "Acknowledge alarms",
  builder: (parser) =>
    ofRule(parser, "all its alarms")
      .option("all", { type: "boolean", describe: "On every engine, and the gateway's own faults" })
      .option("false-alarm", { type: "boolean", describe: "The engine was healthy; export marks those frames" })
      .example("$0 ack 17 wear --state state", ""),
  handler({ unit, rule, all, "false-alarm": falseAlarm, ...host }) {
    if (all && falseAlarm) throw new InputError("--false-alarm is for one engine, so name it in place of --all");
    if (all && unit !== undefined) throw new InputError("give an engine or --all, not both");
    return tellHost(host, { command: "ack", unit, rule, all, falseAlarm });
  },
};

export const shelveCommand: CommandModule<object, OfRule & { for: string }> = {
  command: "shelve [unit] [rule]",
  describe: "Silence alarms for a time",
  builder: (parser) =>
    ofRule(parser, "all its alarms")
      .option("for", { ...text, default: "8h", describe: "How long" })
      .example("$0 shelve 17 wear --for 2h --state state", ""),
  handler: ({ unit, rule, for: duration, ...host }) =>
    tellHost(host, { command: "shelve", unit, rule, forMs: parseDuration(duration, "--for") }),
};

export const unshelveCommand: CommandModule<object, OfRule> = {
  command: "unshelve [unit] [rule]",
  describe: "End a shelving early",
  builder: (parser) => ofRule(parser, "all that are shelved").example("$0 unshelve 17 --state state", ""),
  handler: ({ unit, rule, ...host }) => tellHost(host, { command: "unshelve", unit, rule }),
};

type OfPart = OfEngine & { component?: string };

const ofPart = (parser: Argv) =>
  ofEngine(parser).option("component", { ...text, describe: "Only this part; the others' lives go on" });

export const failureCommand: CommandModule<object, OfPart> = {
  command: "failure [unit]",
  describe: "Say that an engine or a part has failed; its next frame begins a new life",
  builder: (parser) => ofPart(parser).example("$0 failure 17 --component bearing --state state", ""),
  handler: ({ unit, component, ...host }) => tellHost(host, { command: "end", unit, ending: "failure", component }),
};

export const repairedCommand: CommandModule<object, OfPart & { age?: string }> = {
  command: "repaired [unit]",
  describe: "Say that an engine was repaired or a part replaced before it failed",
  builder: (parser) =>
    ofPart(parser)
      .option("age", {
        ...text,
        implies: "component",
        describe: "It was earlier: the part has run this long since, as 300h or in frames",
      })
      .example("$0 repaired 17 --state state", "")
      .example("$0 repaired 17 --component bearing --age 300h --state state", ""),
  handler({ unit, component, age, ...host }) {
    if (age === undefined || component === undefined)
      return tellHost(host, { command: "end", unit, ending: "repaired", component });
    const span = /^\d+$/.test(age) ? Number(age) : { ms: parseDuration(age, "--age") };
    return tellHost(host, { command: "age", unit, component, age: span });
  },
};

export const retireCommand: CommandModule<object, OfEngine> = {
  command: "retire [unit]",
  describe: "Forget an engine that has gone for good",
  builder: (parser) => ofEngine(parser).example("$0 retire 17 --state state", ""),
  handler: ({ unit, ...host }) => tellHost(host, { command: "end", unit, ending: "retired" }),
};
