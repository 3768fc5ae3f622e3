/** What an operator tells a running host. */
import type { Argv, CommandModule } from "yargs";
import { InputError } from "../../core/input-error.ts";
import { parseDuration } from "../../core/units.ts";
import type { Ending } from "../runtime/events.ts";
import { tellHost } from "./client.ts";
import { type HostArguments, hostOptions } from "./options.ts";
import { text } from "./source-options.ts";

type OfEngine = HostArguments & { unit?: string };
type OfRule = OfEngine & { rule?: string };

const ofEngine = (parser: Argv) =>
  parser.options(hostOptions).positional("unit", { type: "string", describe: "The engine, if there are several" });

const ofRule = (parser: Argv, otherwise: string) =>
  ofEngine(parser).positional("rule", { type: "string", describe: `One rule; ${otherwise} by default` });

export const ackCommand: CommandModule<object, OfRule & { all?: boolean }> = {
  command: "ack [unit] [rule]",
  describe: "Acknowledge alarms",
  builder: (parser) =>
    ofRule(parser, "all its alarms")
      .option("all", { type: "boolean", describe: "On every engine" })
      .example("$0 ack 17 wear --state state", ""),
  handler({ unit, rule, all, ...host }) {
    if (all && unit !== undefined) throw new InputError("give an engine or --all, not both");
    return tellHost(host, { command: "ack", unit, rule, all });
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

function endingCommand(name: string, ending: Ending, describe: string): CommandModule<object, OfEngine> {
  return {
    command: `${name} [unit]`,
    describe,
    builder: (parser) => ofEngine(parser).example(`$0 ${name} 17 --state state`, ""),
    handler: ({ unit, ...host }) => tellHost(host, { command: "end", unit, ending }),
  };
}

export const endingCommands = [
  endingCommand("failure", "failure", "Say that an engine has failed; its next frame begins a new life"),
  endingCommand("repaired", "repaired", "Say that an engine was repaired before it failed"),
  endingCommand("retire", "retired", "Forget an engine that has gone for good"),
];
