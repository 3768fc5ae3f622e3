/** Starts the worker threads before the rest of a command has loaded, so that they are ready when the data is. */
import { optimiseOnlyHotCode } from "../../host/service/v8-flags.ts";
import { type FitProgress, Fitter } from "../evaluation/fitter.ts";
import { showProgress } from "./terminal.ts";

export async function withFitter(action: (fitter: Fitter) => Promise<void>): Promise<void> {
  optimiseOnlyHotCode();
  const fitter = new Fitter({ onProgress: (progress) => showProgress(describeProgress(progress)) });
  try {
    await action(fitter);
  } finally {
    await fitter.close();
    showProgress("");
  }
}

function describeProgress({ done, jobs }: FitProgress): string {
  return `Learning: ${done} of ${jobs} fits done`;
}
