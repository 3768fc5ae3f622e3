import { command, examples, text } from "./flags.ts";

export const bundleCommand = command({
  command: "bundle",
  describe: "Make a folder with all that a gateway needs beside Node, to copy there",
  builder: (parser) =>
    parser
      .option("out", { ...text, default: "forewarn-gateway", describe: "A new folder" })
      .example(examples({ "Make the folder": "bundle --out forewarn-gateway" })),
  async handler({ out }) {
    (await import("./actions/bundle.ts")).writeBundle(out);
    console.error(`Wrote ${out}. Copy it to /opt/forewarn on the gateway; gateway.md in it says what comes next.`);
  },
});
