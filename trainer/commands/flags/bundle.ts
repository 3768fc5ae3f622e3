import type { Argv } from "yargs";
import { examples, text } from "./shared.ts";

export const bundleCommand = {
  command: "bundle",
  describe: "Make a folder with all that a gateway needs beside Node, to copy there",
  builder: (parser: Argv) =>
    parser
      .option("out", { ...text, default: "forewarn-gateway", describe: "A new folder" })
      .example(examples({ "Make the folder": "bundle --out forewarn-gateway" })),
};
