#!/usr/bin/env node
/** The workstation program. Each command holds only its flags, and loads its work when it is run. */
import { runProgram } from "../core/program.ts";
import { bundleCommand } from "./commands/bundle.ts";
import { compileCommand } from "./commands/compile.ts";
import { evaluateCommand } from "./commands/evaluate.ts";
import { examples } from "./commands/flags.ts";
import { inspectCommand } from "./commands/inspect.ts";
import { keygenCommand } from "./commands/keygen.ts";
import { replayCommand } from "./commands/replay.ts";
import { signCommand } from "./commands/sign.ts";
import { simulateCommand } from "./commands/simulate.ts";
import { trainCommand } from "./commands/train.ts";

// yargs would drop a lone dash from a list of files.
process.argv = process.argv.map((word, at, words) =>
  word === "-" && !/^(-o|--out|--report)$/.test(words[at - 1]) ? "/dev/stdin" : word,
);

await runProgram("forewarn", (parser) =>
  parser
    .usage("Learns from sensor histories to warn that an engine will fail.\n\n$0 <command> [options]")
    .command(trainCommand)
    .command(evaluateCommand)
    .command(inspectCommand)
    .command(replayCommand)
    .command(compileCommand)
    .command(simulateCommand)
    .command(keygenCommand)
    .command(signCommand)
    .command(bundleCommand)
    .example(
      examples({
        "Make up some data to try": "simulate --out fleet.csv",
        "Learn to warn 30 frames ahead": "train fleet.csv --lead 30 --out engine.fwm",
        "See a command's options": "train --help",
      }),
    ),
);
