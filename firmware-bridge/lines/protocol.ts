import type { Protocol } from "../driver/driver.ts";
import { loadLink, overLink } from "../driver/over-link.ts";
import { ROW_OPTIONS, STREAM_OPTIONS } from "../source/options.ts";

/** Reopening a serial port can cost the line that arrives meanwhile, and a sender may just be slow. */
const REOPEN_PORT_MS = 600_000;

export const lines = {
  options: { ...STREAM_OPTIONS, ...ROW_OPTIONS },
  usualOn: ["serial", "tcp", "input"],
  async load(framer) {
    const { source } = framer;
    const [{ LinesDecoder }, link] = await Promise.all([import("./decoder.ts"), loadLink(source)]);
    const reopenMs = source.serial === undefined ? 0 : REOPEN_PORT_MS;
    return { ...overLink(framer, new LinesDecoder(framer), link), intervalMs: source.periodMs, reopenMs };
  },
} satisfies Protocol;
