import { readFleet } from "../data/lives/read.ts";
import { eventLines } from "../replay/events.ts";
import { frameLines } from "../replay/frames.ts";
import { describeReplay } from "../replay/overview.ts";
import { loadMonitor } from "./files.ts";
import type { ReplayArguments } from "./flags/replay.ts";
import { showProgress, stream, tell, warn } from "./terminal.ts";

export async function runReplay(argv: ReplayArguments): Promise<void> {
  const monitor = loadMonitor(argv.monitor);
  showProgress("Reading the data");
  const { fleet, notes } = await readFleet(argv.data, { ...argv, monitor: monitor.description, replaying: true });
  warn(notes.remarks);
  if (argv.json) await stream(eventLines(monitor, fleet));
  else if (argv.frames) await stream(frameLines(monitor, fleet));
  else tell(...describeReplay(monitor, fleet));
}
