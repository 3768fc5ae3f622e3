/** Starts the worker threads before the rest of a command has loaded, so that they are ready when the data is. */
import { optimiseOnlyHotCode } from "../../host/service/v8-flags.ts";
import { Crew, type CrewProgress } from "../evaluation/crew.ts";
import { showProgress } from "./terminal.ts";

export async function withWorkers(action: (crew: Crew) => Promise<void>): Promise<void> {
  optimiseOnlyHotCode();
  const crew = new Crew(undefined, { onProgress: (progress) => showProgress(describeProgress(progress)) });
  try {
    await action(crew);
  } finally {
    await crew.close();
    showProgress("");
  }
}

function describeProgress({ done, jobs }: CrewProgress): string {
  return `Learning: ${done} of ${jobs} fits done`;
}
