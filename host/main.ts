#!/usr/bin/env node
/** `forewarn-host`, the gateway's program. */
import { plainRunArguments, run } from "./commands/run.ts";

const plain = plainRunArguments(process.argv.slice(2));
if (plain) await run(plain);
else await (await import("./commands/all.ts")).runCommandLine();
