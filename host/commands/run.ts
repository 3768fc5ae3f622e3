import { parseArgs } from "node:util";
import type { CommandModule, Options } from "yargs";
import { reportError } from "../../core/failure.ts";
import { isFile } from "../../firmware-bridge/source/source.ts";
import { keepHeapSmall, optimiseOnlyHotCode } from "../service/v8-flags.ts";
import { configFrom, type RunArguments, runOptions } from "./options.ts";

/** The exit status at which the systemd unit does not start the host again: EX_CONFIG of sysexits.h. */
const HOPELESS = 78;

export const runCommand: CommandModule<object, RunArguments> = {
  command: "run",
  describe: "Watch engines, and print events as JSON lines",
  builder: (parser) =>
    parser
      .options(runOptions)
      .example("$0 run --monitor engine.fwm --serial /dev/ttyUSB0 --state state", "")
      .example("$0 run --config /etc/forewarn/gateway.json", ""),
  handler: run,
};

export async function run(argv: RunArguments): Promise<never> {
  // A run through a file ends soon, and is a fifth quicker with the usual heap.
  if (!isFile({ input: argv.input })) keepHeapSmall();
  optimiseOnlyHotCode();
  try {
    const [config, { runGateway }] = await Promise.all([configFrom(argv), import("./serve.ts")]);
    await runGateway(config);
  } catch (error) {
    reportError("forewarn-host", error);
    const { UnsupportedCpu } = await import("../../core/wasm.ts");
    if (error instanceof UnsupportedCpu) process.exitCode = HOPELESS;
  }
  // An output that is stalled, or a broker that is away, must not keep the process alive.
  process.exit();
}

/**
 * Reads a `run` command line that is plainly right. Loading yargs would double the start-up time and cost a service
 * megabytes for years, so it is left for help, for mistakes and for the other commands, which all give undefined here.
 */
export function plainRunArguments([command, ...args]: readonly string[]): RunArguments | undefined {
  if (command !== "run") return undefined;
  const known = new Map<string, Options>(Object.entries(runOptions));
  const options = Object.fromEntries([...known.keys()].map((name) => [name, { type: "string" as const }]));
  const values: Record<string, unknown> = {};
  for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
    if (token.kind !== "option" || !token.value || /^-./.test(token.value)) return undefined;
    const option = known.get(token.name);
    if (!option || option.type === "boolean" || (token.name in values && !option.array)) return undefined;
    const value = option.type === "number" ? Number(token.value) : token.value;
    if (Number.isNaN(value) || option.choices?.includes(value) === false) return undefined;
    values[token.name] = option.array ? [values[token.name] ?? [], value].flat() : value;
  }
  return values as RunArguments;
}
