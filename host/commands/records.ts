/** The commands that read a state folder. They work whether or not its host is running. */
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { CommandModule } from "yargs";
import { InputError } from "../../core/input-error.ts";
import { refuseFolder, writeWhole } from "../../core/whole-file.ts";
import { log } from "../health/log.ts";
import { livesFolder } from "../store/recorder/lives.ts";
import { type HostArguments, hostOptions, NAMES_MAY_HAVE_DASHES, stateFolderFrom } from "./options.ts";
import { text } from "./source-options.ts";

export const exportCommand: CommandModule<object, HostArguments & { out?: string; unit?: string[] }> = {
  command: "export",
  describe: "Write the recorded lives as CSV, for forewarn train --from",
  builder: (parser) =>
    parser
      .parserConfiguration(NAMES_MAY_HAVE_DASHES)
      .options({
        ...hostOptions,
        out: { ...text, describe: "File to write; standard output by default" },
        unit: { ...text, array: true, describe: "Only these engines; SOURCE stands for every SOURCE/NAME" },
      })
      .example("$0 export --state state --out lives.csv", ""),
  async handler({ out, unit: units, ...host }) {
    if (out !== undefined) refuseFolder(out);
    const folder = await existingFolder(host);
    const [{ ask }, { exportLives }] = await Promise.all([
      import("../control/socket.ts"),
      import("../store/recorder/export.ts"),
    ]);
    await ask(folder, { command: "flush" });
    const wanted = (unit: string) => units?.some((name) => unit === name || unit.startsWith(`${name}/`)) ?? true;
    const pieces = exportLives(folder, wanted, log);
    if (out === undefined) await print(pieces);
    else writeWhole(out, pieces);
  },
};

export const eventsCommand: CommandModule<object, HostArguments & { after: number }> = {
  command: "events",
  describe: "Print the journal",
  builder: (parser) =>
    parser
      .options({ ...hostOptions, after: { type: "number", default: 0, describe: "Only events with a greater id" } })
      .example("$0 events --after 120 --state state", ""),
  async handler({ after, ...host }) {
    const { Journal } = await import("../store/journal/journal.ts");
    const journal = new Journal(await existingFolder(host), Number.POSITIVE_INFINITY);
    for (const entries of journal.after(after, log)) await print(entries.map(({ json }) => `${json}\n`));
  },
};

async function existingFolder(host: HostArguments): Promise<string> {
  const folder = await stateFolderFrom(host);
  if (existsSync(livesFolder(folder)) || existsSync(join(folder, "journal"))) return folder;
  throw new InputError("this is not a host's state folder, or is another user's", { file: folder });
}

async function print(pieces: Iterable<string>): Promise<void> {
  for (const piece of pieces) if (!process.stdout.write(piece)) await once(process.stdout, "drain");
}
