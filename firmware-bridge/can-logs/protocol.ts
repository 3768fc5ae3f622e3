import { CAN_OPTIONS, type CanSource } from "../can/options.ts";
import type { Protocol } from "../driver/driver.ts";
import { loadLink, overLink } from "../driver/over-link.ts";
import { type Options, type Settings, STREAM_OPTIONS } from "../source/options.ts";

const options = {
  ...STREAM_OPTIONS,
  ...CAN_OPTIONS,
  socketcan: { type: "text", link: true, describe: "SocketCAN interface, read through candump" },
} as const satisfies Options;

/** CAN frames as lines of text, in candump's forms or any other logger's. */
export const candump = {
  options,
  usualOn: ["input", "socketcan"],
  files: /\.(trc|blf|mf4|pcap(ng)?)(\.gz)?$/i,
  catalogued: true,
  async load(framer) {
    const source: CanSource & Settings<typeof options> = framer.source;
    const { LogDecoder } = await import("./decoder.ts");
    const link =
      source.socketcan === undefined
        ? await loadLink(source)
        : (await import("./socketcan.ts")).socketCanSession(source.socketcan, source.allowBusAck);
    return overLink(framer, new LogDecoder(framer), link);
  },
} satisfies Protocol;
