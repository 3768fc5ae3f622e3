import type { Argv } from "yargs";
import { examples, text } from "./shared.ts";

export const keygenCommand = {
  command: "keygen",
  describe: "Make a pair of keys for signing monitors",
  builder: (parser: Argv) =>
    parser
      .option("out", { ...text, default: "forewarn", describe: "Writes OUT.key and OUT.pub" })
      .example(examples({ "Write plant.key and plant.pub": "keygen --out plant" })),
};
