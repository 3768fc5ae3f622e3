import type { CommandModule } from "yargs";

export const bundleCommand: CommandModule<object, { out: string }> = {
  command: "bundle",
  describe: "Make a folder with all that a gateway needs beside Node, to copy there",
  builder: (parser) =>
    parser
      .option("out", { type: "string", default: "forewarn-gateway", requiresArg: true, describe: "A new folder" })
      .example("$0 bundle --out forewarn-gateway", ""),
  async handler({ out }) {
    (await import("../bundle.ts")).writeBundle(out);
    console.error(`Wrote ${out}. Copy it to /opt/forewarn on the gateway; gateway.md in it says what comes next.`);
  },
};
