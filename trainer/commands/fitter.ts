/** Starts the worker threads before the rest of a command has loaded, so that they are ready when the data is. */
import { setFlagsFromString } from "node:v8";
import { optimiseOnlyHotCode } from "../../host/service/v8-flags.ts";
import { type FitProgress, Fitter } from "../evaluation/fitter.ts";
import { showProgress } from "./terminal.ts";

export async function withFitter(action: (fitter: Fitter) => Promise<void>): Promise<void> {
  optimiseOnlyHotCode();
  optimiseCheaply();
  const fitter = new Fitter({ onProgress: (progress) => showProgress(describeProgress(progress)) });
  try {
    await action(fitter);
  } finally {
    await fitter.close();
    showProgress("");
  }
}

/** Every core is learning, so Node 20's compiler takes its time from them. Later Nodes have a cheaper one built in. */
function optimiseCheaply(): void {
  if (!process.versions.node.startsWith("20.")) return;
  setFlagsFromString(
    "--ticks-before-optimization=1 --no-turbo-loop-peeling --max-inlined-bytecode-size-cumulative=150",
  );
}

function describeProgress({ done, jobs }: FitProgress): string {
  return `Learning: ${done} of ${jobs} fits done`;
}
