import { CAN_OPTIONS } from "../can/options.ts";
import type { Protocol } from "../driver/driver.ts";
import { loadLink, overLink } from "../driver/over-link.ts";
import { STREAM_OPTIONS } from "../source/options.ts";
import { ADAPTER_OPTIONS } from "./options.ts";

/** A saturated bus fills most of a terminal's buffer in this time. */
const BATCH_MS = 15;

export const slcan = {
  options: { ...STREAM_OPTIONS, ...CAN_OPTIONS, ...ADAPTER_OPTIONS },
  usualOn: ["serial", "tcp"],
  files: /\.slcan(\.gz)?$/i,
  catalogued: true,
  async load(framer) {
    const [{ SlcanDecoder }, link] = await Promise.all([import("./decoder.ts"), loadLink(framer.source, BATCH_MS)]);
    return overLink(framer, new SlcanDecoder(framer), link);
  },
} satisfies Protocol;
