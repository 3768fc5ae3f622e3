#!/usr/bin/env node
/** The workstation program. Only the flags are loaded at once: a command's work is loaded when it is run. */
import type { ArgumentsCamelCase, Argv, CommandModule } from "yargs";
import { runProgram } from "../core/program.ts";
import { bundleCommand } from "./commands/flags/bundle.ts";
import { compileCommand } from "./commands/flags/compile.ts";
import { evaluateCommand } from "./commands/flags/evaluate.ts";
import { inspectCommand } from "./commands/flags/inspect.ts";
import { keygenCommand } from "./commands/flags/keygen.ts";
import { replayCommand } from "./commands/flags/replay.ts";
import { examples } from "./commands/flags/shared.ts";
import { signCommand } from "./commands/flags/sign.ts";
import { simulateCommand } from "./commands/flags/simulate.ts";
import { trainCommand } from "./commands/flags/train.ts";
import type { Fitter } from "./evaluation/fitter.ts";

/** Infers the handler's arguments from the flags. */
function command<Flags>(
  declared: { command: string; describe: string; builder: (parser: Argv) => Argv<Flags> },
  handler: (argv: ArgumentsCamelCase<Flags>) => Promise<void>,
): CommandModule<object, Flags> {
  return { ...declared, handler };
}

async function withFitter(action: (fitter: Fitter) => Promise<void>): Promise<void> {
  await (await import("./commands/fitter.ts")).withFitter(action);
}

// yargs would drop a lone dash from a list of files.
process.argv = process.argv.map((word, at, words) =>
  word === "-" && !/^(-o|--out|--report)$/.test(words[at - 1]) ? "/dev/stdin" : word,
);

await runProgram("forewarn", (parser) =>
  parser
    .usage("Learns from sensor histories to warn that an engine will fail.\n\n$0 <command> [options]")
    .command(
      command(trainCommand, (argv) =>
        withFitter(async (fitter) => (await import("./commands/train.ts")).runTrain(argv, fitter)),
      ),
    )
    .command(
      command(evaluateCommand, (argv) =>
        withFitter(async (fitter) => (await import("./commands/evaluate.ts")).runEvaluate(argv, fitter)),
      ),
    )
    .command(command(inspectCommand, async (argv) => (await import("./commands/inspect.ts")).runInspect(argv)))
    .command(command(replayCommand, async (argv) => (await import("./commands/replay.ts")).runReplay(argv)))
    .command(command(compileCommand, async (argv) => (await import("./commands/compile.ts")).runCompile(argv)))
    .command(command(simulateCommand, async (argv) => (await import("./commands/simulate.ts")).runSimulate(argv)))
    .command(command(keygenCommand, async (argv) => (await import("./commands/keys.ts")).runKeygen(argv)))
    .command(command(signCommand, async (argv) => (await import("./commands/keys.ts")).runSign(argv)))
    .command(command(bundleCommand, async (argv) => (await import("./commands/bundle.ts")).runBundle(argv)))
    .example(
      examples({
        "Make up some data to try": "simulate --out fleet.csv",
        "Learn to warn 30 frames ahead": "train fleet.csv --lead 30 --out engine.fwm",
        "See a command's options": "train --help",
      }),
    ),
);
